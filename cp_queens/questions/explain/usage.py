"""How many solutions use each square or value: from a diagram, from a list, or else only whether any does."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import product
from typing import Any

from cp_queens.modelling.expressions import Constraint, shown
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.count.counting import count
from cp_queens.questions.session import Session
from cp_queens.solvers.contract import GaveUp, SolutionSet
from cp_queens.solvers.limits import LayerLimitError

FIRST_LISTED = 2000
"""If there are more solutions than this, what is forced and impossible is settled before the list goes on."""
MAX_CLAIMS = 50_000
"""With more squares or values than this, that is not done."""
COUNTING_SECONDS = 0.5
"""The default first counts for this long. A few solutions are quicker to list, and a small model needs no Numba."""


class Usage:
    """Keeps the fields of an `Explanation` in `found`. At each moment, its counts are lower bounds."""

    def __init__(self, session: Session, model: Model, names: Sequence[str] | None, found: dict[str, Any]) -> None:
        self.session, self.model, self.names, self.found = session, model, names, found
        self.board = board = model.board if model.board and (names is None or model.board.names <= set(names)) else None
        self.variables = [] if board else [x for x in model.variables if names is None or x.declaration.name in names]
        self.usage = dict.fromkeys(product(range(board.rows), range(board.columns)) if board else (), 0)
        self.values = {x.name: Counter[int | str]() for x in self.variables}
        self._early: set[tuple[int, ...]] = set()
        """The solutions that were counted before the whole list."""
        found.update(count=0, usage=self.usage, values=self.values)

    def run(self) -> None:
        diagram, too_wide = self._diagram()
        if diagram is not None:
            self._read(diagram)
        elif too_wide:
            self._settle()
            raise GaveUp(f"there are too many solutions to list, and for a diagram {too_wide}")
        elif not self._list(FIRST_LISTED):
            self._settle()
            self._list(None)

    def _diagram(self) -> tuple[SolutionSet | None, LayerLimitError | None]:
        session, model = self.session, self.model
        if self.board and any(len(cell.scope) > 1 for cell in self.board.cells.flat):
            return None, None
        if session.solver.delegates and self._has_few_solutions():
            return None, None
        with session.working(model):
            try:
                return session.solver.diagram(model, self.names, session.deadline), None
            except LayerLimitError as error:
                if not session.solver.delegates:
                    raise
                return None, LayerLimitError(str(error))  # without the frames, which hold the layers

    def _has_few_solutions(self) -> bool:
        quick = count(
            self.model, over=self.names, time_limit=min(COUNTING_SECONDS, self.session.deadline.remaining / 4)
        )
        return quick.complete and quick.count <= FIRST_LISTED

    def _read(self, diagram: SolutionSet) -> None:
        with self.session.working(self.model):
            uses = diagram.uses()
        self.found["count"] = diagram.count
        for x in self.variables:
            self.values[x.name].update({shown(value, x.labels): used for value, used in uses[x.index].items()})
        for square in self.usage:
            self.usage[square] = _times_true(self.model.board.at(*square), uses, diagram.count)

    def _list(self, most: int | None) -> bool:
        """Returns whether the list has ended."""
        with closing(self.session.found(self.model, self.names)) as solutions:
            for solution in solutions:
                self._add(solution, is_early=most is not None)
                if most is not None and self.found["count"] > most:
                    return False
        return True

    def _add(self, solution: Solution, is_early: bool) -> None:
        if (key := (solution if self.names is None else solution.project(self.names)).flat) in self._early:
            return
        self.session.checked(self.model, solution)
        if is_early:
            self._early.add(key)
        self.found["count"] += 1
        for square in self.board.position(solution).squares if self.board else ():
            self.usage[square] += 1
        for x in self.variables:
            self.values[x.name][shown(solution[x], x.labels)] += 1

    def _settle(self) -> None:
        """Count one solution for each thing that some solution does. What none of those does is then impossible."""
        if len(self.usage) + sum(len(x.domain) for x in self.variables) > MAX_CLAIMS:
            return
        session, model = self.session, self.model
        with closing(session.solver.incremental(model)) as incremental:
            for claim in self._unseen_claims():
                with session.working(model):
                    row = incremental.solve(session.deadline, [claim])
                if row is not None:
                    self._add(model.solution(row), is_early=True)
        self.found["settled"] = True

    def _unseen_claims(self) -> Iterator[Constraint]:
        """Each is yielded only if no solution so far keeps it."""
        for square in self.usage:
            if not self.usage[square]:
                yield self.model.board.at(*square)
            if self.usage[square] == self.found["count"]:
                yield ~self.model.board.at(*square)
        for x in self.variables:
            yield from (x == value for value in x.domain if not self.values[x.name][shown(value, x.labels)])


def _times_true(claim: Constraint, uses: Mapping[int, Mapping[int, int]], count: int) -> int:
    """The claim has at most one variable."""
    for x in claim.scope:
        return sum(used for value, used in uses[x.index].items() if claim.evaluate({x: value}))
    return count if claim.evaluate({}) else 0
