"""`compare`: the same model on several solvers, with every answer checked."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from cp_queens.harness.compare.against import SharedView, differences
from cp_queens.harness.compare.counts import counted, different_counts
from cp_queens.harness.compare.crosscheck import CrossCheck
from cp_queens.harness.compare.ledger import Ledger
from cp_queens.harness.compare.report import Disagreement, Report, Run, SecondReport
from cp_queens.inputs.published import published_count
from cp_queens.modelling.errors import InputError, LimitError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.questions.over import Over, projection
from cp_queens.questions.results import Interrupted
from cp_queens.questions.session import Session, require_model
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.registry import SolverChoice, as_solver

DEFAULT_SOLVERS = ("cpsat", "sat", "backtrack")


def compare(
    model: Model,
    *,
    solvers: Iterable[SolverChoice] = DEFAULT_SOLVERS,
    time_limit: float | None = None,
    over: Over = None,
    against: Model | None = None,
    optimal: bool | None = None,
) -> Report:
    """Check that the solvers give the same solutions, or with an objective the same optimum.

    `time_limit` is for each run. `against` is a second model that must have the same solutions. With
    `optimal`, a model with an objective is compared by its solutions: the best (True) or all (False).
    If a solver cannot list, such as `ganak`, only the counts are compared.
    """
    chosen = [as_solver(solver) for solver in ([solvers] if isinstance(solvers, str) else solvers)]
    if not chosen:
        raise InputError("compare needs at least one solver")
    model, names = projection(require_model(model), over)
    if not all(solver.can_list for solver in chosen) and (model.objective is None or optimal is not None):
        if against is not None:
            raise InputError("two models are compared by their solutions, so each solver must be able to list them")
        return _by_counts(model, names, chosen, time_limit, optimal)
    with closing(Ledger()) as ledger:
        checks = [CrossCheck(model, names, optimal, time_limit, ledger)]
        if against is not None:
            require_model(against)
            common = names and [name for name in names if name in against or name.partition("[")[0] in against]
            against, other_names = projection(against, common)
            shared = SharedView(model, against, names)
            checks.append(CrossCheck(against, other_names, optimal, time_limit, ledger, side=1))
            if len({check.optimising and tuple(goal.maximizing for goal in check.model.goals) for check in checks}) > 1:
                raise ModelError("the models' objectives do not match: say optimal=False (--no-optimal) or True")
            checks[0].view = checks[1].view = shared.view
        for check, solver in ((check, solver) for check in checks for solver in chosen):
            check.run(solver)
            if check.interrupted:
                break
        report, *others = map(_report, checks)
        if all(run.refused for run in report.runs):
            raise LimitError("\n".join(run.error or "" for run in report.runs))
        if others:
            between = differences(checks[0], checks[1], shared)
            found = (*report.disagreements, *others[0].disagreements, *between)
            report = replace(report, disagreements=found, against=SecondReport(**vars(others[0])))
    if any(check.interrupted for check in checks):
        raise Interrupted(report)
    return report


def _by_counts(
    model: Model, names: Sequence[str] | None, solvers: Sequence[Solver], time_limit: float | None, optimal: bool | None
) -> Report:
    runs = []
    for solver in solvers:
        runs.append(counted(session := Session(solver.plain(), time_limit), model, names, optimal))
        if session.interrupted:
            break
    if all(run.refused for run in runs):
        raise LimitError("\n".join(run.error or "" for run in runs))
    published = published_count(model) if names is None else None
    found = tuple(different_counts(runs)) or tuple(_wrong_totals(runs, published))
    return session.deliver(Report(model.name, tuple(runs), found, published, only_counts=True))


def _report(check: CrossCheck) -> Report:
    published = published_count(check.model) if check.names is None else None
    found = tuple(check.disagreements())
    # A witness says more than a wrong total, so the total is reported only where there is none.
    return Report(check.model.name, tuple(check.runs), found or tuple(_wrong_totals(check.runs, published)), published)


def _wrong_totals(runs: Sequence[Run], published: int | None) -> Iterator[Disagreement]:
    for run in runs:
        if published is not None and run.complete and run.count != published:
            yield Disagreement(f"{run.solver} found {run.count} solutions; the published count is {published}")
