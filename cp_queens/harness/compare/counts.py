"""Compares counts, where a solver cannot list its solutions. Two wrong sets of one size would pass this check."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from cp_queens.harness.compare.report import Disagreement, Run
from cp_queens.harness.judge import Knowledge, contradiction
from cp_queens.inputs.user_code import describe_error, raised_by_constraint
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.model import Model
from cp_queens.questions.session import Session
from cp_queens.solvers.contract import count_in_parts


def counted(session: Session, model: Model, names: Sequence[str] | None, optimal: bool | None) -> Run:
    """One run. Its crash is a result; only an error in the model reaches the caller."""
    solver, deadline, total, problem = session.solver, session.deadline, 0, None
    try:
        with session.running():
            if not solver.complete:
                raise LimitError(f"{solver.name} is not a complete solver, so it cannot count")
            asked = session.satisfaction_model(model, optimal)
            for part in session.ask(asked, lambda: count_in_parts(solver, asked, names, deadline)):
                total += part
    except (Exception, SystemExit) as error:
        if is_callers_error(error):
            raise
        problem = error
    refused = isinstance(problem, LimitError)
    return Run(
        count=total, error=None if problem is None else describe_error(problem), refused=refused, **session.measured()
    )


def is_callers_error(error: BaseException) -> bool:
    return raised_by_constraint(error) or (isinstance(error, InputError) and not isinstance(error, LimitError))


def different_counts(runs: Sequence[Run]) -> Iterator[Disagreement]:
    def known(run: Run) -> Knowledge:
        return Knowledge.counted(run.count or 0) if run.complete else Knowledge(run.count or 0)

    def claim(run: Run) -> str:
        return f"{run.solver} counts {'' if run.complete else 'at least '}{run.count}"

    for one, other in combinations(runs, 2):
        if contradiction(known(one), known(other)):
            yield Disagreement(f"{claim(one)} solutions, but {claim(other)}")
