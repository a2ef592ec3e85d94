"""The `sample` command."""

from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, print_json
from cp_queens.cli.solve import no_solution, print_solutions, require_format
from cp_queens.inputs.recipe import Recipe
from cp_queens.questions import sample as question
from cp_queens.questions.over import projection
from cp_queens.views import formats, terminal


@options.takes_model
def sample(
    recipe: Recipe,
    n: options.Size = None,
    k: Annotated[int, Option("--samples", "-k", min=1, metavar="K", help="How many solutions to draw.")] = 1,
    seed: Annotated[int | None, Option(metavar="S", help="The same seed gives the same solutions.")] = None,
    format: Annotated[formats.Format, Option(help="How to print a solution. svg draws it.")] = "board",
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
) -> int:
    """Draw solutions at random. Each solution has the same chance in each draw."""
    model, names, chosen = recipe.build(options.parse_size(n)), options.parse_over(over), options.parse_solver(solver)
    extended, kept = projection(model, names)
    require_format(extended, format, kept or list(model.declarations), k > 1)
    try:
        drawn = question.sample(model, k, seed=seed, solver=chosen, time_limit=time_limit, over=names, optimal=optimal)
    except TimeoutError as reason:
        terminal.note(f"Incomplete: {reason}, so nothing was drawn.")
        if as_json:
            print_json({"solutions": [], "status": "unknown", "complete": False})
        return Exit.CUT_SHORT
    if as_json:
        status = "solved" if drawn else "unsatisfiable"
        print_json({"solutions": [each.as_json() for each in drawn], "status": status, "complete": True})
    else:
        print_solutions(model, drawn, format, k > 1)
        if not drawn:
            no_solution(model, format)
    return Exit.ANSWERED
