"""Tries solvers on one model at a time, and makes a model on which one fails as small as it can."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from cp_queens.harness.verify.answers import Answers, difference
from cp_queens.harness.verify.cases import Case
from cp_queens.harness.verify.child import Child
from cp_queens.harness.verify.claims import Row
from cp_queens.harness.verify.options import random_options, with_options
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import brute_force, fault
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.registry import as_solver

SHRINKING_PATIENCE_SECONDS = 10.0
"""Each step in shrinking a hang waits this long. The solver has compiled what it needs by then."""


@dataclass(frozen=True)
class Failure:
    solver: str
    message: str
    source: str
    """The smallest model found that shows the difference, as a model file."""


class Trials:
    """A small model is judged by brute force. A larger one is judged by every solution that any solver found, and by
    the planted one. The oracle has accepted each of those, so the solver that misses one is the one at fault.
    """

    def __init__(self, chosen: Sequence[Solver], time_limit: float | None) -> None:
        self._chosen, self._solvers = len(chosen), [*chosen, *_second_opinion(chosen)]
        self._child = Child(self._solvers, time_limit)
        self._unanswered, self._untested = 0, set(range(len(chosen)))
        self._culprit = 0
        self.checks = Counter[str]()
        self._options: list[dict[str, object]] = [{} for _ in self._solvers]

    def vary_options(self, chance: random.Random) -> None:
        """Give the chosen solvers other options, until the next call."""
        self._options[: self._chosen] = [random_options(solver, chance) for solver in self._solvers[: self._chosen]]

    @property
    def unanswered(self) -> int:
        """An incomplete solver may refuse a model that is not of its kind. It counts once if it took none at all."""
        return self._unanswered + sum(not self._solvers[i].complete for i in self._untested)

    def run(self, case: Case, every_question: bool) -> Failure | None:
        asked = range(self._chosen if case.small else len(self._solvers))
        messages, answers = self._judged(case, asked, every_question or not case.small)
        for i, each in answers.items():
            self._unanswered += each.cut_short or (each.refused and self._solvers[i].complete)
            self.checks += each.checks
            if not each.refused:
                self._untested.discard(i)
        for i, message in messages.items():
            self._culprit = i
            if answers[i].hung:
                self._child.patience = min(self._child.patience, SHRINKING_PATIENCE_SECONDS)
            return Failure(self._label(i), message, case.source)
        return None

    def shrink(self, case: Case) -> Iterator[Failure]:
        """Ever smaller failures of the solver that `run` last reported."""
        candidates = case.simpler()
        while (smaller := next(candidates, None)) is not None:
            asked = [self._culprit] if smaller.small else range(len(self._solvers))
            if message := self._judged(smaller, asked, every_question=True)[0].get(self._culprit):
                yield Failure(self._label(self._culprit), message, smaller.source)
                candidates = smaller.simpler()

    def close(self) -> None:
        self._child.close()

    def _label(self, i: int) -> str:
        return with_options(self._solvers[i], self._options[i]).label

    def _ask(self, i: int, case: Case, every_question: bool) -> Answers:
        answers = self._child.ask(i, case, every_question, self._options[i])
        if answers.refused and self._options[i]:  # some options suit only some models
            self._options[i] = {}
            return self._ask(i, case, every_question)
        return answers

    def _judged(
        self, case: Case, asked: Iterable[int], every_question: bool
    ) -> tuple[dict[int, str], dict[int, Answers]]:
        """What is wrong with each solver that is at fault, and the answers of all. Both go by the solver's place."""
        model = case.build()
        known = _known_solutions(case, model)
        # An incomplete solver would search a model without solutions until it gives up.
        answers = {i: self._ask(i, case, every_question) for i in asked if known or self._solvers[i].complete}
        known.update(*(each.found for each in answers.values()))
        return {i: message for i, each in answers.items() if (message := difference(model, each, known))}, answers


def _second_opinion(chosen: Sequence[Solver]) -> list[Solver]:
    """A solver to compare with on larger models, unless there are two different complete ones already."""
    names = {solver.name for solver in chosen if solver.complete}
    return [as_solver("cpsat" if "sat" in names else "sat")] if len(names) == 1 else []


def _known_solutions(case: Case, model: Model) -> set[Row]:
    if case.small:
        return {solution.flat for solution in brute_force(model)}
    if not case.planted:
        return set()
    planted = tuple(case.planted[name] for name in case.domains)
    return set() if fault(model, model.solution(planted)) else {planted}
