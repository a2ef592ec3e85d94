"""`check`: whether the boards in a file are solutions, and whether they are all of them."""

import json
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from itertools import islice
from os import PathLike
from typing import Any

import numpy as np

from cp_queens.inputs.boards.brackets import Atom, Items, Record
from cp_queens.inputs.boards.instance import BoardError, Instance
from cp_queens.inputs.boards.lists import Reading
from cp_queens.inputs.boards.params import is_instance_file
from cp_queens.inputs.boards.reader import NO_BOARD, BoardFile, read_drafts
from cp_queens.inputs.boards.values import Values, read_values, unwrapped, with_labels_in_brackets, with_lists_for_axes
from cp_queens.inputs.minizinc.mzn_model import MznModel
from cp_queens.inputs.plans import columns_needed, first_axis_length, frame_as_csv, read_plans
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.containers import items_of
from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.modelling.series import is_frame, is_series
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import Position, Square
from cp_queens.questions.check.judge import Judge, Verdict
from cp_queens.questions.check.mzn_values import read_mzn_values, with_sets_as_json
from cp_queens.questions.over import projection
from cp_queens.questions.results import Measured
from cp_queens.questions.session import Session, require_choice, require_model
from cp_queens.solvers.registry import SolverChoice, as_solver

MAX_MISSING = 1000
"""Past this many missing solutions, the rest are not counted."""


@displayed
@dataclass(frozen=True, kw_only=True)
class CheckResult(Measured):
    """The result of `check`."""

    boards: tuple[Verdict, ...] = field(repr=False)
    """One verdict for each board that was checked, in the file's order."""
    missing: Any = None
    """With `all`, a solution that the file lacks: a `Position` if the model has a board, or else a `Solution`."""
    total: int | None = None
    """With `all`, how many solutions there are; None if too many are missing to count them."""

    @property
    def correct(self) -> int:
        """How many of the boards are solutions."""
        return sum(not verdict.faults for verdict in self.boards)

    @property
    def duplicates(self) -> int:
        """How many of the boards repeat an earlier one."""
        return sum(verdict.repeats is not None for verdict in self.boards)

    @property
    def distinct(self) -> int:
        """How many different solutions the file has."""
        return sum(not verdict.faults and verdict.repeats is None for verdict in self.boards)

    @property
    def ok(self) -> bool | None:
        """False if a board is wrong or missing; else True, or None if the check was cut short."""
        return False if self.correct < len(self.boards) or self.missing is not None else self.complete or None

    def __bool__(self) -> bool:
        return self.ok is True


def check(
    boards: str | PathLike[str] | Iterable[object],
    model: Model | str | PathLike[str] = "queens",
    *,
    n: int | None = None,
    base: int | None = None,
    all: bool = False,
    optimal: bool | None = None,
    solver: SolverChoice = "auto",
    time_limit: float | None = None,
) -> CheckResult:
    """Check a file, its text, what `read_board`, `solve` or `frame` gave, or lists such as [1, 3, 0, 2].

    A model given by name is built in the size of the boards. With `all`, no solution may be missing.
    """
    if not isinstance(model, Model | str | PathLike):
        raise InputError(f"expected a Model, or the name of one, but got {model!r:.60}")
    if isinstance(boards, str | PathLike):
        file = BoardFile.open(boards)
    elif is_frame(boards):
        file = BoardFile("the table", frame_as_csv(boards))
    else:
        is_mzn = isinstance(model, MznModel) or (not isinstance(model, Model) and str(model).lower().endswith(".mzn"))
        file = BoardFile("the boards", _as_json(boards, has_sets=is_mzn))
    source = model if isinstance(model, Model) else Recipe(str(model))
    return check_file(file, source, Session(as_solver(solver), time_limit), CheckOptions(n, base, all, optimal))


def _as_json(boards: object, has_sets: bool) -> str:
    def plain(value: object) -> object:
        if isinstance(value, Instance):
            return {"n": value.n, "board": value.rows()}
        if isinstance(value, Solution):
            return {"solution": value.as_json()}
        if has_sets and isinstance(value, set | frozenset) and value is not boards:
            return {"set": list(value)}
        if isinstance(value, Enum):
            return value.name
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if is_series(value) or is_frame(value):
            return list(items_of(value, numbered=True))
        if isinstance(value, Iterable) and not isinstance(value, bytes):
            return dict(value) if isinstance(value, Mapping) else list(value)
        raise InputError(f"check takes a file, its text, solutions or lists, and {value!r:.60} is none of them")

    # A line for each string or list, so that the verdicts' lines tell the boards apart.
    return json.dumps(boards, default=plain, ensure_ascii=False).replace("], [", "],\n[").replace("}, {", "},\n{")


@dataclass(frozen=True)
class CheckOptions:
    n: int | None
    base: int | None
    every: bool
    optimal: bool | None


def check_file(file: BoardFile, source: Model | Recipe, session: Session, options: CheckOptions) -> CheckResult:
    """One model is built for each size, however many boards there are."""
    verdicts, found = list[Verdict](), dict[str, Any]()
    model_of, size, usual = _models(source, options.n)
    options = replace(options, n=size)

    @cache
    def judge_of(n: int) -> Judge:
        if options.every:
            require_choice(model_of(n), options.optimal)
        return Judge(session, session.satisfaction_model(model_of(n), options.optimal))

    with session.running(), file.naming_errors():
        sizes: dict[int, list[Instance]] = {}
        listed = _as_plans(file, options, usual, model_of) or _as_values(file, options.n, usual, model_of)
        if listed is not None:
            n, values = listed
            _collect(verdicts, map(judge_of(n).of_values, values), session)
            sizes[n] = []
        else:
            readings = _readings(file, options, model_of)
            _collect(verdicts, (judge_of(board.n).of_board(board) for board in readings[0].boards), session)
            for reading in readings[1:]:
                others = (judge_of(board.n).of_board(board) for board in reading.boards)
                if any(bool(mine.faults) != bool(other.faults) for mine, other in zip(verdicts, others)):
                    raise BoardError(reading.doubt)
            for board in readings[0].boards:
                sizes.setdefault(board.n, []).append(board)
        if options.every:
            sizes = sizes or {options.n or 0: []}
            _find_missing(session, [(judge_of(n).model, boards) for n, boards in sizes.items()], verdicts, found)
    return session.deliver(CheckResult(boards=tuple(verdicts), **found, **session.measured()))


def _models(source: Model | Recipe, n: int | None) -> tuple[Callable[[int], Model], int | None, int | None]:
    """The model of each size; the size, unless the file must say it; and the model's default size."""
    if isinstance(source, Recipe):
        if n is not None:
            return cache(source.build), n, None
        parameter = source.definition().size_parameter(source.given)
        if parameter is not None and parameter.name not in source.given:
            return cache(source.build), None, parameter.default if type(parameter.default) is int else None
    model = source.build(None) if isinstance(source, Recipe) else require_model(source)
    # There is only this one model. Without a board, any size stands for it.
    return lambda _: model, n or (model.board.rows if model.board else 1), None


def _as_plans(
    file: BoardFile, options: CheckOptions, usual: int | None, model_of: Callable[[int], Model]
) -> tuple[int, list[Values]] | None:
    """The size and the solutions, if the file is a table with a column for each axis and for each array."""
    if not (n := options.n or usual or first_axis_length(file.text)):
        return None
    if (plans := read_plans(file.text, model := model_of(n))) is None:
        return None
    given = {array.name for array in plans[0].arrays}
    if options.every and (absent := model.declarations.keys() - model.hidden - given):
        raise BoardError(f"to find missing solutions, the table needs all variables, but it lacks {min(absent)!r}")
    return n, [Values(plan.line, plan.whole(), is_table=True) for plan in plans]


def _size_of_values(file: BoardFile, usual: int | None, model_of: Callable[[int], Model]) -> int | None:
    """The default size, if the file's first values fit it; or else the length of the first list."""
    records = [part for part, _ in unwrapped(file.parts) if isinstance(part, Record) and not is_instance_file(part)]
    lists = [(name, value) for record in records for name, value in record.fields.items() if isinstance(value, Items)]
    if usual and (model := model_of(usual)).board is None:
        shapes = {name: each.shape for name, each in model.declarations.items()}
        if next((shapes[name][:1] == (len(value.items),) for name, value in lists if name in shapes), True):
            return usual
    if size := next((len(value.items) for _, value in lists if _holds_numbers(value)), None):
        return size
    for name, value in lists[:1]:  # words are the rows of a board, or labels
        with suppress(InputError):
            return len(value.items) if name in model_of(len(value.items)) else None
    return None


def _as_values(
    file: BoardFile, n: int | None, usual: int | None, model_of: Callable[[int], Model]
) -> tuple[int, list[Values]] | None:
    """The size and the solutions, if the file gives the model's variables rather than its board."""
    if size := n or usual:
        file = replace(file, text=with_lists_for_axes(file.text, model_of(size).declarations))
    if not (n := n or _size_of_values(file, usual, model_of)):
        return None
    model, text = model_of(n), file.text
    if isinstance(model, MznModel):
        model.declare_refuted()
        text = with_sets_as_json(text, model)
    names = model.declarations
    if (text := with_labels_in_brackets(text, names)) != file.text:
        file = replace(file, text=text)
    parts = list(unwrapped(file.parts))
    records = [(part, labelled) for part, labelled in parts if isinstance(part, Record) and not is_instance_file(part)]
    if not (named := [(record, labelled) for record, labelled in records if record.fields.keys() & names]):
        return None
    # A bare `q = [2, 4, 1, 3]` is read as a board, because it may count from 1.
    if model.board is not None and not named[0][1] and len(named[0][0].fields.keys() & names) == 1:
        return None
    others = [part for part, _ in parts if not (isinstance(part, Record) and part.fields.keys() & names)]
    for draft in read_drafts(others, n, beside=True):
        raise BoardError("this does not name the model's variables, as the other solutions do", draft.line)
    if isinstance(model, MznModel):
        return n, [read_mzn_values(record, model) for record, _ in named]
    return n, [read_values(record, names) for record, _ in named]


def _holds_numbers(values: Items) -> bool:
    return not any(isinstance(item, Atom) and item.quoted for item in values.items)


def _readings(file: BoardFile, options: CheckOptions, model_of: Callable[[int], Model]) -> list[Reading]:
    board = model_of(options.n).board if options.n else None
    if options.n and board is None:
        with suppress(BoardError):
            if options.every:
                file.require_no_solution()
                return [Reading([])]
        raise _no_board(model_of(options.n))
    readings = file.readings(options.n, options.base, board.columns if board else None)
    if not readings[0].boards:
        if file.puzzle():
            raise BoardError("it shows regions and no queens: give the puzzle with --board, and the answer as FILE")
        if not (options.every and options.n):
            advice = " (to check that there is no solution, give N and --all)" if options.every else ""
            raise BoardError(NO_BOARD + advice)
        file.require_no_solution()
    if readings[0].boards and (model := model_of(readings[0].boards[0].n)).board is None:
        raise _no_board(model)
    return readings


def _no_board(model: Model) -> ModelError:
    if model.has_named_axes:
        return ModelError(
            f"a plan for {model.name!r} is a table with {columns_needed(model)}; or what `solve --json` prints"
        )
    example = next((f"{name} = {'[...]' if d.shape else '...'}" for name, d in model.declarations.items()), "x = ...")
    return ModelError(
        f"the model {model.name!r} has no board, so write each solution as its variables: {example}, "
        "or as `solve --json` prints it"
    )


def _collect(verdicts: list[Verdict], stream: Iterable[Verdict], session: Session) -> None:
    first: dict[object, int] = {}
    for number, verdict in enumerate(stream):
        earlier = first.setdefault(verdict.shown, number)
        verdicts.append(verdict if earlier == number else replace(verdict, repeats=earlier))
        session.deadline.check()


def _find_missing(
    session: Session, sizes: Sequence[tuple[Model, list[Instance]]], verdicts: Sequence[Verdict], found: dict[str, Any]
) -> None:
    """Put a missing solution and the number of solutions in `found`."""
    right = {verdict.shown for verdict in verdicts if not verdict.faults}
    lacking = 0
    for model, boards in sizes:
        # Squares that every board shows as blocked are part of the puzzle.
        blocked: frozenset[Square] = frozenset.intersection(*[board.blocked for board in boards] or [frozenset()])
        puzzle = model.given(~model.board.at(*square) for square in sorted(blocked))
        with closing(_solutions(session, puzzle, as_boards=bool(boards) or not verdicts)) as solutions:
            for solution in islice((each for each in solutions if each not in right), MAX_MISSING + 1):
                found.setdefault("missing", solution)
                lacking += 1
    if lacking <= MAX_MISSING:
        found["total"] = len(right) + lacking


def _solutions(session: Session, model: Model, as_boards: bool) -> Generator[Position | Solution, None, None]:
    as_boards = as_boards and model.board is not None
    _, names = projection(model, model.board.names if as_boards else None)
    with closing(session.found(model, names)) as solutions:
        for solution in solutions:
            session.checked(model, solution)
            kept = solution if names is None else solution.project(names)
            yield model.board.position(solution) if as_boards else kept
