"""`effect`: what a constraint does to the solutions of a model."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Literal

from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import AllOf, Constraint, Constraints
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.classes import Symmetry, board_images, with_a_kept_twin
from cp_queens.questions.count.counting import count
from cp_queens.questions.over import projection
from cp_queens.questions.results import Measured
from cp_queens.questions.session import Session, TimeLimit, require_model
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.registry import SolverChoice, as_solver

Verdict = Literal["implied", "breaks symmetry", "restricts", "contradicts", "unknown"]

MAX_VALUES = 20_000_000
"""To prove "breaks symmetry", all solutions are listed. Together they may hold this many values."""
FIRST_LOOK = 100
"""So many lost solutions are tried as a witness before all solutions are listed."""


@displayed
@dataclass(frozen=True, kw_only=True)
class Effect(Measured):
    """A verdict is proved, even if the result is not complete because a count or an optimum is missing."""

    verdict: Verdict = "unknown"
    """`"implied"`, `"breaks symmetry"`, `"restricts"`, `"contradicts"` or `"unknown"`."""
    before: Objective | None = None
    """The optimum if there is an objective, and else the count. None if it is unknown, or there is no optimum."""
    after: Objective | None = None
    """The same, with the constraints."""
    witness: Solution | None = None
    """A solution that is lost. If the constraint restricts, all its symmetric solutions are lost too."""
    is_optimum: bool = field(default=False, repr=False)


def effect(
    model: Model,
    *constraints: Constraints,
    symmetries: Iterable[Symmetry] = (),
    solver: SolverChoice = "auto",
    time_limit: TimeLimit = None,
) -> Effect:
    """Whether the constraints are implied, break symmetry, restrict or contradict.

    A board brings the rotations and reflections that the model really has. Each of `symmetries` is one more: a function
    from a solution's dict of values by name to another.
    """
    given = [symmetries] if callable(symmetries) else list(symmetries)
    if not all(map(callable, given)):
        raise InputError("each of the symmetries must be a function from a dict of values by name to another")
    if not (added := require_model(model).given(*constraints).constraints[len(model.constraints) :]):
        raise InputError("effect needs a constraint to judge, as in effect(model, q[0] < q[1])")
    session = Session(as_solver(solver), time_limit)
    if not session.solver.complete:
        raise LimitError(f"{session.solver.name} is not a complete solver, so it can prove no verdict; try auto")
    inquiry = _Inquiry(session, model.copy(), AllOf(added), given)
    with session.running():
        inquiry.run()
    return session.deliver(Effect(**inquiry.known, is_optimum=model.objective is not None, **session.measured()))


class _Inquiry:
    def __init__(self, session: Session, model: Model, rule: Constraint, given: Sequence[Symmetry]) -> None:
        if any(
            x.declaration.name in model.hidden
            for root in (rule, model.objective)
            if root is not None
            for x in root.scope
        ):
            model.hidden = frozenset()
        self.session, self.model, self.rule, self.given = session, model, rule, given
        self.plain, self.names = model.without_objective(), projection(model, None)[1]
        self.known: dict[str, Any] = {}
        """The fields of the result, as they are proved."""

    def run(self) -> None:
        model, known = self.model, self.known
        lost = self.session.one_solution(self.plain.given(~self.rule))
        is_left = self.session.one_solution(self.plain.given(self.rule)) is not None
        if lost is None or not is_left:
            known.update(verdict="implied" if lost is None else "contradicts", witness=lost)
        elif not self.given and (witness := self._plain_witness(lost)) is not None:
            known.update(verdict="restricts", witness=witness)
        if model.objective is not None:
            self._optima()
        if (lost is not None or is_left) and (self.given or "verdict" not in known):
            self._list_all()
        if model.objective is None and "before" not in known:
            known["before"] = self._count(model)
            known["after"] = known["before"] if lost is None else self._count(model.given(self.rule))

    def _plain_witness(self, lost: Solution) -> Solution | None:
        """A solution that is lost with all its images, if one is found quickly."""
        if self.model.board is None:
            return lost
        if not self.model.board.is_one_to_one(len(self.model.variables)):
            return None
        with closing(self.session.found(self.plain.given(~self.rule))) as others:
            for each in islice(others, FIRST_LOOK):
                if not any(image[self.rule] for image in board_images(self.plain, each)):
                    return self.session.checked(self.plain.given(~self.rule), each)
        return None

    def _optima(self) -> None:
        best = {}
        for key, model in {"before": self.model, "after": self.model.given(self.rule)}.items():
            best[key] = found = self.session.best(model)
            self.known[key] = None if found is None else model.objective_in(found)
        if best["after"] is not None and self.known["before"] != self.known["after"]:
            self.known.update(verdict="restricts", witness=best["before"])  # a symmetry keeps the objective

    def _list_all(self) -> None:
        session, most, found = self.session, MAX_VALUES // max(len(self.model.variables), 20), list[Solution]()
        with closing(session.found(self.plain, self.names)) as solutions:
            for each in solutions:
                found.append(session.checked(self.plain, each).project(self.names or each))
                if len(found) > most:
                    raise GaveUp(f"the model has more than {most:,} solutions, which are too many to compare")
        kept = {place for place, each in enumerate(found) if each[self.rule]}
        if self.model.objective is None:
            self.known.update(before=len(found), after=len(kept))
        safe = with_a_kept_twin(self.model, found, kept, self.given, session.deadline)
        if "verdict" not in self.known:
            spared = safe if len(safe) < len(found) else kept
            witness = next(each for place, each in enumerate(found) if place not in spared)
            self.known.update(verdict="restricts" if len(safe) < len(found) else "breaks symmetry", witness=witness)

    def _count(self, model: Model) -> int:
        result = count(model, solver=self.session.solver, time_limit=self.session.deadline)
        if not result.complete:
            self.session.deadline.check()
            raise GaveUp(result.stats.get("gave_up", "the count did not end"))
        return result.count
