"""A CNF formula under construction, and logic gates.

Every gate's output is fixed by its inputs, so any of them can be negated, and none multiplies solutions.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, product
from typing import Literal

from cp_queens.solvers.limits import ClauseLimitError

TRUE = 2**40
"""Stands for a literal that is known to hold. It never reaches a clause, so it costs no variable."""
FALSE = -TRUE

MAX_CLAUSES = 5_000_000
PAIRWISE_UP_TO = 50
GATE_CLAUSES = 3
"""For the `any` or the `all` of two literals."""

AmoName = Literal["auto", "pairwise", "sequential", "ladder", "bitwise", "totalizer"]
AmoFunction = Callable[[list[int], Callable[[], int]], Iterable[Iterable[int]]]
"""Given the literals and a function that makes a new variable, it returns the clauses."""


def too_many_clauses() -> ClauseLimitError:
    return ClauseLimitError(f"its encoding would pass the limit of {MAX_CLAUSES:,} clauses")


def _without_false(clause: Sequence[int]) -> tuple[int, ...]:
    return tuple([literal for literal in clause if literal != FALSE])


class Cnf:
    def __init__(self, amo: AmoName | AmoFunction, check: Callable[[], None]) -> None:
        self.amo, self.check = amo, check
        self.variables = 0
        self.clauses: list[tuple[int, ...]] = []
        """Tuples, because the garbage collector would visit millions of lists again and again."""

    def new(self) -> int:
        self.variables += 1
        return self.variables

    def reserve(self, clauses: int) -> None:
        """Refuse to go on if this many more clauses would pass the limit."""
        self.check()
        if len(self.clauses) + clauses > MAX_CLAUSES:
            raise too_many_clauses()

    def add(self, *literals: int) -> None:
        if TRUE not in literals:
            self.clauses.append(_without_false(literals) if FALSE in literals else literals)
            if len(self.clauses) % 1024 == 0:
                self.reserve(0)

    def extend(self, clauses: Sequence[Sequence[int]]) -> None:
        self.reserve(len(clauses))
        self.clauses += [_without_false(each) if FALSE in each else tuple(each) for each in clauses if TRUE not in each]

    def any(self, literals: Iterable[int], output: int | None = None) -> int:
        """A literal that holds when one of these does. Pass TRUE or FALSE as `output` to require that."""
        inputs = [literal for literal in dict.fromkeys(literals) if literal != FALSE]
        if output is None:
            if TRUE in inputs or len(inputs) <= 1:
                return TRUE if TRUE in inputs else inputs[0] if inputs else FALSE
            output = self.new()
        self.add(-output, *inputs)
        for literal in inputs:
            self.add(-literal, output)
        return output

    def all(self, literals: Iterable[int], output: int | None = None) -> int:
        return -self.any((-literal for literal in literals), None if output is None else -output)

    def parity(self, *literals: int) -> int:
        """A literal that holds when an odd number of these (two or three) do."""
        output = self.new()
        for signs in product((1, -1), repeat=len(literals)):
            odd = signs.count(1) % 2
            self.add(*(-sign * literal for sign, literal in zip(signs, literals)), output if odd else -output)
        return output

    def majority(self, *literals: int) -> int:
        """A literal that holds when two of these three do."""
        output = self.new()
        for a, b in combinations(literals, 2):
            self.add(-a, -b, output)
            self.add(a, b, -output)
        return output

    def is_pairwise(self, size: int) -> bool:
        return size <= 2 or self.amo == "pairwise" or (self.amo == "auto" and size <= PAIRWISE_UP_TO)

    def amo_size(self, size: int) -> int:
        """Roughly how many clauses `at_most_one` adds for a group of this size."""
        if self.is_pairwise(size) or self.amo == "totalizer":
            return size * (size - 1) // 2
        if self.amo == "bitwise":
            return size * (size - 1).bit_length()
        return size * (4 if self.amo == "ladder" else 3)

    def at_most_one_of_any(self, group: Sequence[int]) -> None:
        """Cardinality encodings assume distinct variables, which repeated terms need not give."""
        if len(set(map(abs, group))) == len(group):
            self.at_most_one(group)
        else:
            for a, b in combinations(group, 2):
                self.add(-a, -b)

    def at_most_one(self, group: Sequence[int]) -> None:
        literals = [literal for literal in group if literal != FALSE]
        self.reserve(self.amo_size(len(literals)))
        if TRUE in literals:
            literals.remove(TRUE)
            self.any(literals, FALSE)
        elif self.is_pairwise(len(literals)):
            self.clauses += combinations([-literal for literal in literals], 2)
        elif callable(self.amo):
            for clause in self.amo(literals, self.new):
                self.add(*map(int, clause))
        else:
            from pysat.card import CardEnc, EncType

            name = {"auto": "seqcounter", "sequential": "seqcounter"}.get(self.amo, self.amo)
            encoded = CardEnc.atmost(literals, 1, top_id=self.variables, encoding=getattr(EncType, name))
            self.variables = max(self.variables, encoded.nv)  # nv is 0 when no helper was needed
            self.clauses += map(tuple, encoded.clauses)
