"""A model as a logic program."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cp_queens.flat.natives import Natives
from cp_queens.flat.views import View, as_view, is_boolean
from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.functions import Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.linear import linear
from cp_queens.solvers.asp.rules import MAX_ORDER, Rules, plus, pool, require_safe
from cp_queens.solvers.driver.linear import Linear
from cp_queens.solvers.driver.logic import MAX_PAIRS
from cp_queens.solvers.driver.translation import Arcs, Comments

LEGEND = (
    "val(x,3) says that x is 3, and holds(b) that b is true. bit(x,4) adds 4 to the least value of x.",
    "To list each solution once, run: clingo --eq=0 --project FILE 0",
    "Without --eq=0, clingo 5.8 can lose solutions.",
)


class LogicProgram(Rules):
    cost_offset = 0
    """The cost is what `#minimize` adds up, plus this."""
    natives = Natives(Rules.natives)

    def _shifted(self, term: Expression) -> tuple[Variable, int] | None:
        """x and k, if the term is x + k and x can have `val` atoms."""
        match as_view(term):
            case View(Variable() as x, 1, offset) if self.is_unary(x) and not is_boolean(x):
                return x, offset
        return None

    @natives.form(AllDifferent)
    def all_different(self, constraint: AllDifferent) -> None:
        """One rule covers all the values, if each term is a variable plus a constant."""
        terms = [shifted for term in constraint.operands if (shifted := self._shifted(term))]
        if len(terms) < len(constraint.operands) or len(set(terms)) < max(len(terms), 2):
            return super().all_different(constraint)
        values = {value + shift for x, shift in terms for value in self.values(x)}
        takers = "; ".join(f"val({self.name(x)},{plus('V', -shift)})" for x, shift in terms)
        wrong = "!= 1" if len(values) == len(terms) and constraint.except_ is None else "> 1"
        if limited := sorted(values - {constraint.except_}):
            self.rule("", [f"V = {pool(limited)}", f"{{ {takers} }} {wrong}"], len(limited) * len(terms))

    def values_of_term(self, node: Expression) -> dict[int, int]:
        """A sum of two variables gets its value from theirs, by one rule."""
        weights, constant = linear(node)
        scope = self.small_scope(node) or ()
        if len(scope) != 2 or set(scope) != set(weights) or any(map(is_boolean, scope)):
            return super().values_of_term(node)
        x, y = scope
        if (size := len(self.values(x)) * len(self.values(y))) > MAX_PAIRS:
            return super().values_of_term(node)
        require_safe([self.flat.bounds.magnitude[node]])
        name, total = (
            self.helper_name(),
            plus(f"{weights[x]}*A{weights[y]:+}*B".replace("-1*", "-").replace("+1*", "+"), constant),
        )
        self.rule(f"val({name},{total.removeprefix('1*')})", [f"val({self.name(x)},A)", f"val({self.name(y)},B)"], size)
        values = sorted({weights[x] * a + weights[y] * b + constant for a in self.values(x) for b in self.values(y)})
        return dict(zip(values, self.exclusive_atoms(f"val({name},{value})" for value in values)))

    def extremum(self, node: Expression, low: int, high: int) -> Linear:
        return self._maximum(node, low, high) or super().extremum(node, low, high)

    def one_sided(self, node: Max | Min) -> Linear:
        return self._maximum(node, *self.flat.bounds[node]) or super().one_sided(node)

    def _maximum(self, node: Expression, low: int, high: int) -> Linear | None:
        """A maximum is at least V if one of its terms is. That takes terms in the order encoding."""
        if not isinstance(node, Max) or not 0 < high - low < MAX_ORDER:
            return None
        numbers = [self.number(term) for term in node.operands]
        atoms = [atom for number in numbers if (atom := self.ordered(number))]
        if len(atoms) < len(numbers):
            return None
        require_safe([low, high])
        self.rule(f"ge({(name := self.helper_name())},{low})")
        for atom, number in zip(atoms, numbers):
            reached = f"ge({self.names[atom]},{plus('V', -number.constant)})"
            if self.span(number)[0] > low:
                self.rule(f"ge({name},{low}..{self.span(number)[0]})")
            self.rule(f"ge({name},V)", [f"V = {low + 1}..{high}", reached], high - low)
        return Linear({self.atom(name, (low, high)): 1})

    def forbid_subtours(self, nodes: int, arcs: Arcs) -> None:
        """Every node is reached from node 0. In an answer set, the nodes of another cycle cannot support each other."""
        circuit = self.helper_name()
        self.rule(f"reached({circuit},0)")
        for (tail, head), step in arcs.items():
            if head:
                self.rule(f"reached({circuit},{head})", [f"reached({circuit},{tail})", *self.body([step])])
        self.rule("", [f"N = 1..{nodes - 1}", f"not reached({circuit},N)"], nodes)

    @natives.form(Cumulative, when=Cumulative.has_fixed_amounts)
    def _cumulative(self, constraint: Cumulative) -> None:
        """At each moment T, the tasks that have started and not ended must fit."""
        tasks, capacity = self.tasks(constraint)
        starts = [self.number(start) for start, _, _ in tasks]
        atoms = [atom for start in starts if (atom := self.ordered(start))]
        spans = [self.span(start) for start in starts]
        first, last = min((low for low, _ in spans), default=0), max((high for _, high in spans), default=0)
        if len(atoms) < len(tasks) or last - first >= MAX_ORDER:
            return self.decompose(constraint)
        require_safe([first, last, capacity, sum(demand for _, _, demand in tasks)])
        loads = []
        for place, (atom, start, (_, lasts, demand)) in enumerate(zip(atoms, starts, tasks)):
            x, low, shift = self.names[atom], self.spans[atom][0], -start.constant
            require_safe([lasts, low + lasts - shift])
            started = f"T >= {low - shift}, not ge({x},{plus('T', shift + 1)})"
            loads.append(f"{demand},{place} : {started}, ge({x},{plus('T', shift + 1 - lasts)})")
            loads.append(f"{demand},{place} : {started}, T < {low + lasts - shift}")
        if loads:
            self.rule(
                "", [f"T = {first}..{last}", f"#sum {{ {'; '.join(loads)} }} > {capacity}"], (last - first) * len(loads)
            )

    def write_objective(self) -> None:
        elements, base, size = self.elements(self.cost.weights)
        self.cost_offset = self.cost.constant + base
        self.rule(f"#minimize {{ {elements or '0'} }}", size=size)

    def distinguish(self, shown: Sequence[Variable]) -> None:
        self._shown = shown

    def _output(self, variables: Iterable[Variable], distinct: Iterable[Variable]) -> Iterator[str]:
        """Which atoms an answer shows, and which of them tell answers apart."""
        projected = set(distinct)
        yield "#show."
        for x in variables:
            name, domain = self.name(x), self.flat.domains[x]
            if x not in self.by_value and self.ordered(self.numbers[x]):
                atom, values = f"ge({name},V)", f"V = {domain[0]}..{domain[-1]}"
                yield f"#show val({name},V) : {values}, {atom}, not ge({name},V+1)."
            else:
                atom = f"holds({name})" if is_boolean(x) else f"{'val' if x in self.by_value else 'bit'}({name},V)"
                yield f"#show {atom} : {atom}."
            if x in projected:
                yield f"#project {atom}."

    def problem(self) -> object:
        rules = [rule for rules in self.parts.values() for rule in rules]
        bases = [
            0 if x in self.by_value or self.ordered(self.numbers[x]) else self.numbers[x].constant
            for x in self.flat.domains
        ]
        return (
            "\n".join([*rules, *self._output(self.flat.domains, self._shown)]),
            [self.name(x) for x in self.flat.domains],
            bases,
            self.cost_offset,
        )

    def between(self, x: Variable, low: int, high: int) -> list[Any]:
        """Assumptions, each an atom with its truth. Only a single value is asked for."""
        assert low == high
        if x in self.by_value:
            return [(self.names[abs(self.by_value[x][low])], self.by_value[x][low] > 0)]
        if self.ordered(number := self.numbers[x]):
            return [(f"ge({self.name(x)},{low})", True), (f"ge({self.name(x)},{low + 1})", False)]
        return [(self.names[atom], bool((low - number.constant) & power)) for atom, power in number.weights.items()]

    def file(self, comments: Comments, remarks: Sequence[str], shown: Sequence[Variable]) -> Iterator[str]:
        yield from (f"% {remark}" for remark in [*remarks, *LEGEND])
        if self.flat.cost is not None:
            sign, offset = ("minus ", -self.cost_offset) if self.model.maximizing else ("", self.cost_offset)
            yield f"% The objective is {offset} {sign or 'plus '}the number that clingo prints as Optimization."
        for subject, rules in self.parts.items():
            yield ""
            yield from (f"% {comment}" for comment in comments(subject))
            yield from rules
        yield ""
        yield from self._output(shown, shown)
