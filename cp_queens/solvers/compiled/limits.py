"""The sizes that the engines take."""

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.solvers.limits import require_short_all_different, value_count

MAX_BITSET = 4096
"""A variable whose values span more than this is wide: it has bounds only."""
FEW_VALUES = 256
"""A search that learns gives an atom to each value of a variable with so few, if any constraint asks for one."""
MAX_NUMBER = 2**60
"""Values and sums stay below this, so a kernel can add a few of them in 64 bits."""
MAX_CELLS = 2**26
MAX_VALUES = 4_000_000
MAX_ALL_DIFFERENT = 2000
MAX_HALVES_SIZE = 23
"""With more variables, the diagonals of a half do not fit in a word."""


def admit(model: Model) -> None:
    if value_count(model) > MAX_VALUES:
        size = sum(d.size * (len(d.domain) if len(d.domain) <= MAX_BITSET else 2) for d in model.declarations.values())
        if size > MAX_VALUES:
            raise LimitError(f"its domains hold {value_count(model):,} values in all, and the limit is {MAX_VALUES:,}")
        require_short_all_different(model, MAX_ALL_DIFFERENT)
