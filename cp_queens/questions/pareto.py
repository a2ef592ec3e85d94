"""`pareto`: the trade-offs between several objectives."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing

from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import AnyOf, Sum
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.results import SolveResult, Stats
from cp_queens.questions.session import Session, require_model
from cp_queens.runtime.interrupts import ctrl_c_kept
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.registry import SolverChoice, as_solver


def pareto(model: Model, *, solver: SolverChoice = "auto", time_limit: float | None = None) -> Iterator[SolveResult]:
    """One result for each point that no solution beats. Raises `TimeoutError` at the time limit.

    The objectives have no ranks here. A solution beats a point if it is as good in each, and better in one.
    """
    if len(require_model(model).goals) < 2:
        raise ModelError("pareto needs two or more objectives, as in model.minimize(cost, time)")
    session = Session(as_solver(solver), time_limit)
    if not session.solver.complete:
        raise LimitError(f"{session.solver.name} is not a complete solver, so it can prove no point; try auto")
    return _points(session, model.copy())


def _points(session: Session, model: Model) -> Iterator[SolveResult]:
    """Each step minimises the sum of the objectives, among the solutions that beat each point so far in something.

    A solution that beat the answer would be among those too, and would have a smaller sum.
    """
    deadline, costs = session.deadline, [goal.cost for goal in model.goals]
    total = Sum(costs)
    with closing(session.solver.incremental(model)) as questions:
        while True:
            try:
                with ctrl_c_kept(), enforced(deadline), session.working(model):
                    best = deque(questions.improve(deadline, total), maxlen=1)
            except GaveUp as reason:
                raise TimeoutError(str(reason)) from None
            if not best:
                return
            solution = session.checked(questions.model, model.solution(best[0]))
            yield _result(session, model, solution)
            questions.add(AnyOf(cost < solution[cost] for cost in costs))


def _result(session: Session, model: Model, solution: Solution) -> SolveResult:
    measured = session.measured()
    measured["complete"], point = True, model.objective_in(solution)
    return SolveResult(
        status="optimal",
        solution=solution,
        objective=point,
        broken=Stats(model.broken_by(solution)),
        found_by=session.deadline.progress.found_by or session.label,
        proved_by=session.label,
        **measured,
    )
