"""The arguments that commands share. Every command that takes a model chooses it the same way."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from typer import Argument, Option

from cp_queens.inputs.data import parse_param
from cp_queens.inputs.gallery import load_data
from cp_queens.inputs.queens import require_size
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.solvers.registry import SolverChoice
from cp_queens.solvers.solver_files import load_solver

MAX_SIZES = 1000

Size = Annotated[str | None, Argument(metavar="N", help="The size, such as 8, if the model has one.")]
Sizes = Annotated[str | None, Argument(metavar="N", help="A size, a range such as 4..10, or a list such as 8,16.")]
SolverName = Annotated[str, Option("--solver", help="A name with options (see `solvers`), or FILE.py.")]
SolverNames = Annotated[list[str] | None, Option("--solver", help="A name with options, or FILE.py. Repeatable.")]
TimeLimit = Annotated[float | None, Option("--time-limit", metavar="SECONDS", help="For each run.")]
Over = Annotated[list[str] | None, Option("--over", help="Tell solutions apart by these only, as in q or q[:2].")]
Optimal = Annotated[bool | None, Option("--optimal/--no-optimal", help="With an objective: only the best, or all.")]
Cores = Annotated[int | None, Option("--workers", help="How many cores the default solver may use. Default: all.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def _model_option(name: str, metavar: str, text: str) -> object:
    return Option(name, metavar=metavar, help=text, rich_help_panel="The model")


ModelName = Annotated[str | None, _model_option("--model", "NAME|FILE", "A gallery model, or a .py, .mzn, .fzn file.")]
Params = Annotated[list[str] | None, _model_option("--param", "KEY=VALUE", "Passed to the model. Repeatable.")]
DataFile = Annotated[
    str | None, _model_option("--data", "FILE", "The model's parameters: JSON, .dzn or its own format.")
]
Place = Annotated[list[str] | None, _model_option("--place", "SQUARES", "Must hold a queen, as in b4.")]
Block = Annotated[list[str] | None, _model_option("--block", "SQUARES", "Must stay empty, as in a1,c3.")]
Where = Annotated[list[str] | None, _model_option("--where", "TEXT", 'A constraint, as in "q[0] < q[1]".')]
Without = Annotated[list[str] | None, _model_option("--without", "NAME", "Drop this named group. Repeatable.")]
BoardFile = Annotated[str | None, _model_option("--board", "FILE", "A board or instance file; - is stdin.")]


def recipe_of(
    model: ModelName = None,
    data: DataFile = None,
    param: Params = None,
    place: Place = None,
    block: Block = None,
    where: Where = None,
    without: Without = None,
    board: BoardFile = None,
) -> Recipe:
    params, values = parse_params(param or ()), load_data(model or "queens", data)
    typed = typed_params(param or ())
    return Recipe(model, params, place or (), block or (), where or (), board, values, typed, without=without or ())


def takes_model(command: Callable[..., int]) -> Callable[..., int]:
    """Give a command the model options, and hand them to it as its first argument, a `Recipe`."""
    shared = inspect.signature(recipe_of).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> int:
        return command(recipe_of(**{name: arguments.pop(name) for name in shared}), **arguments)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def typed_params(texts: Iterable[str]) -> dict[str, str]:
    """The text of each value, by its key."""
    typed: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals or not key:
            raise InputError(f"write --param as key=value, not {text!r}")
        if typed.setdefault(key, value) != value and parse_param(typed[key]) != parse_param(value):
            raise InputError(f"--param {key} is given twice, with different values")
    return typed


def parse_params(texts: Iterable[str]) -> dict[str, object]:
    return {key: parse_param(text) for key, text in typed_params(texts).items()}


def parse_size(text: str | None) -> int | None:
    return None if text is None else require_size(int(text) if re.fullmatch(r"-?[0-9]{1,30}", text) else text)


def parse_sizes(text: str | None) -> list[int | None]:
    """`8`, `4..10` or `8,16,32`. Without any, None: a board file gives the size, or the model has none."""
    sizes: list[int | None] = []
    for part in [] if text is None else text.split(","):
        first, dots, last = part.strip().partition("..")
        span = range(parse_size(first) or 0, (parse_size(last if dots else first) or 0) + 1)
        if not span:
            raise InputError(f"the range {part} is empty: write the smaller size first, as in 4..10")
        if len(sizes) + len(span) > MAX_SIZES:
            raise LimitError(f"{text} names more than the limit of {MAX_SIZES} sizes")
        sizes += span
    return sizes or [None]


def parse_solver(text: str) -> SolverChoice:
    return load_solver(text) if text.lower().endswith(".py") else text


def parse_over(texts: list[str] | None) -> list[str] | None:
    """Commas part the names, except inside brackets, as in x[0, 1]."""
    return [name.strip() for text in texts for name in re.split(r",(?![^\[]*\])", text)] if texts else None
