"""Keeps the meaning of a constraint of a user's class, as it is when the constraint is added."""

from cp_queens.modelling.copies import shared_copy
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Expression
from cp_queens.modelling.watch import Names, Watch, shared_watch

METHODS = Names(read=frozenset(["holds", "decompose", "propagate"]), written=frozenset())


def settled(node: Expression) -> list[Watch]:
    """Give the node copies of the containers that it reads. Returns watches on all else that its methods read."""
    watches = [shared_watch(type(node), METHODS)]
    names, attributes = watches[0].names, vars(node)
    for name in (attributes.keys() & names.read) - names.written - {"terms", "operands", "scope"}:
        if not isinstance(attributes[name], int | float | str | Expression):
            attributes[name] = shared_copy(attributes[name])
            watches.append(shared_watch(attributes[name], names))
    return [watch for watch in watches if watch.readings]


def require_unchanged(watch: Watch, kind: type) -> None:
    if (name := watch.change()) is not None:
        raise ModelError(
            f"{kind.__name__} reads {name}, which has changed since the constraint was added. Give the constraint "
            "the value as an argument, or build the model again"
        )
