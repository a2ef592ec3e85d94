"""`generate`: random boards, the same for the same seed."""

import random
from collections import deque
from typing import Literal, get_args

from cp_queens.inputs.boards.instance import Instance
from cp_queens.inputs.queens import queens, require_size
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import AllOf, as_int
from cp_queens.modelling.squares import Square
from cp_queens.questions.explain.conflicts import conflicts_with, members
from cp_queens.questions.session import Session
from cp_queens.questions.solve import solve
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.sat.solver import Sat

Kind = Literal["blocked", "completion", "puzzle"]

MAX_SIDE = {"blocked": 1000, "completion": 1000, "puzzle": 60}
GREEDY_TRIES = 20


def generate(
    n: int, *, kind: Kind = "blocked", seed: int | None = None, time_limit: float | None = None, **params: object
) -> Instance:
    """A board with `blocked=K` blocked squares, with `placed=K` queens, or a puzzle with exactly one solution.

    Raises `TimeoutError` at the time limit.
    """
    if kind not in get_args(Kind):
        raise InputError(f"unknown kind {kind!r}; choose from {', '.join(get_args(Kind))}")
    if (n := require_size(n)) > MAX_SIDE[kind]:
        raise LimitError(f"the limit for a {kind} board is N = {MAX_SIDE[kind]}")
    known = {"blocked": "blocked", "completion": "placed"}.get(kind)
    if unknown := sorted(params.keys() - {known}):
        raise InputError(f"the kind {kind} has no parameter {unknown[0]!r}; it takes {known or 'none'}")
    # As text, because Random gives a seed and its negative the same stream.
    chance = random.Random(None if seed is None else str(as_int(seed, "the seed")))
    session = Session(Sat(), time_limit)
    if kind == "blocked":
        cells = chance.sample(range(n * n), _amount("blocked", params.get("blocked", n * n // 4), n * n))
        return Instance(n, n, blocked=frozenset(divmod(cell, n) for cell in cells))
    if kind == "completion":
        placed = _peaceful(n, _amount("placed", params.get("placed", max(n // 4, 1)), n), chance, session.deadline)
    else:
        placed = _fewest_clues(n, chance, session)
    return Instance(n, n, tuple(sorted(placed)))


def _amount(name: str, value: object, most: int) -> int:
    if isinstance(value, bool) or not 0 <= as_int(value, name) <= most:
        raise InputError(f"{name} must be from 0 to {most} on this board, not {value!r}")
    return as_int(value, name)


def _peaceful(n: int, count: int, chance: random.Random, deadline: Deadline) -> list[Square]:
    """Queens that do not attack each other, each put on a free square of a random row."""
    for _ in range(GREEDY_TRIES):
        placed: list[Square] = []
        columns, rising, falling = list(range(n)), set(), set()
        for row in chance.sample(range(n), n):
            deadline.check()
            free = [c for c in columns if row + c not in rising and row - c not in falling]
            if free and len(placed) < count:
                placed.append((row, column := chance.choice(free)))
                columns.remove(column)
                rising.add(row + column)
                falling.add(row - column)
        if len(placed) == count:
            return placed
    return chance.sample(_full_board(n, chance, deadline), count)  # too many to fit by luck


def _full_board(n: int, chance: random.Random, deadline: Deadline) -> list[Square]:
    result = solve(queens(n), seed=chance.randrange(2**31), time_limit=deadline.remaining)
    if not result.complete:
        raise TimeoutError("the time limit was reached")
    if result.solution is None:
        raise InputError(f"{n} queens do not fit on a board of size {n}")
    return list(enumerate(result.solution["q"]))


def _fewest_clues(n: int, chance: random.Random, session: Session) -> list[Square]:
    """The clues of a solution are a minimal conflict with the demand for another solution."""
    model, solution = queens(n), _full_board(n, chance, session.deadline)
    chance.shuffle(solution)
    clues = [model.board.at(*square) for square in solution]
    (kept,) = deque(conflicts_with(session, model.given(~AllOf(clues)), members(model, clues)), maxlen=1)
    return [solution[i] for i in kept]
