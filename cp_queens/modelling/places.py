"""Which places of a group of constraints are meant, in the labels of the axes: `one shift a day [Ann, 3]`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from cp_queens.modelling.alignment import named_axes
from cp_queens.modelling.axes import place_text, subscripts_at
from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.expressions import Expression, Variable, leaves
from cp_queens.modelling.notation import MAX_ITEMS

MAX_SEPARATE = 3
"""A constraint over up to so many places, which have no label in common, names each of them."""


class Located(str):
    """The plain name of a group of constraints, with the places where it is at fault."""

    places: tuple[str, ...] = ()
    """The labels of each place, such as `"Ann, 3"`."""

    @classmethod
    def at(cls, name: str, constraints: Iterable[Expression]) -> Self:
        located = cls(name)
        located.places = places_of(constraints)
        return located


def with_places(name: str) -> str:
    """The name as printed text shows it."""
    places: Sequence[str] = getattr(name, "places", ())
    more = f" and {len(places) - MAX_ITEMS:,} more" if len(places) > MAX_ITEMS else ""
    return f"{name} {', '.join(f'[{place}]' for place in places[:MAX_ITEMS])}{more}" if places else str(name)


def places_as_json(names: Iterable[str]) -> dict[str, object]:
    """One more member for a JSON object, if any of the groups has places."""
    places = {str(name): places for name in names if (places := getattr(name, "places", ()))}
    return {"places": places} if places else {}


def placed_leaves(given: Any) -> Iterator[Any]:
    """The constraints in nested lists and arrays. Each that is in an array with named axes remembers its place."""
    if axes := named_axes(given):
        for position, each in enumerate(given.items.flat):
            if not isinstance(each, Variable):
                each._place = axes, position
            yield each
    elif isinstance(given, list | tuple | Iterator):
        for item in items_of(given):
            yield from placed_leaves(item) if is_container(item) else [item]
    else:
        yield from leaves([given])


def places_of(constraints: Iterable[Expression]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(place for each in constraints for place in _places(each)))


def _places(constraint: Expression) -> list[str]:
    """Where the constraint stood in its array; or else the labels that all its variables have."""
    if constraint._place is not None:
        return [place_text(*constraint._place)]
    variables = [x for x in constraint.scope if x.declaration is not None and x.declaration.axes]
    each = [subscripts_at(x.declaration.axes, x.index - x.declaration.start) for x in variables]
    by_axis: dict[str, set[str]] = {}
    for x, subscripts in zip(variables, each):
        for axis, subscript in zip(x.declaration.axes, subscripts):
            by_axis.setdefault(axis.name, set()).add(subscript)
    if shared := [min(subscripts) for subscripts in by_axis.values() if len(subscripts) == 1]:
        return [", ".join(shared)]
    separate = list(dict.fromkeys(map(", ".join, each)))
    return separate if len(separate) <= MAX_SEPARATE else []
