"""Compares counts, where a solver cannot list its solutions. Two wrong sets of one size would pass this check."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from cp_queens.harness.compare.failures import failure_of
from cp_queens.harness.compare.report import Disagreement, Run
from cp_queens.harness.judge import Knowledge, contradiction
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.questions.session import Session
from cp_queens.solvers.contract import count_in_parts


def counted(session: Session, model: Model, names: Sequence[str] | None, optimal: bool | None) -> Run:
    solver, deadline, total = session.solver, session.deadline, 0
    with failure_of(session) as failure, session.running():
        if not solver.complete:
            raise LimitError(f"{solver.name} is not a complete solver, so it cannot count")
        asked = session.satisfaction_model(model, optimal)
        for part in session.ask(asked, lambda: count_in_parts(solver, asked, names, deadline)):
            total += part
    return Run(count=total, error=failure.error, refused=failure.refused, **session.measured())


def different_counts(runs: Sequence[Run]) -> Iterator[Disagreement]:
    def known(run: Run) -> Knowledge:
        return Knowledge.counted(run.count or 0) if run.complete else Knowledge(run.count or 0)

    def claim(run: Run) -> str:
        return f"{run.solver} counts {'' if run.complete else 'at least '}{run.count}"

    for one, other in combinations(runs, 2):
        if contradiction(known(one), known(other)):
            yield Disagreement(f"{claim(one)} solutions, but {claim(other)}")
