"""A model in SMT-LIB: booleans with Z3's pseudo-boolean constraints, and linear arithmetic on integers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cp_queens.flat.natives import Natives
from cp_queens.flat.views import is_boolean
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.solvers.driver.linear import Linear
from cp_queens.solvers.driver.translation import Comments, Translation
from cp_queens.solvers.driver.writer import Side

MAX_PSEUDO_BOOLEAN = 2**30
"""Z3 adds up the weights of a pseudo-boolean constraint in 32 bits. A larger sum is written as arithmetic."""
MAX_DIGITS = 4000
"""Python refuses to print a number that is much longer."""
PREAMBLE = ("; The boolean x=3 says that x is 3.", "(set-option :produce-models true)", "(set-logic QF_LIA)")


class Script(Translation[str]):
    unit = "command"
    natives = Natives(Translation.natives)
    pseudo_boolean_limit = MAX_PSEUDO_BOOLEAN

    def element_name(self, array: str, place: Sequence[int]) -> str:
        return ".".join([array, *map(str, place)])

    def formula(self, literal: int) -> str:
        return self.names[literal] if literal > 0 else f"(not {self.names[-literal]})"

    def boolean(self, name: str | None = None) -> int:
        self.write(f"(declare-const {(name := name or self.helper_name())} Bool)")
        return self.atom(name)

    def integer(self, name: str, low: int, high: int) -> Linear:
        self.write(f"(declare-const {name} Int)")
        self.write(f"(assert (and (>= {name} {numeral(low)}) (<= {name} {numeral(high)})))")
        return Linear({self.atom(name, (low, high)): 1})

    def choice(self, name: str, values: Sequence[int]) -> list[int]:
        atoms = self.exclusive_atoms(f"{name}={value}" for value in values)
        for atom in atoms:
            self.write(f"(declare-const {self.names[atom]} Bool)")
        self.write(f"(assert {self._sum(dict.fromkeys(atoms, 1), 1, 1)})", len(atoms))
        return atoms

    def values_of_number(self, name: str, number: Linear, values: Sequence[int]) -> list[int]:
        atoms = self.exclusive_atoms(f"{name}={value}" for value in values)
        for atom, value in zip(atoms, values):
            self.write(f"(define-fun {self.names[atom]} () Bool {self._within(number, value, value)})")
        return atoms

    def write_clause(self, literals: Sequence[int]) -> None:
        self.write(f"(assert {applied('or', map(self.formula, literals), 'false')})", len(literals))

    def write_linear(self, weights: dict[int, int], low: Side, high: Side, when: Sequence[int]) -> None:
        self.write_either([-literal for literal in when], [(Linear(weights), low, high)])

    def write_either(self, literals: list[int], ranges: list[tuple[Linear, Side, Side]]) -> None:
        options = [*map(self.formula, literals), *(self._within(*each) for each in ranges)]
        self.write(f"(assert {applied('or', options, 'false')})", sum(len(each[0].weights) for each in ranges))

    def define_any(self, literals: Sequence[int]) -> int:
        if max(literals) < 0:
            return -self._named(applied("and", (self.formula(-literal) for literal in literals), "true"), len(literals))
        return self._named(applied("or", map(self.formula, literals), "false"), len(literals))

    def define_at_most(self, weights: dict[int, int], high: int) -> int:
        return self._named(self._within(Linear(weights), None, high), len(weights))

    def _named(self, formula: str, size: int) -> int:
        self.write(f"(define-fun {(name := self.helper_name())} () Bool {formula})", size)
        return self.atom(name)

    def _within(self, number: Linear, low: Side, high: Side) -> str:
        weights = number.weights
        low, high = (None if side is None else side - number.constant for side in (low, high))
        least, most = self.span(Linear(weights))
        if (low is not None and low > most) or (high is not None and high < least):
            return "false"
        low, high = None if low is None or low <= least else low, None if high is None or high >= most else high
        if low is None and high is None:
            return "true"
        return self._sum(weights, low, high)

    def _sum(self, weights: dict[int, int], low: Side, high: Side) -> str:
        if self.integers.isdisjoint(weights) and sum(map(abs, weights.values())) < self.pseudo_boolean_limit:
            return self._pseudo_boolean(weights, low, high)
        total = self.term(Linear(weights))
        return applied("and", (f"({sign} {total} {numeral(side)})" for sign, side in _sides(low, high)), "true")

    def _pseudo_boolean(self, weights: dict[int, int], low: Side, high: Side) -> str:
        """Weights must be positive, so an atom with a negative weight is negated."""
        shift = -sum(weight for weight in weights.values() if weight < 0)
        literals = " ".join(self.formula(atom if weight > 0 else -atom) for atom, weight in weights.items())
        sizes = " ".join(str(abs(weight)) for weight in weights.values())
        is_count = set(weights.values()) <= {1, -1}
        parts = []
        for sign, side in _sides(low, high):
            if is_count and sign != "=":
                parts.append(f"((_ {'at-most' if sign == '<=' else 'at-least'} {side + shift}) {literals})")
            else:
                name = {"<=": "pble", ">=": "pbge", "=": "pbeq"}[sign]
                parts.append(f"((_ {name} {side + shift} {sizes}) {literals})")
        return applied("and", parts, "true")

    def term(self, number: Linear) -> str:
        weights = number.weights
        if sorted(weights.values()) == [-1, 1] and self.integers.issuperset(weights):  # difference logic
            parts = [f"(- {' '.join(self.names[atom] for atom in sorted(weights, key=lambda atom: -weights[atom]))})"]
        else:
            parts = [self._scaled(atom, weight) for atom, weight in weights.items()]
        if number.constant:
            parts.append(numeral(number.constant))
        return applied("+", parts, "0")

    def _scaled(self, atom: int, weight: int) -> str:
        if atom not in self.integers:
            return f"(ite {self.names[atom]} {numeral(weight)} 0)"
        return self.names[atom] if weight == 1 else f"(* {numeral(weight)} {self.names[atom]})"

    @natives.form(AllDifferent)
    def all_different(self, constraint: AllDifferent) -> None:
        """Terms that each depend on one small variable are counted by value. Others are left to arithmetic."""
        terms = constraint.operands
        if all(map(self.is_unary, terms)):
            super().all_different(constraint)
        elif constraint.except_ is not None or len(terms) < 2:
            self.decompose(constraint)
        else:
            self.write(f"(assert (distinct {' '.join([self.term(self.number(term)) for term in terms])}))", len(terms))

    def write_objective(self) -> None:
        self.write(f"(define-fun cost () Int {self.term(self.cost)})")

    def remark_on_objective(self) -> str:
        return "each further search asserts a limit on the cost, which is found by bisection"

    def costs_at_most(self, limit: int) -> str:
        return self._within(self.cost, None, limit)

    def between(self, x: Variable, low: int, high: int) -> list[Any]:
        if x not in self.by_value:
            return [self._within(self.numbers[x], low, high)]
        inside = (literal for value, literal in self.by_value[x].items() if low <= value <= high)
        return [applied("or", map(self.formula, inside), "false")]

    def unlike(self, shown: Sequence[Variable], row: Sequence[int]) -> str:
        same = (
            self.formula(self.by_value[x][row[x.index]])
            if x in self.by_value
            else self.between(x, *[row[x.index]] * 2)[0]
            for x in shown
        )
        return f"(not {applied('and', same, 'true')})"

    def _answers(self, variables: Iterable[Variable]) -> tuple[list[str], list[str]]:
        """The name of each variable, after the definitions of those that are held only by value."""
        own = {self.names[atom] for atom in self.integers}
        names = {x: self.name(x) for x in variables}
        missing = [x for x, name in names.items() if not (is_boolean(x) or name in own)]
        return [f"(define-fun {names[x]} () Int {self.term(self.held(x))})" for x in missing], list(names.values())

    def problem(self) -> object:
        definitions, names = self._answers(self.flat.domains)
        return "\n".join([*(command for commands in self.parts.values() for command in commands), *definitions]), names

    def file(self, comments: Comments, remarks: Sequence[str], shown: Sequence[Variable]) -> Iterator[str]:
        yield from (f"; {remark}" for remark in remarks)
        yield from PREAMBLE
        for subject, commands in self.parts.items():
            yield ""
            yield from (f"; {comment}" for comment in comments(subject))
            yield from commands
        definitions, names = self._answers(shown)
        if self.flat.cost is not None:
            yield "(maximize (- cost))" if self.model.maximizing else "(minimize cost)"
        yield from ["", *definitions, "(check-sat)"]
        if self.flat.cost is not None:
            yield "(get-objectives)"
        if names:
            yield f"(get-value ({' '.join(names)}))"


class StandardScript(Script):
    """For a file that other SMT solvers can read too. Only Z3 has the pseudo-boolean constraints."""

    pseudo_boolean_limit = 0


def _sides(low: Side, high: Side) -> list[tuple[str, int]]:
    sides = [("=", low)] if low == high else [(">=", low), ("<=", high)]
    return [(sign, side) for sign, side in sides if side is not None]


def applied(operator: str, arguments: Iterable[str], neutral: str) -> str:
    given = list(arguments) or [neutral]
    return given[0] if len(given) == 1 else f"({operator} {' '.join(given)})"


def numeral(number: int) -> str:
    if number.bit_length() > 3 * MAX_DIGITS:
        raise LimitError(f"one of its numbers is past the limit of {3 * MAX_DIGITS:,} binary digits")
    return str(number) if number >= 0 else f"(- {-number})"
