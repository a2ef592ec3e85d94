"""An integer as literals. For x in 0..3, the three encodings are:

    x       direct              order               log
            x=0 x=1 x=2 x=3     x>=1 x>=2 x>=3      +2 +1
    0        1   0   0   0       0    0    0         0  0
    1        0   1   0   0       1    0    0         0  1
    2        0   0   1   0       1    1    0         1  0
    3        0   0   0   1       1    1    1         1  1

Each can also give the literals of the other two. It then defines them by gates, once; that is called channelling.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from math import gcd
from typing import Literal, NamedTuple

from cp_queens.solvers.sat.circuits import Ladder, at_least
from cp_queens.solvers.sat.cnf import FALSE, PAIRWISE_UP_TO, TRUE, Cnf

Kind = Literal["direct", "order", "log"]
EncodingName = Literal["auto", "direct", "order", "log"]
Clause = list[int]


def may_be_log(encoding: EncodingName, size: int) -> bool:
    """Whether a variable with so many values can get the log encoding."""
    return encoding == "log" or (encoding == "auto" and size > PAIRWISE_UP_TO)


def digit_count(size: int) -> int:
    """How many binary digits tell so many values apart."""
    return (size - 1).bit_length()


class Amounts(NamedTuple):
    """A number as `base`, plus each amount whose literal holds."""

    base: int
    amounts: list[tuple[int, int]]


class Integer:
    """An encoding defines `outside` and `own`. The rest follows, though an encoding may have a shorter way."""

    kind: Kind

    def __init__(self, cnf: Cnf, values: Sequence[int]) -> None:
        self.cnf, self.values, self.low, self.high = cnf, values, values[0], values[-1]
        self.size = (self.high - self.low) // values.step + 1 if isinstance(values, range) else len(values)
        self.stretches: dict[tuple[int, int], int] = {}
        """For a least and a greatest value, the literal that says that the integer lies between them."""
        self._views: dict[tuple[int, int], Integer] = {}

    def outside(self, low: int, high: int) -> list[Clause]:
        """Clauses that all hold exactly when the value is not from `low` to `high`. One value gives one clause."""
        raise NotImplementedError

    def own(self) -> Amounts:
        """The value, in the encoding's own literals."""
        raise NotImplementedError

    def restrict(self) -> None:
        """Add the clauses by which new literals stand for exactly one of the values."""
        raise NotImplementedError

    def within(self, low: int, high: int) -> int:
        """The literal `low <= value <= high`."""
        low, high = max(low, self.low), min(high, self.high)
        if (low, high) not in self.stretches:
            self.stretches[low, high] = -self.cnf.all(map(self.cnf.any, self.outside(low, high)))
        return self.stretches[low, high]

    @cached_property
    def by_value(self) -> dict[int, int]:
        """The literal of each value."""
        return {value: self.within(value, value) for value in self.values}

    @cached_property
    def ladder(self) -> Ladder:
        """The literal of each lower bound."""
        values, above = sorted(self.by_value.items()), FALSE
        rungs = [(value, above := self.cnf.any([above, literal])) for value, literal in reversed(values[1:])]
        ladder = [(self.low, TRUE), *reversed(rungs)]
        for (_, literal), (_, higher) in zip(values, ladder[1:]):
            self.cnf.add(-literal, -higher)  # this is implied, and lets a bound rule values out
        self.stretches |= {(value, self.high): reached for value, reached in ladder}
        return ladder

    @cached_property
    def below(self) -> list[int]:
        """For each value in order, the literal that says that the integer is less than it."""
        return [-reached for _, reached in self.ladder]

    @cached_property
    def binary(self) -> Amounts:
        """The value as few positive amounts, for adders."""
        return self._digits_of_values()

    def _digits_of_values(self) -> Amounts:
        values, places = self.by_value.items(), range((self.high - self.low).bit_length())
        digits = [self.cnf.any(literal for v, literal in values if v - self.low >> place & 1) for place in places]
        return Amounts(self.low, [(1 << place, digit) for place, digit in enumerate(digits) if digit != FALSE])

    def times(self, weight: int, offset: int = 0) -> "Integer":
        """`weight * value + offset`, for a weight that is not 0."""
        if (weight, offset) == (1, 0):
            return self
        if (weight, offset) not in self._views:
            self._views[weight, offset] = View(self, weight, offset)
        return self._views[weight, offset]


class Direct(Integer):
    """One literal for each value. Exactly one of them holds."""

    kind = "direct"

    def __init__(self, cnf: Cnf, by_value: dict[int, int]) -> None:
        super().__init__(cnf, sorted(by_value))
        self.by_value = by_value

    def outside(self, low: int, high: int) -> list[Clause]:
        start, stop = bisect_left(self.values, low), bisect_right(self.values, high)
        if stop - start > 1 and stop - start > self.size // 2:
            return [[self.by_value[value] for value in (*self.values[:start], *self.values[stop:])]]
        return [[-self.by_value[value]] for value in self.values[start:stop]]

    def own(self) -> Amounts:
        return Amounts(0, list(self.by_value.items()))

    def restrict(self) -> None:
        self.cnf.add(*self.by_value.values())
        self.cnf.at_most_one(list(self.by_value.values()))


class Order(Integer):
    """One literal for each lower bound. Each implies the one before it."""

    kind = "order"

    def __init__(self, cnf: Cnf, ladder: Ladder) -> None:
        super().__init__(cnf, [value for value, _ in ladder])
        self.ladder = ladder

    def outside(self, low: int, high: int) -> list[Clause]:
        if bisect_left(self.values, low) >= bisect_right(self.values, high):
            return []
        return [[-at_least(self.ladder, low), at_least(self.ladder, high + 1)]]

    def own(self) -> Amounts:
        return Amounts(self.low, [(value - below, literal) for (below, _), (value, literal) in pairwise(self.ladder)])

    def restrict(self) -> None:
        self.cnf.extend([(reached, below) for (_, reached), below in zip(self.ladder[1:], self.below[2:])])


class Log(Integer):
    """The value is `base + step * rank`, with one literal for each binary digit of the rank, lowest first."""

    kind = "log"

    def __init__(self, cnf: Cnf, values: Sequence[int], digits: list[int], base: int, step: int = 1) -> None:
        super().__init__(cnf, values)
        self.digits, self.base, self.step = digits, base, step
        self.binary = Amounts(base, [(step << place, digit) for place, digit in enumerate(digits)])

    def outside(self, low: int, high: int) -> list[Clause]:
        """Each clause forbids a block of ranks that have the same high digits."""
        first = max(-((self.base - low) // self.step), 0)
        last = min((high - self.base) // self.step, 2 ** len(self.digits) - 1)
        clauses = []
        while first <= last:
            free = min((last - first + 1).bit_length(), (first & -first).bit_length() or len(self.digits) + 1) - 1
            clauses.append([-d if first >> place & 1 else d for place, d in enumerate(self.digits) if place >= free])
            first += 1 << free
        return clauses

    def own(self) -> Amounts:
        return self.binary

    def restrict(self) -> None:
        beyond = self.base + (self.step << len(self.digits))
        taken = self.values[-1:] if isinstance(self.values, range) else self.values
        for below, above in pairwise([*taken, beyond]):
            self.cnf.extend(self.outside(below + 1, above - 1))


class View(Integer):
    """`weight * source + offset`. It uses the literals of its source, and has none of its own."""

    def __init__(self, source: Integer, weight: int, offset: int) -> None:
        values = source.values if weight > 0 else source.values[::-1]
        if isinstance(values, range):
            values = range(weight * values.start + offset, weight * values.stop + offset, weight * values.step)
        else:
            values = [weight * value + offset for value in values]
        super().__init__(source.cnf, values)
        self.source, self.weight, self.offset, self.kind = source, weight, offset, source.kind

    def _stretch(self, low: int, high: int) -> tuple[int, int]:
        """The source's values that give those from `low` to `high`."""
        first, last = (low, high) if self.weight > 0 else (high, low)
        return -((self.offset - first) // self.weight), (last - self.offset) // self.weight

    def outside(self, low: int, high: int) -> list[Clause]:
        return self.source.outside(*self._stretch(low, high))

    def within(self, low: int, high: int) -> int:
        return self.source.within(*self._stretch(low, high))

    @cached_property
    def by_value(self) -> dict[int, int]:
        return {self.weight * value + self.offset: literal for value, literal in self.source.by_value.items()}

    @cached_property
    def ladder(self) -> Ladder:
        if self.weight > 0:
            return [(value, reached) for value, (_, reached) in zip(self.values, self.source.ladder)]
        return list(zip(self.values, [TRUE, *self.source.below[:0:-1]]))

    @cached_property
    def binary(self) -> Amounts:
        if self.kind != "log":
            return self._digits_of_values()
        base, amounts = self.source.binary
        return positive(self.weight * base + self.offset, [(self.weight * a, literal) for a, literal in amounts])


def positive(base: int, amounts: list[tuple[int, int]]) -> Amounts:
    """The same number with positive amounts only: -3 if p is the same as -3, and +3 if not p."""
    base += sum(amount for amount, _ in amounts if amount < 0)
    return Amounts(base, [(abs(amount), literal if amount > 0 else -literal) for amount, literal in amounts if amount])


def truth_value(cnf: Cnf, literal: int) -> Integer:
    """1 where the literal holds, and 0 elsewhere."""
    return Order(cnf, [(int(literal == TRUE), TRUE)] if abs(literal) == TRUE else [(0, TRUE), (1, literal)])


def _new_log(cnf: Cnf, domain: Sequence[int]) -> Integer:
    step = domain.step if isinstance(domain, range) else gcd(*(value - domain[0] for value in domain)) or 1
    places = ((domain[-1] - domain[0]) // step).bit_length()
    return Log(cnf, domain, [cnf.new() for _ in range(places)], domain[0], step)


NEW: dict[Kind, Callable[[Cnf, Sequence[int]], Integer]] = {
    "direct": lambda cnf, domain: Direct(cnf, {value: cnf.new() for value in domain}),
    "order": lambda cnf, domain: Order(cnf, [(domain[0], TRUE), *((value, cnf.new()) for value in domain[1:])]),
    "log": _new_log,
}
"""For each encoding, what gives a domain new literals. `restrict` must follow."""
