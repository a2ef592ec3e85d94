"""The loops over the states of a layer. A state is a few words, in which each open rule has a field of bits."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.solvers.diagram.automata import DEAD
from cp_queens.solvers.diagram.rules import Cells
from cp_queens.solvers.jit import inlined, kernel

Places = NDArray[np.int32]

WORD, SHIFT, MASK, NUMBER, KIND, LOW, HIGH, MOVE_SIZE = range(8)
"""A move changes one field."""
LOOK_UP, ADD, ADD_LAST = range(3)
"""The kinds of move. NUMBER is the place of a table, or it is a gain, after which the sum must be from LOW to HIGH."""
EMPTY = -1


class Step(NamedTuple):
    """What each value of one variable does to a state."""

    first: Cells
    """The moves of value `v` are those from `first[v]` up to `first[v + 1]`."""
    moves: Cells
    tables: Cells


@kernel
def expand(step: Step, states: Cells, children: Places, found: Cells, slots: Places, size: int) -> int:
    """Give each state each value. New states go after the `size` that are `found`. Returns how many there are then."""
    for parent in range(len(states)):
        for value in range(len(step.first) - 1):
            for word in range(states.shape[1]):
                found[size, word] = states[parent, word]
            child = DEAD
            if _apply(step, value, found, size):
                child = _place_of(found, size, slots)
                size += child == size
            children[parent, value] = child
    return size


@inlined
def _apply(step: Step, value: int, found: Cells, row: int) -> bool:
    """Returns false if the value breaks a rule."""
    moves = step.moves
    for move in range(step.first[value], step.first[value + 1]):
        word, shift = moves[move, WORD], moves[move, SHIFT]
        old = found[row, word] >> shift & moves[move, MASK]
        new = step.tables[moves[move, NUMBER] + old] if moves[move, KIND] == LOOK_UP else old + moves[move, NUMBER]
        if new < moves[move, LOW] or new > moves[move, HIGH]:
            return False
        found[row, word] ^= (old if moves[move, KIND] == ADD_LAST else old ^ new) << shift
    return True


@inlined
def _place_of(found: Cells, row: int, slots: Places) -> Any:
    """The first row that is equal to this one. `slots` is a hash table of rows, and a new one is put into it."""
    code = np.uint64(0)
    for word in range(found.shape[1]):
        code = (code ^ np.uint64(found[row, word])) * np.uint64(0x9E3779B97F4A7C15)
        code ^= code >> np.uint64(29)
    slot = np.int64(code * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32)) & (len(slots) - 1)
    while slots[slot] != EMPTY:
        is_equal = True
        for word in range(found.shape[1]):
            is_equal &= found[slots[slot], word] == found[row, word]
        if is_equal:
            return np.int64(slots[slot])
        slot = (slot + 1) & (len(slots) - 1)
    slots[slot] = row
    return row


@kernel
def enter(found: Cells, first: int, end: int, slots: Places) -> None:
    """Put some rows into a new hash table."""
    for row in range(first, end):
        _place_of(found, row, slots)


@kernel
def look_up_all(states: Cells, fields: Cells, tables: NDArray[np.float64], totals: NDArray[np.float64]) -> None:
    """For each state, the sum of one number for each field. A field is the first four cells of a move."""
    for row in range(len(states)):
        total = 0.0
        for field in range(len(fields)):
            state = states[row, fields[field, WORD]] >> fields[field, SHIFT] & fields[field, MASK]
            total += tables[fields[field, NUMBER] + state]
        totals[row] = total
