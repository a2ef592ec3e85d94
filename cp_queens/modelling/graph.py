"""Walks over expressions. An expression can share its parts and be very deep, so these walks never recurse."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

T = TypeVar("T")


def bottom_up(root: Any, is_done: Callable[[Any], object]) -> Iterator[Any]:
    """Each node once, after its operands, and the root last. The walk leaves out the operands that are done."""
    seen, stack = set(), [(root, iter(root.operands))]
    while stack:
        node, operands = stack[-1]
        for term in operands:
            if term not in seen and not is_done(term):
                seen.add(term)
                stack.append((term, iter(term.operands)))
                break
        else:
            stack.pop()
            yield node


class Fold(dict[Any, T], Generic[T]):
    """`fold[node]` is `rule(node, the results of its operands)`. Each node is worked out once, and remembered."""

    def __init__(self, rule: Callable[[Any, list[T]], T]) -> None:
        self.rule = rule

    def __missing__(self, root: Any) -> T:
        stack = [root]  # this is `bottom_up`, written out because every translation spends much of its time here
        while stack:
            if (node := stack[-1]) in self:
                stack.pop()
            elif missing := [term for term in node.operands if term not in self]:
                stack += reversed(missing)
            else:
                self[node] = self.rule(node, list(map(self.__getitem__, node.operands)))
        return self[root]
