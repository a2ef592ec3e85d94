"""Addition as clauses: unary for totalizers, and binary for adders. Every version of the encoding uses these."""

from bisect import bisect_left
from collections import deque
from collections.abc import Mapping, Sequence

from cp_queens.solvers.sat.cnf import FALSE, TRUE, Cnf

Ladder = list[tuple[int, int]]
"""A number in the order encoding: each value it can take, in rising order, with the literal `number >= value`."""


def at_least(ladder: Ladder, value: int) -> int:
    """The literal `number >= value`."""
    return _next(ladder, bisect_left(ladder, (value, FALSE)) - 1)


def _next(ladder: Ladder, rung: int) -> int:
    return ladder[rung + 1][1] if rung + 1 < len(ladder) else FALSE


def add_ladders(cnf: Cnf, left: Ladder, right: Ladder, cap: int) -> Ladder:
    """The sum of two numbers whose least value is 0. All sums from `cap` up count as `cap`."""
    totals = sorted({min(a + b, cap) for a, _ in left for b, _ in right})
    ladder = [(total, cnf.new() if total else TRUE) for total in totals]
    rung = {total: i for i, total in enumerate(totals)}
    for i, (a, a_reached) in enumerate(left):
        for j, (b, b_reached) in enumerate(right):
            k = rung[min(a + b, cap)]
            cnf.add(-a_reached, -b_reached, ladder[k][1])
            cnf.add(_next(left, i), _next(right, j), -_next(ladder, k))
    for k in range(len(ladder)):
        cnf.add(ladder[k][1], -_next(ladder, k))
    return ladder


def add_columns(cnf: Cnf, columns: Mapping[int, deque[int]], most: int) -> list[int]:
    """The binary digits of a sum, lowest first. Adders reduce the bits of each place to one literal, and carry."""
    digits = []
    for place in range(most.bit_length()):
        column = columns[place]
        while len(column) > 1:
            inputs = [column.popleft() for _ in range(min(3, len(column)))]
            column.append(cnf.parity(*inputs))
            columns[place + 1].append(cnf.majority(*inputs) if len(inputs) == 3 else cnf.all(inputs))
        digits.append(column[0] if column else FALSE)
    return digits


def adder_clauses(bits: int, digits: int) -> int:
    """The fewest clauses with which `add_columns` turns so many bits into so many digits.

    A full adder has 8 clauses for its parity and 6 for its carry, and leaves one bit fewer.
    """
    return 14 * max(bits - digits, 0)


def digits_at_least(cnf: Cnf, digits: Sequence[int], bound: int) -> int:
    """The literal `number >= bound`, for a bound that these digits can write."""
    reached = TRUE
    for place, digit in enumerate(digits):
        reached = (cnf.all if bound >> place & 1 else cnf.any)([digit, reached])
    return reached
