"""Quick measures of a model's size, by which a solver refuses it before translating."""

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.model import Model


class ClauseLimitError(LimitError):
    """A model has too many clauses, so no solver that reads clauses can take it."""


class LayerLimitError(LimitError):
    """The layers of a diagram are larger than is allowed."""


def value_count(model: Model) -> int:
    """The sum of the sizes of all domains."""
    return sum(d.value_count for d in model.declarations.values())


def require_short_all_different(model: Model, most: int) -> None:
    """For solvers whose AllDifferent grows with the square of its length."""
    longest = max((len(c.terms) for c in model.constraints if is_all_different(c)), default=0)
    if longest > most:
        raise LimitError(f"an AllDifferent has {longest:,} terms, and the limit is {most:,}")
