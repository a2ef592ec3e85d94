"""The `count` command."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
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
    estimate: Annotated[bool, Option("--estimate", help="Estimate the number, with an interval.")] = False,
    seed: Annotated[int | None, Option(metavar="S", help="For --estimate.")] = None,
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
) -> int:
    """Count the solutions."""
    model = recipe.build(options.parse_size(n))
    if estimate:
        others = {"--unique": unique, "--workers": workers, "--checkpoint": checkpoint, "--cluster": cluster}
        if given := [
            flag for flag, value in (others | {"--solver": solver not in ("auto", "diagram")}).items() if value
        ]:
            raise InputError(f"--estimate makes its own diagram on one core, so it does not go with {given[0]}")
        return _estimate(
            model, as_json, seed=seed or 0, time_limit=time_limit, over=options.parse_over(over), optimal=optimal
        )
    if seed is not None:
        raise InputError("a count does not depend on chance, so --seed needs --estimate")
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


def _estimate(model: Model, as_json: bool, **arguments: Any) -> int:
    from cp_queens.questions.count.estimate import estimate  # a count does without these imports
    from cp_queens.views import estimates

    guess, interrupted = even_if_interrupted(lambda: estimate(model, **arguments))
    if as_json:
        print_json(estimates.as_json(guess))
    else:
        terminal.write(estimates.sentence(guess))
    return exit_code(guess.complete, interrupted)
