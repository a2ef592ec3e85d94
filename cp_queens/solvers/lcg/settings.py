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
    neighbourhoods: bool
    simplify: bool
    check: bool
    tally: Counter[str] | None
    """It gets the numbers of checked explanations, besides the statistics."""
    seed: int
    sample_seed: int | None
    """With this, the model's search takes values at random."""


class Pace(NamedTuple):
    """How often the search does what it does only now and then."""

    slice: int
    """The work between two looks at the clock."""
    shortest_run: int
    """The fewest conflicts between two restarts."""
    learned_cells: int
    """When the learned clauses first take this many cells, half of them are dropped."""
    halve_from: int
    """The model's search cuts a wide domain in half if it has this many values. Otherwise it tries them one by one."""


USUAL = Pace(3_000_000, 100, 300_000, 100_000)
BRISK = Pace(40, 2, 100, 8)
"""The checking mode has this pace. So even a tiny model meets restarts, cores and the dropping of clauses."""
