"""A literal compares one variable with a number. It takes three cells: the variable, the relation and the number."""

from collections.abc import Mapping
from typing import Any

from cp_queens.solvers.compiled.engine.store import (
    HUGE,
    MAX,
    MIN,
    ON_ANY,
    ON_FIX,
    ON_MAX,
    ON_MIN,
    Store,
    contains,
    fix,
    remove,
    within,
)
from cp_queens.solvers.jit import inlined

Literal = tuple[int, int, int]
Assignment = Mapping[int, int]
"""A value for each of some variables."""

AT_MOST, ABOVE, EQUAL, UNEQUAL = range(4)
"""`relation ^ 1` is the opposite relation."""
REFUTED_BY = {AT_MOST: ON_MIN, ABOVE: ON_MAX, EQUAL: ON_ANY, UNEQUAL: ON_FIX}
"""The change that can make a literal false."""


def negation(literal: Literal) -> Literal:
    return literal[0], literal[1] ^ 1, literal[2]


def holds(literal: Literal, values: Assignment) -> bool:
    x, relation, number = literal
    return (values[x] <= number, values[x] > number, values[x] == number, values[x] != number)[relation]


def when_true(literal: Literal) -> int:
    """The watch list that hears when a literal becomes true."""
    return literal[0] + REFUTED_BY[literal[1] ^ 1]


def when_false(literal: Literal) -> int:
    return literal[0] + REFUTED_BY[literal[1]]


@inlined
def can_be(store: Store, literal: int, truth: bool) -> Any:
    """Whether the literal at a place in the store can still have this truth value."""
    x, relation, value = store[literal], store[literal + 1] ^ (not truth), store[literal + 2]
    if relation == AT_MOST:
        return store[x + MIN] <= value
    if relation == ABOVE:
        return store[x + MAX] > value
    if relation == EQUAL:
        return contains(store, x, value)
    return store[x + MIN] != value or store[x + MAX] != value


@inlined
def make(store: Store, literal: int, truth: bool) -> Any:
    """Give a literal a truth value, or return false. A wide variable may keep the value that it must not equal."""
    x, relation, value = store[literal], store[literal + 1] ^ (not truth), store[literal + 2]
    if relation == UNEQUAL:
        return remove(store, x, value)
    if relation == EQUAL:
        return fix(store, x, value)
    return within(store, x, -HUGE if relation == AT_MOST else value + 1, value if relation == AT_MOST else HUGE)
