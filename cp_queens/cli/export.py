"""The `export` command."""

from pathlib import Path
from typing import Annotated, get_args

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, require_output, write_output
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.errors import InputError
from cp_queens.questions import export as question
from cp_queens.views import terminal


@options.takes_model
def export(
    recipe: Recipe,
    n: options.Size = None,
    to: Annotated[question.Language | None, Option(help="The other tool's language.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write to this file.")] = None,
    solver: Annotated[str, Option(help="For DIMACS, the encoding, as in sat:amo=ladder.")] = "sat",
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
) -> int:
    """Write the model for other tools."""
    if to is None:
        raise InputError(f"say which language to write: --to {', '.join(get_args(question.Language))}")
    model = recipe.build(options.parse_size(n))
    require_output(output)
    try:
        text = question.export(
            model, to=to, solver=solver, time_limit=time_limit, over=options.parse_over(over), optimal=optimal
        )
    except TimeoutError:
        terminal.note("Incomplete: the time limit was reached, and nothing was written.")
        return Exit.CUT_SHORT
    write_output(output, text)
    if to == "dimacs" and model.objective is not None and optimal is None:
        terminal.note("DIMACS has no objective, so this allows every solution. Add --optimal to allow only the best.")
    return Exit.ANSWERED
