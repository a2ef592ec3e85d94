"""A phase of the search: some variables, and the order in which to try them and their values."""

from typing import Literal, NamedTuple, cast, get_args

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Expression, Terms, Variable, as_number, leaves

Order = Literal["input", "smallest", "lowest", "dom_wdeg"]
ValueOrder = Literal["input", "descending", "split"]


class Phase(NamedTuple):
    variables: tuple[Variable, ...]
    order: Order
    """The next variable: the first, or the one with the fewest values, the least minimum, or the least domain size
    over weighted degree."""
    values: ValueOrder
    """Rising values, falling values, or the lower half of the domain first."""

    @classmethod
    def of(cls, variables: Expression | Terms, order: str, values: str) -> "Phase":
        for name, choice, known in (("order", order, get_args(Order)), ("values", values, get_args(ValueOrder))):
            if not isinstance(choice, str) or choice not in known:
                raise ModelError(f"branch: {name} must be one of {', '.join(known)}, not {choice!r:.40}")
        terms = [as_number(term) for term in leaves([variables], ordered=True)]
        if others := [term for term in terms if not isinstance(term, Variable)]:
            raise ModelError(f"branch takes variables, and {others[0]!s:.60} is not one")
        distinct = dict.fromkeys(term for term in terms if isinstance(term, Variable))
        return cls(tuple(distinct), cast(Order, order), cast(ValueOrder, values))
