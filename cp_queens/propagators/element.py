"""Element (Van Hentenryck and Carillon, 1988). On distinct variables it has domain strength."""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain


def values(items: Sequence[Domain], index: Domain) -> list[int]:
    """The values of the items that the index can still choose."""
    return sorted({value for i, item in enumerate(items) if i in index for value in item})


def propagate(result: Domain, operands: Sequence[Domain]) -> None:
    *items, index = operands
    fitting = [i for i, item in enumerate(items) if i in index and _meet(item, result)]
    index.keep(fitting, ("the item at that index cannot equal the result",))
    if len(fitting) == 1:
        items[fitting[0]].keep(result, ("{} is the chosen item", items[fitting[0]]))


def _meet(a: Domain, b: Domain) -> bool:
    short, long = sorted((a, b), key=len)
    return any(value in long for value in short)
