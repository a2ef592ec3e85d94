"""Atoms and rules.

`val(x,3)` says that x is 3, `ge(x,3)` that x is 3 or more, and `holds(b)` that the boolean b is true. A number with a
wide range is in binary: `bit(x,4)` adds 4 to its least value.
"""

from collections.abc import Iterable, Sequence

from cp_queens.flat.outline import Piece
from cp_queens.modelling.errors import LimitError
from cp_queens.solvers.driver.linear import TRUE, Linear
from cp_queens.solvers.driver.translation import Translation
from cp_queens.solvers.driver.writer import Side

MAX_NUMBER = 2**30
"""clingo's integers wrap at 32 bits without a warning. The sum of two numbers below this limit is safe."""
MAX_ORDER = 10_000
"""An integer with more values than this is written in binary."""


class Rules(Translation[str]):
    unit = "rule"

    def least_size(self, piece: Piece) -> int:
        """A comparison of numbers that are not in binary is grounded for each value."""
        return super().least_size(
            piece._replace(comparisons=piece.comparisons * (piece.overlap if piece.longest < MAX_ORDER else 1))
        )

    def rule(self, head: str, body: Iterable[str] = (), size: int = 1) -> None:
        """`size` is about how many ground rules it gives."""
        conditions = ", ".join(body)
        self.write(f"{head} :- {conditions or '#true'}.".lstrip() if conditions or not head else f"{head}.", size)

    def body(self, literals: Iterable[int]) -> list[str]:
        return [
            ("not " if each < 0 else "") + ("#true" if abs(each) == TRUE else self.names[abs(each)])
            for each in literals
        ]

    def boolean(self, name: str | None = None) -> int:
        return self._free(f"holds({name})" if name else self.helper_name())

    def _free(self, name: str) -> int:
        self.rule(f"{{ {name} }}")
        return self.atom(name)

    def integer(self, name: str, low: int, high: int) -> Linear:
        require_safe([low, high, high - low])
        if high - low >= MAX_ORDER:
            return self.bits(low, high, lambda power: self._free(f"bit({name},{power})"))
        self.rule(f"{{ ge({name},{low + 1}..{high}) }}", size=high - low)
        self.rule(f"ge({name},{low})")
        self.rule("", [f"V = {low + 1}..{high - 1}", f"ge({name},V+1)", f"not ge({name},V)"], high - low)
        return Linear({self.atom(name, (low, high)): 1})

    def choice(self, name: str, values: Sequence[int]) -> list[int]:
        self.rule(f"{{ val({name},V) : V = {pool(values)} }} = 1", size=len(values))
        return self.exclusive_atoms(f"val({name},{value})" for value in values)

    def values_of_number(self, name: str, number: Linear, values: Sequence[int]) -> list[int]:
        if (atom := self.ordered(number)) is None:
            return super().values_of_number(name, number, values)
        x, shift = self.names[atom], -number.constant
        body = [f"V = {pool(values)}", f"ge({x},{plus('V', shift)})", f"not ge({x},{plus('V', shift + 1)})"]
        self.rule(f"val({name},V)", body, len(values))
        return self.exclusive_atoms(f"val({name},{value})" for value in values)

    def number_of_values(self, name: str, literals: dict[int, int]) -> Linear:
        low, high = min(literals), max(literals)
        if not 0 < high - low < 4 * len(literals):
            return super().number_of_values(name, literals)
        self.rule(f"ge({name},{low})")
        self.rule(f"ge({name},V)", [f"V = {low + 1}..{high}", f"val({name},V)"], high - low)
        self.rule(f"ge({name},V)", [f"V = {low + 1}..{high - 1}", f"ge({name},V+1)"], high - low)
        return Linear({self.atom(name, (low, high)): 1})

    def ordered(self, number: Linear) -> int | None:
        """The integer atom, if the number is one such atom plus a constant."""
        is_one = list(number.weights.values()) == [1] and min(number.weights) in self.integers
        return min(number.weights) if is_one else None

    def write_clause(self, literals: Sequence[int]) -> None:
        self.rule("", self.body(-literal for literal in literals), len(literals))

    def define_any(self, literals: Sequence[int]) -> int:
        if max(literals) < 0:  # a conjunction is one rule
            self.rule(name := self.helper_name(), self.body(-literal for literal in literals), len(literals))
            return -self.atom(name)
        name = self.helper_name()
        for condition in self.body(literals):
            self.rule(name, [condition])
        return self.atom(name)

    def write_linear(self, weights: dict[int, int], low: Side, high: Side, when: Sequence[int]) -> None:
        for sign, side in ((-1, low), (1, high)):
            if side is not None:
                body, size = self._exceeds({atom: sign * weight for atom, weight in weights.items()}, sign * side)
                self.rule("", [*self.body(when), *body], size)

    def define_at_most(self, weights: dict[int, int], high: int) -> int:
        if len(weights) == 1:
            return -self.atom(f"ge({self.names[min(weights)]},{high + 1})")
        if self._is_difference(weights):
            return super().define_at_most(weights, high)
        self.rule(name := self.helper_name(), *self._exceeds(weights, high))
        return -self.atom(name)

    def _is_difference(self, weights: dict[int, int]) -> bool:
        return self.integers.issuperset(weights) and sorted(weights.values()) == [-1, 1]

    def _exceeds(self, weights: dict[int, int], high: int) -> tuple[list[str], int]:
        """A body that holds exactly when `sum > high`, with its size when it is grounded."""
        if self._is_difference(weights):  # a - b > high, if for some V: a >= V and b < V - high
            b, a = sorted(weights, key=weights.__getitem__)
            first = max(self.spans[a][0], self.spans[b][0] + high + 1)
            last = max(first, min(self.spans[a][1], self.spans[b][1] + high + 1))
            below = f"not ge({self.names[b]},{plus('V', -high)})"
            return [f"V = {first}..{last}", f"ge({self.names[a]},V)", below], last - first + 1
        if len(weights) == 1:
            return self.body([-self.at_most(Linear(weights), high)]), 1
        if self.integers.isdisjoint(weights) and (signs := set(weights.values())) in ({1}, {-1}):
            atoms = "; ".join(self.names[atom] for atom in weights)
            return [f"{{ {atoms} }} {f'> {high}' if signs == {1} else f'< {-high}'}"], len(weights)
        sign = -1 if max(weights.values()) < 0 else 1
        elements, base, size = self.elements({atom: sign * weight for atom, weight in weights.items()})
        return [f"#sum {{ {elements} }} {'>' if sign > 0 else '<'} {sign * high - base}"], size

    def elements(self, weights: dict[int, int]) -> tuple[str, int, int]:
        """The elements of a `#sum`, what must be added to it to give the sum of the atoms, and its ground size."""
        elements, base, size, total = [], 0, 0, 0
        for place, (atom, weight) in enumerate(weights.items()):
            (low, high), name = self.spans[atom], self.names[atom]
            if atom in self.integers:
                elements.append(f"{weight},{place},V : V = {low + 1}..{high}, ge({name},V)")
            else:
                elements.append(f"{weight},{place} : {name}")
            base, size, total = base + weight * low, size + high - low, total + abs(weight) * (high - low)
        require_safe([total])
        return "; ".join(elements), base, size


def plus(variable: str, amount: int) -> str:
    require_safe([amount])
    return f"{variable}{amount:+}" if amount else variable


def pool(values: Sequence[int]) -> str:
    """Values in rising order, as `1..4` or `(1;3;4)`."""
    require_safe([values[0], values[-1]])
    return f"{values[0]}..{values[-1]}" if values[-1] - values[0] < len(values) else f"({';'.join(map(str, values))})"


def require_safe(numbers: Iterable[int]) -> None:
    if any(abs(number) >= MAX_NUMBER for number in numbers):
        raise LimitError("its numbers could overflow clingo's 32 bits: a value or a sum can reach the limit of 2**30")
