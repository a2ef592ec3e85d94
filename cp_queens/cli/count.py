"""The `count` command."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json
from cp_queens.inputs.recipe import Recipe
from cp_queens.questions.count import counting as question
from cp_queens.questions.count.cluster import connect
from cp_queens.views import terminal
from cp_queens.views.progress import progress_bar


@options.takes_model
def count(
    recipe: Recipe,
    n: options.Size = None,
    unique: Annotated[bool, Option("--unique", help="Count up to the board's rotations and reflections.")] = False,
    workers: Annotated[int | None, Option(min=1, metavar="K", help="How many cores to use; all by default.")] = None,
    checkpoint: Annotated[Path | None, Option(metavar="FILE", help="Keep finished cubes here, and resume.")] = None,
    cluster: Annotated[str | None, Option(metavar="tcp://HOST:PORT", help="Count on this Dask cluster.")] = None,
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
) -> int:
    """Count the solutions."""
    model = recipe.build(options.parse_size(n))
    with connect(cluster) if cluster is not None else nullcontext() as client, progress_bar() as progress:
        result, interrupted = even_if_interrupted(
            lambda: question.count(
                model,
                solver=options.parse_solver(solver),
                time_limit=time_limit,
                over=options.parse_over(over),
                optimal=optimal,
                unique=unique,
                workers=workers,
                checkpoint=checkpoint,
                executor=client,
                progress=progress,
            )
        )
    if as_json:
        print_json({key: getattr(result, key) for key in ("solver", "count", "complete", "seconds", "stats")})
    else:
        terminal.write(result.count if result.complete else f"at least {result.count} (incomplete)")
    return exit_code(result.complete, interrupted)
