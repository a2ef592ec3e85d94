"""The `repair` command."""

from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json
from cp_queens.cli.solve import print_solutions
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.places import places_as_json
from cp_queens.questions import repair as question
from cp_queens.views import changes, terminal
from cp_queens.views.progress import status_line


@options.takes_model
def repair(
    recipe: Recipe,
    n: options.Size = None,
    keep: Annotated[list[str] | None, Option(metavar="NAME", help="Never drop this group. Repeatable.")] = None,
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    as_json: options.Json = False,
) -> int:
    """Find the fewest named groups of constraints to drop, so that there is a solution."""
    model, chosen, found = recipe.build(options.parse_size(n)), options.parse_solver(solver), list[tuple[str, ...]]()
    with status_line(lambda: f"best: drop {len(found[-1])}" if found else "no repair yet"):
        fix, interrupted = even_if_interrupted(
            lambda: question.repair(
                model, keep=keep or (), solver=chosen, time_limit=time_limit, on_repair=found.append
            )
        )
    shown = fix.solution and fix.solution.without_hidden()
    if as_json:
        fields = {key: getattr(fix, key) for key in ("solver", "dropped", "complete", "seconds")}
        print_json({**fields, **places_as_json(fix.dropped), "solution": None if shown is None else shown.as_json()})
    else:
        terminal.say("\n".join(changes.about_repair(fix)))
        print_solutions(model, [] if shown is None else [shown], "board")
    return exit_code(fix.complete, interrupted)
