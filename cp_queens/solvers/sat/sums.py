"""Bounds on sums of integers: a totalizer where that is small, and binary adders otherwise."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from cp_queens.solvers.sat.circuits import add_columns, add_ladders, adder_clauses, digits_at_least
from cp_queens.solvers.sat.cnf import FALSE, Cnf
from cp_queens.solvers.sat.integers import Amounts, Integer, Order, digit_count

MAX_TOTALIZER_CLAUSES = 250_000
CROWDED = 1_000_000
"""Once the formula has this many clauses, only much smaller totalizers are built."""

Summands = tuple[Integer, ...]
T = TypeVar("T")


class Sums:
    """Remembers each circuit, so that another bound on the same sum needs no new circuit."""

    def __init__(self, cnf: Cnf, only_adders: bool) -> None:
        self.cnf, self.only_adders = cnf, only_adders
        self._halves: dict[Summands, tuple[int, list[Integer]]] = {}
        self._digits: dict[Summands, tuple[int, list[int]]] = {}

    def at_most(self, terms: Summands, opposites: Summands, bound: int, when: int) -> None:
        """Where the literal `when` holds, the terms add up to `bound` or less. `opposites` are their negatives."""
        slack, excess = bound - sum(term.low for term in terms), sum(term.high for term in terms) - bound
        if len(terms) == 2 and self._is_unary(terms):
            self._pair_at_most(terms[0], terms[1], bound, when)
        elif slack < excess and (halves := self._totalizer(terms, slack + 1, 2)):
            self._pair_at_most(halves[0], halves[1], slack, when)
        elif slack >= excess and (halves := self._totalizer(opposites, excess, 2)):  # count down from the top
            self._pair_at_most(halves[0].times(-1), halves[1].times(-1), -excess, when)
        elif terms not in self._digits and opposites in self._digits:
            base, digits = self._digits[opposites]
            self.cnf.add(-when, self._reaches(digits, -bound - base))
        else:
            base, digits = self.digits(terms)
            self.cnf.add(-when, -self._reaches(digits, bound + 1 - base))

    def total(self, terms: Summands) -> Integer | None:
        """The sum in the order encoding, if that is small."""
        if (whole := self._totalizer(terms, sum(term.high - term.low for term in terms), 1)) is None:
            return None
        return whole[0].times(1, sum(term.low for term in terms))

    def digits(self, terms: Summands) -> tuple[int, list[int]]:
        """A constant, and the binary digits of what the sum has more than that."""
        if terms not in self._digits:
            self._digits[terms] = add_amounts(self.cnf, [term.binary for term in terms])
        return self._digits[terms]

    def _reaches(self, digits: list[int], bound: int) -> int:
        bound = max(bound, 0)
        return FALSE if bound.bit_length() > len(digits) else digits_at_least(self.cnf, digits, bound)

    def _is_unary(self, terms: Summands) -> bool:
        return not self.only_adders and all(term.kind != "log" for term in terms)

    def _pair_at_most(self, left: Integer, right: Integer, bound: int, when: int) -> None:
        """One clause for each value `a` of the smaller integer: if it reaches a, the other does not pass bound - a."""
        left, right = sorted([left, right], key=lambda integer: integer.size)
        unless, values, below = -when, list(right.values), right.below
        places = [bisect_right(values, bound - a) for a in left.values]
        needed = zip(left.below, places, [right.size, *places])
        self.cnf.extend([(unless, literal, below[at]) for literal, at, before in needed if at < before])

    def _totalizer(self, terms: Summands, cap: int, pieces: int) -> list[Integer] | None:
        """Add the terms, each counted from its least value, until `pieces` partial sums are left; None if too large."""
        known_cap, known = self._halves.get(terms, (0, []))
        if known_cap >= cap and len(known) == pieces:
            return known
        if not self._is_unary(terms):
            return None
        in_order = sorted(terms, key=lambda term: term.size)
        budget = MAX_TOTALIZER_CLAUSES // (1 if len(self.cnf.clauses) < CROWDED else 100) + 20 * len(terms)
        sizes = {chain: _size(in_order, cap, pieces, chain, budget) for chain in (False, True)}
        if sizes[chain := sizes[True] < sizes[False]] > budget:
            return None
        ladders = (term.times(1, -term.low).ladder for term in in_order)
        totals = _reduce(ladders, lambda a, b: add_ladders(self.cnf, a, b, cap), pieces, chain)
        self._halves[terms] = cap, [Order(self.cnf, ladder) for ladder in totals]
        return self._halves[terms][1]


def pair_clauses(bounds: int, overlap: int, may_be_binary: bool) -> int:
    """The fewest clauses of `Sums.at_most` for some bounds on a sum of two, each of which is open for `overlap` values.

    In unary, each bound has a clause for each such value. In binary, they share one adder.
    """
    unary = bounds * (overlap - 1)
    return min(unary, adder_clauses(digit_count(overlap), 1)) if may_be_binary else unary


def sum_clauses(terms: Sequence[Integer], span: int) -> int:
    """The same for one bound on a sum of more terms, whose least and largest values differ by `span`."""
    sizes = sorted(term.size for term in terms)
    totalizer = sum(size - 2 for size in sizes[:-1])
    return min(totalizer, adder_clauses(sum(map(digit_count, sizes)), span.bit_length() + 2))


def add_amounts(cnf: Cnf, numbers: Sequence[Amounts]) -> tuple[int, list[int]]:
    """The sum of numbers with positive amounts, as a constant and binary digits."""
    amounts = [each for number in numbers for each in number.amounts]
    columns: dict[int, deque[int]] = defaultdict(deque)
    for amount, literal in amounts:
        for place in range(amount.bit_length()):
            if amount >> place & 1:
                columns[place].append(literal)
    return sum(number.base for number in numbers), add_columns(cnf, columns, sum(amount for amount, _ in amounts))


def _reduce(items: Iterable[T], add: Callable[[T, T], T], pieces: int, chain: bool) -> list[T]:
    """A chain adds one item at a time to a running total, which suits unequal weights. Otherwise it is a tree."""
    queue = deque(items)
    while len(queue) > pieces:
        (queue.appendleft if chain else queue.append)(add(queue.popleft(), queue.popleft()))
    return list(queue)


def _size(terms: Sequence[Integer], cap: int, pieces: int, chain: bool, budget: int) -> int:
    """How many clauses a totalizer would have. The count stops once it is past the budget."""
    clauses = 0

    def add(left: set[int], right: set[int]) -> set[int]:
        nonlocal clauses
        clauses += 2 * len(left) * len(right)
        return {min(a + b, cap) for a in left for b in right} if clauses <= budget else {0}

    _reduce(({value - term.low for value in term.values} for term in terms), add, pieces, chain)
    return clauses
