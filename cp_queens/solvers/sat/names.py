"""What literals say, in the model's own terms."""

from collections.abc import Mapping

from cp_queens.modelling.expressions import BoolVariable, Comparison, Expression, Variable, shown
from cp_queens.modelling.notation import shorten
from cp_queens.solvers.sat.cnf import TRUE
from cp_queens.solvers.sat.integers import Integer


class Names:
    def __init__(self, variables: Mapping[Variable, Integer], constraints: Mapping[Expression, int]) -> None:
        self.stretches: dict[int, tuple[Variable, int, int]] = {}
        """Each literal that says that a variable is from a low value to a high one."""
        self._digits: dict[int, tuple[Variable, int]] = {}
        self._comparisons = {literal: each for each, literal in constraints.items() if isinstance(each, Comparison)}
        self._integers = variables
        for x, integer in variables.items():
            known = dict(integer.stretches)
            if integer.kind == "direct":
                known |= {(value, value): literal for value, literal in integer.by_value.items()}
            elif integer.kind == "order":
                known |= {(value, integer.high): literal for value, literal in integer.ladder}
            else:
                self._digits |= {literal: (x, amount) for amount, literal in integer.binary.amounts}
            self.stretches |= {lit: (x, *ends) for ends, lit in known.items() if 0 < lit < TRUE}
            if isinstance(x, BoolVariable) and integer.size == 2:
                self.stretches[-integer.ladder[1][1]] = x, 0, 0

    def plain(self, literal: int) -> str:
        """Such as `q[2]=3`, `q[2]≠3`, `x≥4` or `x<4`."""
        if (stretch := self.stretches.get(abs(literal))) is None or isinstance(stretch[0], BoolVariable):
            return self.logical(literal)
        return self._stretch(*stretch, literal > 0)

    def logical(self, literal: int) -> str:
        """Such as `(q[2]=3)` or `¬(q[2]=3)`. A helper with no simple meaning goes by its number."""
        sign, variable = ("¬" if literal < 0 else ""), abs(literal)
        if variable in self._digits:
            return "{}({} has +{})".format(sign, *self._digits[variable])
        if (stretch := self.stretches.get(variable)) is not None:
            x = stretch[0]
            return sign + (x.name if isinstance(x, BoolVariable) else f"({self._stretch(*stretch, True)})")
        for each, prefix in ((literal, ""), (-literal, "¬")):
            if each in self._comparisons:
                return f"{prefix}({shorten(str(self._comparisons[each]))})"
        return f"{sign}aux{variable}"

    def _stretch(self, x: Variable, low: int, high: int, truth: bool) -> str:
        first, last, integer = shown(low, x.labels), shown(high, x.labels), self._integers[x]
        if low == high and (integer.kind != "order" or high < integer.high):
            return f"{x}{'=' if truth else '≠'}{first}"
        if high == integer.high:
            return f"{x}{'≥' if truth else '<'}{first}"
        return f"{x} {'in' if truth else 'not in'} {first}..{last}"
