"""`count`."""

from collections.abc import Iterable
from typing import Any

from cp_queens.harness.results import CountResult
from cp_queens.harness.session import Session, projection, require_choice, require_model
from cp_queens.modelling.model import Model
from cp_queens.solvers.contract import parts
from cp_queens.solvers.registry import as_solver


def count(
    model: Model,
    *,
    solver: Any = "auto",
    time_limit: float | None = None,
    over: Iterable[str] | None = None,
    optimal: bool | None = None,
    unique: bool = False,
    workers: int = 1,
) -> CountResult:
    """The number of solutions. A count that is cut short is a lower bound, and is marked incomplete."""
    require_choice(require_model(model), optimal)
    session, names, total = Session(as_solver(solver), time_limit), projection(model, over), 0
    with session.running():
        plain = session.settled(model, optimal)
        if unique:
            classes = set()
            for solution in session.found(plain, names):
                classes.add(min(image.pieces for image in plain.position(solution).images()))
                total = len(classes)
        elif names is None:
            for part in session.ask(plain, lambda: parts(session.solver.count(plain, session.deadline))):
                total += part
        else:
            for _ in session.found(plain, names):
                total += 1
    return session.deliver(CountResult(count=total, **session.measured()))
