"""`what_if`: many questions about one model, which is translated once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from operator import is_
from typing import Self

from cp_queens.inputs.minizinc.mzn_model import MznModel
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import Constraint, Constraints, Expression, leaves
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import RepeatedOracle
from cp_queens.questions.explain.conflicts import Member, blaming_all, fewer_culprits, shrinking_conflicts
from cp_queens.questions.explain.mzn_conflicts import conflicts_in_file
from cp_queens.questions.results import SolveResult
from cp_queens.questions.session import Session, require_model
from cp_queens.questions.solve import answer
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.found import Found
from cp_queens.solvers.incremental import Incremental
from cp_queens.solvers.registry import SolverChoice, as_solver

MAX_GROWTH = 1000
"""Each assumption leaves something in the translation. After about this many nodes, the translation is made anew."""


class WhatIf:
    """A session, from `what_if`. Its questions do not change each other's answers."""

    def __init__(self, model: Model, solver: Solver, time_limit: float | None) -> None:
        self._model, self._solver, self._time_limit = model.copy(), solver, time_limit
        # A constraint about the penalty changes with the soft constraints, so it is assumed as the named groups are.
        self._background = model.without_objective().without_rules(model.groups, about_penalty=True)
        self._groups = {name: Member(name, group) for name, group in model.groups.items()}
        self._questions: Incremental | None = solver.incremental(self._background)
        self._growth, self._oracle = 0.0, RepeatedOracle(self._model)

    def solve(
        self, *constraints: Constraints, without: Iterable[str] | str = (), time_limit: float | None = None
    ) -> SolveResult:
        """Solve with these constraints, and without these groups. With no solution, `conflict` says what clashes."""
        if self._questions is None:
            raise InputError("this session is closed; ask inside its `with` block")
        deadline = Deadline(self._time_limit if time_limit is None else time_limit)
        return self._solve(constraints, without, deadline)

    def _solve(
        self, constraints: Sequence[Constraints], without: Iterable[str] | str, deadline: Deadline
    ) -> SolveResult:
        assert self._questions is not None
        asked = self._model.without(without)
        units = [self._group(name, group) for name, group in asked.groups.items()]
        known, added = len(asked.constraints), asked.unnamed_about_penalty()
        asked.add(*constraints)
        added += asked.constraints[known:]
        units += [Member(asked.describe(each), [each]) for each in added]
        self._forget_if_grown([*added, *([asked.objective] if without and asked.objective is not None else [])])
        try:
            return self._answer(self._questions, asked, units, deadline)
        except LimitError:  # it is too large to translate as assumptions
            self._forget()
            return self._answer(Incremental(self._solver, self._background), asked, units, deadline)

    def _group(self, name: str, constraints: Sequence[Constraint]) -> Member:
        """The member for a group. It is the same object each time, so that the solver knows it again."""
        member = self._groups[name]
        return member if all(map(is_, member.constraints, constraints)) else Member(name, constraints)

    def _answer(self, questions: Incremental, asked: Model, units: list[Member], deadline: Deadline) -> SolveResult:
        solver = _Assuming(questions, [unit.whole for unit in units], len(asked.constraints), self._oracle)
        result = answer(Session(solver, deadline), asked)
        if result.status != "unsatisfiable":
            return result
        suspects = blaming_all(units) if asked.has_named_axes else tuple(units)
        session, conflict = Session(self._solver, deadline), suspects
        with session.running():
            for smaller in shrinking_conflicts(session, questions, units):
                conflict = tuple(suspects[i] for i in smaller)
            for narrowed in self._fewer_culprits(session, conflict) if asked.has_named_axes else ():
                conflict = narrowed
        return session.deliver(replace(result, conflict=conflict))

    def _fewer_culprits(self, session: Session, conflict: Sequence[Member]) -> Iterable[tuple[Member, ...]]:
        return fewer_culprits(session, self._background, conflict)

    def _forget_if_grown(self, roots: Sequence[Expression]) -> None:
        if self._growth > MAX_GROWTH + len(self._model.constraints):
            self._forget()
        self._growth += 10 * len(self._model.goals) + sum(map(_growth_by, roots))

    def _forget(self) -> None:
        self.close()
        self._questions, self._growth = self._solver.incremental(self._background), 0

    def close(self) -> None:
        """Stop the solvers, and free the translation."""
        if self._questions is not None:
            self._questions.close()
        self._questions = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _growth_by(root: Expression) -> float:
    """A comparison of one variable with a number needs no helper, so it leaves very little."""
    nodes = sum(1 for _ in root.nodes())
    return 0.25 if nodes <= 3 and len(root.scope) == 1 else nodes


class _MznWhatIf(WhatIf):
    """A .mzn file is flattened and translated again when a question drops other groups of it than the last did."""

    def __init__(self, model: MznModel, solver: Solver, time_limit: float | None) -> None:
        self._whole = self._left = model.copy()
        super().__init__(model.as_plain(), solver, time_limit)

    def _solve(
        self, constraints: Sequence[Constraints], without: Iterable[str] | str, deadline: Deadline
    ) -> SolveResult:
        dropped = self._whole.known_names(without)
        in_file = dropped.intersection(self._whole.file_names)
        if in_file != set(self._whole.file_names) - set(self._left.file_names):
            self._left = self._whole.without(in_file)
        given = self._left.own(leaves(constraints))
        if self._left.declarations is not self._model.declarations:  # it is another flattening
            self.close()
            super().__init__(self._left.as_plain(), self._solver, self._time_limit)
        result = super()._solve(given, dropped - in_file, deadline)
        if result.status != "unsatisfiable":
            return result
        clash = self._left.rules_only().given(each.constraints for each in result.conflict if isinstance(each, Member))
        session, names = Session(self._solver, deadline), tuple(map(Member, clash.file_names))
        with session.running():
            for smaller in conflicts_in_file(session, clash, with_unnamed=False):
                names = smaller
        return session.deliver(replace(result, conflict=(*names, *result.conflict)))

    def _fewer_culprits(self, session: Session, conflict: Sequence[Member]) -> Iterable[tuple[Member, ...]]:
        """Fewer culprits might need groups of the file that the conflict then leaves out."""
        return ()


class _Assuming(Solver):
    """Lets `solve` ask a session. For ranked objectives, `solve` adds constraints after the known ones."""

    def __init__(
        self, questions: Incremental, assumptions: list[Constraint], known: int, oracle: RepeatedOracle
    ) -> None:
        self._questions, self._assumptions, self._known, self._oracle = questions, assumptions, known, oracle
        self.name, self.complete = questions.solver.label, questions.solver.complete

    def admit(self, model: Model) -> None:
        self._questions.solver.admit(model)

    def solve(self, model: Model, deadline: Deadline) -> Found | None:
        found = self._questions.solve(deadline, self._assumptions)
        if found is not None and self._oracle.accepts(model, found):  # otherwise `solve` judges it, and names the fault
            deadline.progress.checked = found
        return found

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Found]:
        assert model.cost is not None
        return self._questions.improve(deadline, model.cost, [*self._assumptions, *model.constraints[self._known :]])


def what_if(model: Model, *, solver: SolverChoice = "auto", time_limit: float | None = None) -> WhatIf:
    """A session for many questions about a model: `session.solve(*constraints, without=names)`.

    It translates the model once, and keeps what the solver learns. `time_limit` is for each question.
    """
    if isinstance(model, MznModel):
        return _MznWhatIf(model, as_solver(solver), time_limit)
    return WhatIf(require_model(model), as_solver(solver), time_limit)
