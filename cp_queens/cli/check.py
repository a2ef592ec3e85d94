"""The `check` command."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, even_if_interrupted, exit_code, print_json
from cp_queens.inputs.boards.reader import BoardFile
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.errors import InputError
from cp_queens.questions.check.checking import CheckOptions, check_file
from cp_queens.questions.session import Session
from cp_queens.solvers.registry import as_solver
from cp_queens.views import verdicts


@options.takes_model
def check(
    recipe: Recipe,
    file: Annotated[str, Argument(metavar="FILE", help="One board or many, in any notation; - is stdin.")],
    n: Annotated[str | None, Argument(metavar="N", help="The size, where the file leaves it open.")] = None,
    every: Annotated[bool, Option("--all", help="Every solution must be there.")] = False,
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
) -> int:
    """Say whether boards are solutions, and if not, why."""
    if file == recipe.board == "-":
        raise InputError("standard input can hold the boards or the --board file, but not both")
    size = recipe.size(options.parse_size(n))
    asked = CheckOptions(size, recipe.base, every, optimal)
    if recipe.board is None:
        recipe = replace(recipe, params=recipe.model_params)
    boards = BoardFile.open(file)
    session = Session(as_solver(options.parse_solver(solver)), time_limit)
    result, interrupted = even_if_interrupted(lambda: check_file(boards, recipe, session, asked))
    if as_json:
        print_json(verdicts.as_json(result))
    else:
        verdicts.show(result)
    return Exit.WRONG if result.ok is False and not interrupted else exit_code(result.complete, interrupted)
