"""A solver for linear programs reports its bound in floating point."""

import math


def whole_bound(bound: float) -> int:
    """A safe lower bound on a whole number. The solver's tolerances, and its printing, can make a bound too high."""
    return math.ceil(bound - 1e-3 - 1e-8 * abs(bound))
