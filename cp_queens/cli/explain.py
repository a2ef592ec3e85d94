"""The `explain` command."""

from typing import Annotated, Literal

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json
from cp_queens.inputs.recipe import Recipe
from cp_queens.questions.explain import explaining as question
from cp_queens.views import explanation, formats, terminal


@options.takes_model
def explain(
    recipe: Recipe,
    n: options.Size = None,
    format: Annotated[Literal["board", "svg"], Option(help="Text, or a picture.")] = "board",
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
) -> int:
    """Show which constraints conflict, or which squares the solutions use."""
    model, chosen = recipe.build(options.parse_size(n)), options.parse_solver(solver)
    result, interrupted = even_if_interrupted(
        lambda: question.explain(
            model, solver=chosen, time_limit=time_limit, over=options.parse_over(over), optimal=optimal
        )
    )
    words = "\n".join(explanation.sentences(result))
    if as_json:
        print_json(explanation.as_json(result))
    elif format == "svg":
        picture = explanation.picture(result)
        terminal.note(words if picture else f"{words}\nThis has nothing to draw on a board.")
        terminal.write(picture or "", end="\n" if picture else "")
    else:
        terminal.say(words)
        position = explanation.conflict_position(result)
        if position and max(position.rows, position.columns) <= formats.MAX_DRAWN:
            terminal.show_board(position, {*position.squares, *position.blocked})
        elif counts := explanation.counts(result):
            terminal.say("\n".join([f"\nSolutions that use each {'square' if result.usage else 'value'}:", *counts]))
    return exit_code(result.complete, interrupted)
