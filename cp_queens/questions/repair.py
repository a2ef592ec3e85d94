"""`repair`: the fewest named groups of constraints to drop, so that what is left has a solution."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from cp_queens.inputs.minizinc.mzn_model import MznModel
from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import AllOf, AnyOf, Constraint, Sum
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.explain.mzn_conflicts import smaller_conflicts, solution_without
from cp_queens.questions.results import Measured
from cp_queens.questions.session import Session, TimeLimit, require_model
from cp_queens.questions.solve import solve
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.registry import SolverChoice, as_solver

Repairs = Generator[tuple[tuple[str, ...], Solution], None, None]
"""Ever better repairs: the names to drop, and a solution of what is left."""
MAX_CONFIRMED = 8
"""With up to so many groups, a MiniZinc model's repair is proved without switches too. That can take 2**8 steps."""
LEAST_SECONDS = 2.0
"""The search for a solution that breaks the dropped groups in few places may always take so long."""


@displayed
@dataclass(frozen=True, kw_only=True)
class Repair(Measured):
    """Unless the repair is complete, fewer groups may be enough."""

    dropped: tuple[str, ...]
    """The names of the groups to drop."""
    solution: Solution | None
    """A solution of what is left. If there is none and the result is complete, no repair exists."""

    def __bool__(self) -> bool:
        return self.solution is not None


def repair(
    model: Model,
    *,
    keep: Iterable[str] | str = (),
    solver: SolverChoice = "auto",
    time_limit: TimeLimit = None,
    on_repair: Callable[[tuple[str, ...]], object] | None = None,
) -> Repair:
    """The fewest named groups to drop. Constraints without a name stay, and so do the groups in `keep`.

    The objective plays no part. `on_repair` is called with the names of each repair that is better than the last.
    """
    kept = require_model(model).known_names(keep)
    names = [name for name in model.groups if name not in kept]
    session, best, dropped = Session(as_solver(solver), time_limit), None, tuple[str, ...]()
    if isinstance(model, MznModel) and not set(names).isdisjoint(model.file_names):
        repairs = _mzn_repairs(session, model, names)
    else:
        repairs = _repairs(session, model, names)
    with session.running(), closing(repairs):
        for broken, solution in repairs:
            is_new = best is None or broken != dropped
            best, dropped = solution, broken
            if on_repair and is_new:
                on_repair(dropped)
        if best is not None and dropped and model.has_named_axes:
            best = _with_few_places(session, model, dropped, best)
    if best is not None and model.has_named_axes:
        groups = model.groups
        dropped = tuple(model.located(name, (c for c in groups[name] if not best[c])) for name in dropped)
    return session.deliver(Repair(dropped=dropped, solution=best, **session.measured()))


def _with_few_places(session: Session, model: Model, dropped: Sequence[str], known: Solution) -> Solution:
    """A solution that breaks the dropped groups in few places. This takes about as long as the repair has taken."""
    rest, groups = model.without_rules(dropped), model.groups
    nearest = rest.without_objective()
    nearest.minimize(Sum(~constraint for name in dropped for constraint in groups[name]))
    seconds = min(max(session.seconds, LEAST_SECONDS), session.deadline.remaining / 2)
    found = solve(nearest, solver=session.solver, time_limit=seconds, hint=known)
    if found.solution is None or found.objective >= known[nearest.objective]:
        return known
    return rest.solution(found.solution.flat)


def _repairs(session: Session, model: Model, names: Sequence[str]) -> Repairs:
    every = model.groups
    groups = {name: AllOf(every.get(name, ())) for name in names}
    relaxed = model.without_objective().without_rules(groups)
    own = set(model.constraints[: model.rule_count])
    rules = [~group for group in groups.values() if not own.isdisjoint(group.operands)]
    _minimize_dropped(relaxed, [~group for group in groups.values()], rules)
    with closing(session.found(relaxed)) as repairs:
        for found in repairs:
            session.checked(relaxed, found)
            broken = tuple(name for name, group in groups.items() if not found[group])
            yield broken, model.without_rules(broken).solution(found.flat)


def _minimize_dropped(model: Model, dropped: Sequence[Constraint], rules: Sequence[Constraint]) -> None:
    """Of two repairs of one size, the better one drops fewer of the puzzle's own rules."""
    model.minimize(*map(Sum, [dropped, rules] if 0 < len(rules) < len(dropped) else [dropped]))


def _mzn_repairs(session: Session, model: MznModel, names: Sequence[str]) -> Repairs:
    """Search with a switch on each group of the file. The last solution is of the file without the dropped groups.

    MiniZinc cannot switch every global constraint, and a variable may need a group for its bounds.
    """
    in_file, dropped = set(model.file_names), None
    try:
        with enforced(session.deadline, within=None):
            switched = model.with_switches([name for name in names if name in in_file])
    except ModelError:
        pass
    else:
        shown = [name for name in switched.declarations if name not in switched.hidden]
        for dropped, found in _repairs(session, switched, names):
            yield dropped, found.project(shown)
    if dropped is None or (solution := solution_without(session, model, dropped)) is None:
        yield from _repairs_from_conflicts(session, model, names)
        return
    yield dropped, solution
    if dropped and len(names) <= MAX_CONFIRMED:  # a function that is wrongly marked as total holds despite its switch
        yield from (each for each in _repairs_from_conflicts(session, model, names) if len(each[0]) < len(dropped))


def _repairs_from_conflicts(session: Session, model: MznModel, names: Sequence[str]) -> Repairs:
    """Drop the fewest groups that take a member from each known conflict, until no other conflict is left."""
    if solution_without(session, model, names) is None:
        return
    choice, in_file = Model(), set(model.file_names)
    drops = dict(zip(names, choice.bool_vars("drop", len(names))))
    _minimize_dropped(choice, list(drops.values()), [drops[name] for name in names if name in in_file])
    dropped: tuple[str, ...] = ()
    while (solution := solution_without(session, model, dropped)) is None:
        left = [name for name in names if name not in dropped]
        *_, conflict = smaller_conflicts(session, model, left, dropped)
        choice.add(AnyOf(drops[name] for name in left if name in conflict))
        chosen = session.best(choice)
        assert chosen is not None, "to drop all the groups is a repair"
        dropped = tuple(name for name in names if chosen[drops[name]])
    yield dropped, solution
