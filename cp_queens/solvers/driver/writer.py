"""Atoms, clauses and linear constraints. Each paradigm says how it writes them."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import Any, Generic, TypeVar

from cp_queens.flat.outline import Outline, Piece
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Interval
from cp_queens.solvers.driver.linear import FALSE, TRUE, Linear, how_many, weighted

MAX_SIZE = 5_000_000
"""How many times atoms may occur in a translation."""

Statement = TypeVar("Statement")
Side = int | None
"""One end of a linear constraint, or None where it is open."""


class Writer(Generic[Statement]):
    def __init__(self, check: Callable[[], object]) -> None:
        self.check = check
        self.names, self.spans = ["", "true"], [(0, 0), (1, 1)]
        """The name and the bounds of each atom."""
        self.integers: set[int] = set()
        """The atoms that are not booleans."""
        self.statements: list[Statement] = []
        """Where `write` puts a statement."""
        self._choices: dict[int, range] = {}
        """For an atom that stands for one value of a term, the atoms of all its values."""
        self._gates: dict[Any, int] = {}
        self._size = self._helpers = 0

    # What each paradigm defines

    def boolean(self, name: str | None = None) -> int:
        """A new boolean that may take either value."""
        raise NotImplementedError

    def integer(self, name: str, low: int, high: int) -> Linear:
        """A new integer that may take any value in this range."""
        raise NotImplementedError

    def choice(self, name: str, values: Sequence[int]) -> list[int]:
        """A new boolean for each value, of which exactly one is true."""
        raise NotImplementedError

    def write_linear(self, weights: dict[int, int], low: Side, high: Side, when: Sequence[int]) -> None:
        """`low <= sum <= high`, if all of `when` are true. The bounds of the atoms decide neither side."""
        raise NotImplementedError

    def write_clause(self, literals: Sequence[int]) -> None:
        raise NotImplementedError

    def define_any(self, literals: Sequence[int]) -> int:
        """A literal that is true exactly when one of these is."""
        raise NotImplementedError

    def define_at_most(self, weights: dict[int, int], high: int) -> int:
        """A literal that is true exactly when `sum <= high`."""
        flag = self.boolean()
        self.post(Linear(weights), None, high, [flag])
        self.post(Linear(weights), high + 1, None, [-flag])
        return flag

    # Atoms

    def write(self, statement: Statement, size: int = 1) -> None:
        self.reserve(size)
        self._size += size
        self.statements.append(statement)

    def reserve(self, size: int) -> None:
        """Refuse to go on if statements of this size would pass the limit."""
        self.check()
        if self._size + size > MAX_SIZE:
            raise LimitError(f"its translation would pass the limit of {MAX_SIZE:,} terms")

    def reserve_decompositions(self, outline: Outline) -> None:
        for size in accumulate(times * self.least_size(piece) for piece, times in outline.pieces()):
            self.reserve(size)

    def least_size(self, piece: Piece) -> int:
        """A gate mentions its two inputs, and a comparison at least one atom."""
        return 2 * piece.gates + piece.comparisons

    def helper_name(self) -> str:
        self._helpers += 1
        return f"aux{self._helpers}"

    def atom(self, name: str, span: Interval | None = None) -> int:
        """The number of a new atom: an integer if it has a span, and otherwise a boolean."""
        self.names.append(name)
        self.spans.append(span or (0, 1))
        if span:
            self.integers.add(len(self.names) - 1)
        return len(self.names) - 1

    def exclusive_atoms(self, names: Iterable[str]) -> list[int]:
        """New booleans, of which the caller makes exactly one true. `span` relies on that."""
        atoms = [self.atom(name) for name in names]
        self._choices.update(dict.fromkeys(atoms, range(atoms[0], atoms[-1] + 1)))
        return atoms

    def bits(self, low: int, high: int, boolean: Callable[[int], int] | None = None) -> Linear:
        """A new number in binary. `boolean` makes the digit of a given weight."""
        powers = [2**place for place in range((high - low).bit_length())]
        number = weighted((power, boolean(power) if boolean else self.boolean()) for power in powers) + low
        self.post(number, None, high)
        return number

    def span(self, number: Linear) -> Interval:
        low = high = number.constant
        choices: dict[range, list[int]] = {}
        for atom, weight in number.weights.items():
            if atom in self._choices:
                choices.setdefault(self._choices[atom], []).append(weight)
            else:
                least, most = self.spans[atom][:: 1 if weight > 0 else -1]
                low, high = low + weight * least, high + weight * most
        for atoms, weights in choices.items():
            if len(weights) < len(atoms):
                weights.append(0)
            low, high = low + min(weights), high + max(weights)
        return low, high

    # Constraints. These leave out what is known already, and hand the rest to the paradigm.

    def clause(self, literals: Iterable[int]) -> None:
        if (open_literals := _undecided(literals)) is not None:
            self.write_clause(open_literals)

    def post(self, number: Linear, low: Side, high: Side, when: Sequence[int] = ()) -> None:
        """`low <= number <= high`, if all the literals in `when` are true."""
        if (unless := _undecided(-literal for literal in when)) is None:
            return
        weights, low, high = _reduced(number, low, high)
        least, most = self.span(Linear(weights))
        if max(least, least if low is None else low) > min(most, most if high is None else high):
            return self.clause(unless)
        low, high = None if low is None or low <= least else low, None if high is None or high >= most else high
        if low is not None or high is not None:
            self.write_linear(weights, low, high, [-literal for literal in unless])

    def equate(self, a: Linear, b: Linear, when: Sequence[int] = ()) -> None:
        self.post(a - b, 0, 0, when)

    def at_most_one(self, literals: Iterable[int], exactly: bool = False) -> None:
        self.post(how_many(literals), 1 if exactly else None, 1)

    def any_of(self, literals: Iterable[int]) -> int:
        if (open_literals := _undecided(literals)) is None:
            return TRUE
        if len(open_literals) < 2:
            return open_literals[0] if open_literals else FALSE
        if (key := frozenset(open_literals)) not in self._gates:
            self._gates[key] = self.define_any(open_literals)
        return self._gates[key]

    def all_of(self, literals: Iterable[int]) -> int:
        return -self.any_of(-literal for literal in literals)

    def at_most(self, number: Linear, limit: int) -> int:
        """A literal that is true exactly when `number <= limit`."""
        weights, _, high = _reduced(number, None, limit)
        least, most = self.span(Linear(weights))
        assert high is not None
        if not least <= high < most:
            return TRUE if most <= high else FALSE
        if weights[min(weights)] < 0:  # a constraint and its opposite share one atom
            return -self.at_most(Linear(weights) * -1, -high - 1)
        if len(weights) == 1 and self.integers.isdisjoint(weights):
            return -min(weights)
        if (key := (frozenset(weights.items()), high)) not in self._gates:
            self._gates[key] = self.define_at_most(weights, high)
        return self._gates[key]


def _undecided(literals: Iterable[int]) -> list[int] | None:
    """The literals of a clause that may be true, each once; or None if the clause always holds."""
    distinct = dict.fromkeys(literals)
    distinct.pop(FALSE, None)
    return None if TRUE in distinct or any(-literal in distinct for literal in distinct) else list(distinct)


def _reduced(number: Linear, low: Side, high: Side) -> tuple[dict[int, int], Side, Side]:
    """The same constraint without a constant, and with the smallest whole weights."""
    divisor = math.gcd(*number.weights.values()) or 1
    weights = number.weights if divisor == 1 else {atom: w // divisor for atom, w in number.weights.items()}
    low = None if low is None else -((number.constant - low) // divisor)
    return weights, low, None if high is None else (high - number.constant) // divisor
