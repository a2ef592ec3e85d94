"""Atoms: the statements that explanations and learned clauses are made of. Each is one word.

A variable has two sides. Its lower side, `store[x + SIDE]`, is an even number and stands for `x`. The next number is
its upper side, and stands for `-x`. An atom says that a side is at least some value:

    x >= 3      atom(side, 3)
    x <= 7      atom(side + 1, -7)

So a bound needs no memory until a clause names it, and a domain of any width costs the same. `x == 5` is no bound. A
variable that can have holes gets a hidden boolean for each of its values, and `x == 5` is an atom of that boolean.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.machine import cells_at
from cp_queens.solvers.compiled.engine.store import BASE, LEARNING_HEADER, NAMES, Store
from cp_queens.solvers.jit import inlined

SIDE_BITS = 26
MAX_VALUE = 2 ** (62 - SIDE_BITS)
"""The values of a variable must stay below this, to fit in an atom."""

TRUE, FALSE = 0, 1 << SIDE_BITS | 1
"""The first variable is the constant 0, so these say `0 >= 0` and `-0 >= 1`."""

# In the header: the addresses of three arrays.
BOUNDS, FIRST_BOUNDS, VALUE_ATOMS = range(LEARNING_HEADER, LEARNING_HEADER + 3)
"""The bound of each side now, and before the first decision; and the atoms `x == value`, from `store[x + NAMES]` on."""


@inlined
def atom(side: Any, value: Any) -> Any:
    return value << SIDE_BITS | side


@inlined
def side_of(statement: Any) -> Any:
    return statement & ((1 << SIDE_BITS) - 1)


@inlined
def value_of(statement: Any) -> Any:
    return statement >> SIDE_BITS


@inlined
def opposite(statement: Any) -> Any:
    """`x >= 3` is false exactly if `-x >= -2`."""
    return atom(side_of(statement) ^ 1, 1 - value_of(statement))


@inlined
def is_true(bounds: Any, statement: int) -> Any:
    return bounds[side_of(statement)] >= value_of(statement)


@inlined
def is_false(bounds: Any, statement: int) -> Any:
    return bounds[side_of(statement) ^ 1] > -value_of(statement)


@inlined
def equals(store: Store, x: int, value: int) -> Any:
    """The atom `x == value`, for a variable that is not wide and a value within its declared bounds."""
    return cells_at(store[VALUE_ATOMS])[store[x + NAMES] + value - store[x + BASE]]
