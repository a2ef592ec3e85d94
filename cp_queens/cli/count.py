"""The `count` command."""

from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json
from cp_queens.harness import counting
from cp_queens.puzzles.recipe import Recipe


@options.takes_model
def count(
    recipe: Recipe,
    n: options.Size = None,
    unique: Annotated[bool, Option("--unique", help="Count up to the board's rotations and reflections.")] = False,
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
) -> int:
    """Count the solutions."""
    model = recipe.build(options.parse_size(n))
    result, interrupted = even_if_interrupted(
        lambda: counting.count(
            model,
            solver=options.parse_solver(solver),
            time_limit=time_limit,
            over=options.parse_over(over),
            optimal=optimal,
            unique=unique,
        )
    )
    if as_json:
        print_json({key: getattr(result, key) for key in ("solver", "count", "complete", "seconds", "stats")})
    else:
        print(result.count if result.complete else f"at least {result.count} (incomplete)")
    return exit_code(result.complete, interrupted)
