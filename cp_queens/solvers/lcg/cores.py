"""Raises the lower bound of a sum by cores (Andres and others, 2012; Gange and others, 2020).

The search assumes that each term of the sum has its least value. If that fails, a core names some terms that cannot all
have it. So the bound rises by the least of their weights. That much of their weight then goes to a new term, their sum,
whose least value is one more than theirs together.

    3a + 2b + 2c                    the core is {a, b}, so the bound is 2
    = a + 2c + 2(a + b)             assume a <= 0, c <= 0 and a + b <= 1

Heavy terms are assumed first. A new term joins only when no core is left without it, so that one new build of the
engine serves many cores.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

from cp_queens.modelling.linear import linear
from cp_queens.solvers.compiled import sums
from cp_queens.solvers.compiled.engine.atoms import MAX_VALUE
from cp_queens.solvers.compiled.engine.literals import ABOVE, AT_MOST
from cp_queens.solvers.lcg.engine import Engine, Row
from cp_queens.solvers.lcg.search import ONE

FEWEST_TERMS = 3
SHRINKING_CONFLICTS = 100
"""The most conflicts for one try to make a core smaller."""
LARGEST_SHRUNK = 30


@dataclass(eq=False)
class Term:
    """`weight * sign * variable`, where `sign * variable` is at least `least`."""

    variable: int
    sign: int
    weight: int
    least: int


class CoreSearch:
    """Its bound holds for the solutions that keep the assumptions, and the engine's limit on the cost."""

    def __init__(self, engine: Engine, assumptions: Sequence[int]) -> None:
        self.engine, self.assumptions, network = engine, list(assumptions), engine.network
        weights, self.bound = linear(network.flat.expanded_cost)
        self.terms: list[Term] = []
        self.has_ended = False
        """Whether no solution is left."""
        self._waiting: list[tuple[list[Term], int, int]] = []
        """The cores whose sums are no terms yet, each with its weight and its least value."""
        for node, weight in weights.items() if len(weights) >= FEWEST_TERMS else ():
            x, sign = network.terms.variable(node), 1 if weight > 0 else -1
            least = min(sign * end for end in engine.layout.bounds(x))
            self.terms.append(Term(x, sign, abs(weight), least))
            self.bound += abs(weight) * least
        self.is_of_use = 0 < engine.layout.magnitude(term.variable for term in self.terms) < MAX_VALUE
        self._lightest = max((term.weight for term in self.terms), default=0)
        """Only the terms with at least this weight are assumed."""
        self._bound_before_turn: int | None = None
        self._end_of_turn = 0

    def share(self, best_cost: int | None, bound_of_all: int | None) -> float:
        """The length of its next turn, beside one of branch and bound. It depends on what its last turn gained."""
        if self._bound_before_turn is None:
            return 0.5
        gain = self.bound - self._bound_before_turn
        if best_cost is None or (bound_of_all is not None and bound_of_all > self.bound + 3 * gain):
            return 0.1
        return 1.0 if 10 * gain >= best_cost - self.bound else 0.3 if gain else 0.15

    def turn(self, work: int) -> Iterator[list[Row]]:
        """Search for about so much work. After each slice, yield its solutions."""
        engine, self._bound_before_turn, self._end_of_turn = self.engine, self.bound, self.engine.work + work
        while engine.work < self._end_of_turn and not self.has_ended:
            assumed = self._heavy_terms()
            rows: list[Row] = []
            engine.ask(ONE, [*self.assumptions, *map(self._is_least, assumed)])
            while engine.work < self._end_of_turn and not (rows or engine.has_ended):
                yield (rows := engine.slice())
            if rows:
                self._widen()
            elif engine.has_ended:
                core = self._core_among(assumed)
                core = yield from self._shrunk(core)
                self._relax(core)
                yield []

    def _heavy_terms(self) -> list[Term]:
        for term in self.terms:
            if (known := self.engine.first_bound(term.variable, term.sign)) > term.least:
                self.bound, term.least = self.bound + term.weight * (known - term.least), known
        return [term for term in self.terms if term.weight >= self._lightest]

    def _is_least(self, term: Term) -> int:
        literal = (term.variable, AT_MOST, term.least) if term.sign > 0 else (term.variable, ABOVE, -term.least - 1)
        return self.engine.layout.atom_for(literal)

    def _core_among(self, assumed: Sequence[Term]) -> list[Term]:
        return [assumed[place - len(self.assumptions)] for place in self.engine.core if place >= len(self.assumptions)]

    def _shrunk(self, core: list[Term]) -> Generator[list[Row], None, list[Term]]:
        """Leave out each term that a short search shows to be needless."""
        engine = self.engine
        for term in core.copy() if 1 < len(core) <= LARGEST_SHRUNK else ():
            if term in core and len(core) > 1 and engine.work < self._end_of_turn:
                others = [each for each in reversed(core) if each is not term]
                engine.ask(ONE, [*self.assumptions, *map(self._is_least, others)])
                for rows in engine.slices(SHRINKING_CONFLICTS):
                    yield rows
                    if rows:
                        break
                if engine.has_ended:
                    core = self._core_among(others)
        return core

    def _relax(self, core: list[Term]) -> None:
        self.has_ended = not core
        weight = min((term.weight for term in core), default=0)
        self.bound += weight
        if len(core) == 1:
            core[0].least += 1
        elif core:
            self._waiting.append((core, weight, sum(term.least for term in core) + 1))
            for term in core:
                term.weight -= weight
            self.terms = [term for term in self.terms if term.weight]

    def _widen(self) -> None:
        """The assumed terms can all be least. So make the sums that wait, or else assume lighter terms too."""
        layout = self.engine.layout
        for core, weight, least in self._waiting:
            total = sums.total_of(layout, [(term.variable, term.sign) for term in core], 0)
            x = layout.variable(*sums.span_of(layout, total))
            sums.require(layout, sums.Total({**total.weights, x: -1}, total.constant), "<=", layout.true)
            self.terms.append(Term(x, 1, weight, least))
        if not self._waiting:
            self._lightest = max(
                (term.weight // 2 + 1 for term in self.terms if term.weight < self._lightest), default=1
            )
        self._waiting.clear()
