"""What the solver tells the engine. This file needs no Numba, which is slow to import."""

from collections import Counter
from typing import Literal, NamedTuple

from cp_queens.modelling.errors import LimitError

Use = Literal["solve", "list", "count", "session"]
"""To solve is to ask a single question, for one solution or the best. Then a limit on the cost holds for good."""


class TooWideError(LimitError):
    """A value does not fit in an atom."""


class Settings(NamedTuple):
    use: Use
    search: str
    restarts: bool
    cores: bool
    simplify: bool
    check: bool
    tally: Counter[str] | None
    """It gets the numbers of checked explanations, besides the statistics."""
    seed: int
    sample_seed: int | None
    """With this, the model's search takes values at random."""
