"""What the true literals of a SAT search mean for the model's domains, and where each clause comes from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from cp_queens.modelling.expressions import Expression, Variable, shown
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.squares import Piece, Square
from cp_queens.propagators.registry import conjuncts
from cp_queens.solvers.cdcl.search import Clause
from cp_queens.solvers.sat.encoding import Encoding
from cp_queens.teaching.trace.open_squares import SquareFinder
from cp_queens.teaching.trace.steps import Reason, Removal, Value, series
from cp_queens.teaching.trace.wording import Wording


@dataclass(frozen=True)
class Effect:
    """What one literal does to the model's variables."""

    removals: tuple[Removal, ...] = ()
    fixed: tuple[tuple[str, Value], ...] = ()
    pieces: tuple[Piece, ...] = ()
    closed: frozenset[Square] = frozenset()
    """At the start: the squares that no value reaches."""


class Literals:
    def __init__(self, model: Model, words: Wording, encoding: Encoding) -> None:
        self.model, self.encoding, self.finder = model, encoding, SquareFinder(model.board)
        self.words, self.name = words, cache(encoding.name)
        self.square_names = dict(self._square_names())
        """For each literal that speaks of one square, its name on the board."""
        self.domains = {x: set(x.domain) for x in model.variables}
        self.true: dict[int, list[tuple[Variable, int]]] = {}
        """The true literals in order, each with the values that it removed."""
        self._needs = {(x, v): encoding.literals(x, v) for x, values in encoding.flat.domains.items() for v in values}
        self._needed_by: dict[int, list[tuple[Variable, int]]] = defaultdict(list)
        for choice, literals in self._needs.items():
            for literal in literals:
                self._needed_by[literal].append(choice)
        self._sources: dict[frozenset[int], Reason] = {}
        for number, (origin, places) in enumerate(encoding.origins):
            source = self._origin(number, origin)
            for place in places:
                self._sources.setdefault(frozenset(encoding.cnf.clauses[place]), source)

    def start(self) -> Effect:
        """The encoding leaves out the values that a constraint on one variable forbids."""
        closed, removals, unary = self.finder.whole(self.domains).closed, [], defaultdict(list)
        for constraint in (part for whole in self.model.constraints for part in conjuncts(whole)):
            if len(constraint.scope) == 1:
                unary[constraint.scope[0]].append(constraint)
        for x in self.model.variables:
            for value in (value for value in x.domain if (x, value) not in self._needs):
                blamed = next((each for each in unary[x] if not each.evaluate({x: value})), None)
                reason = Reason("the constraints on it alone" if blamed is None else self.words.describe(blamed))
                removals.append(self._remove(x, value, reason))
        return replace(
            self._effect(removals, [each for each, needs in self._needs.items() if not needs]), closed=closed
        )

    def set(self, literal: int, reason: Reason) -> Effect:
        self.true[literal] = [(x, value) for x, value in self._excluded(literal) if value in self.domains[x]]
        removals = [self._remove(x, value, reason) for x, value in self.true[literal]]
        return self._effect(removals, [each for each in self._needed_by[literal] if self._holds(each)])

    def undo(self, length: int) -> None:
        """Keep only the first literals."""
        while len(self.true) > length:
            for x, value in self.true.popitem()[1]:
                self.domains[x].add(value)

    def said(self, literal: int) -> str:
        """The literal as a sentence has it."""
        return self.square_names.get(self.name(literal), self.name(literal))

    def spell(self, clause: Clause) -> tuple[str, ...]:
        return tuple(map(self.name, clause))

    def add(self, clause: Clause, name: str) -> None:
        self._sources[frozenset(clause)] = Reason(name)

    def source(self, clause: Clause) -> Reason:
        """A clause that neither the encoding nor the search made is a bound on the objective."""
        if (found := self._sources.get(frozenset(clause))) is not None:
            return found
        objective = self.model.objective
        if objective is None:
            return Reason("the encoding")
        return Reason(self.words.describe(objective), link=self.words.link(objective))

    def reason(self, literal: int, clause: Clause) -> Reason:
        """Why the clause implies the literal."""
        true = [-each for each in clause if each != literal]
        choices = [each for other in true for each in self._needed_by[other] if self._holds(each)]
        detail = shorten(series([self.said(each) for each in true], 6), 160) if true else None
        return replace(self.source(clause), pieces=self._effect([], choices).pieces, detail=detail)

    def objective(self, true: Iterable[int]) -> int | None:
        objective = self.model.objective
        return None if objective is None else self.model.solution(self.encoding.decode(true))[objective]

    def _origin(self, number: int, origin: Expression) -> Reason:
        """The encoding has the variables first, then the constraints, and the objective last."""
        flat, objective = self.encoding.flat, self.model.objective
        if number < len(flat.domains):
            return Reason(f"the domain of {origin}")
        if objective is not None and number == len(flat.domains) + len(flat.constraints):
            return Reason("the definition of the objective", link=self.words.link(objective))
        return Reason(self.words.describe(origin), link=self.words.link(origin))

    def _square_names(self) -> Iterator[tuple[str, str]]:
        """`b4` says that the square has a piece, and `¬b4` that it has none. With several kinds, `♕b4` names one."""
        for literal, (x, value) in self.encoding.direct_literals().items():
            if mark := self.finder.mark(x, value):
                (square, kind), board = mark, self.model.board
                glyph = board.glyphs.get(kind, f"{kind} on ") if kind and (kind != 1 or len(board.glyphs) > 1) else ""
                occupied = literal if kind else -literal
                yield self.name(occupied), f"{glyph}{board.name(square)}"
                yield self.name(-occupied), f"¬{glyph}{board.name(square)}"

    def _excluded(self, literal: int) -> list[tuple[Variable, int]]:
        """The values that a true literal rules out. A bound such as `x≥3` says more than that x is not 2."""
        if (stretch := self.encoding.names.stretches.get(abs(literal))) is not None:
            x, low, high = stretch
            if low < high or self.encoding.integers[x].kind == "order":
                return [(x, value) for value in x.domain if (low <= value <= high) != (literal > 0)]
        return self._needed_by[-literal]

    def _holds(self, choice: tuple[Variable, int]) -> bool:
        return all(literal in self.true for literal in self._needs[choice])

    def _remove(self, x: Variable, value: int, reason: Reason) -> Removal:
        self.domains[x].remove(value)
        squares = self.finder.supposing(x, value, self.domains).open - self.finder.of(x, self.domains).open
        return Removal(x.name, shown(value, x.labels), squares, reason)

    def _effect(self, removals: list[Removal], fixed: list[tuple[Variable, int]]) -> Effect:
        pieces = (piece for x, v in fixed for piece in self.finder.supposing(x, v, self.domains).certain)
        return Effect(tuple(removals), tuple((x.name, shown(v, x.labels)) for x, v in fixed), tuple(pieces))
