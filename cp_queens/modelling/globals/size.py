"""The limit on a decomposition that grows faster than its constraint."""

from cp_queens.modelling.errors import LimitError

MAX_PARTS = 1_000_000


def require_small(constraint: object, parts: int) -> None:
    if parts > MAX_PARTS:
        name = type(constraint).__name__
        raise LimitError(f"the decomposition of {name} would have {parts:,} parts, and the limit is {MAX_PARTS:,}")
