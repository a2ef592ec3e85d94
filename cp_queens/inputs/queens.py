"""N-Queens. This is the only place where the puzzle is stated."""

from numbers import Integral

from cp_queens.modelling.board import Board
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.model import Model

MAX_N = 10_000_000


def queens(n: int) -> Model:
    """Place n queens on an n by n board so that none attacks another."""
    n = require_size(n)
    model = Model("queens")
    q = model.int_vars("q", n, range(n))  # q[row] is the column of that row's queen
    rows = range(n)
    model.add(AllDifferent(q), AllDifferent(q + rows), AllDifferent(q - rows))
    model.board = Board.of_columns(q)
    model.rule_count = len(model.constraints)
    return model


def require_size(n: object) -> int:
    if isinstance(n, bool) or not isinstance(n, Integral) or int(n) < 1:
        raise ModelError(f"N must be a whole number from 1 to {MAX_N:,}, not {n!r:.40}")
    if int(n) > MAX_N:
        raise LimitError(f"N must be a whole number from 1 to the limit of {MAX_N:,}, not {n!r:.40}")
    return int(n)
