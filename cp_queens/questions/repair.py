"""`repair`: the fewest named groups of constraints to drop, so that what is left has a solution."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from cp_queens.modelling.display import displayed
from cp_queens.modelling.expressions import AllOf, Sum
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.results import Measured
from cp_queens.questions.session import Session, TimeLimit, require_model
from cp_queens.solvers.registry import as_solver


@displayed
@dataclass(frozen=True, kw_only=True)
class Repair(Measured):
    """Unless it is complete, fewer groups may be enough."""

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
    solver: Any = "auto",
    time_limit: TimeLimit = None,
    on_repair: Callable[[tuple[str, ...]], object] | None = None,
) -> Repair:
    """The fewest named groups to drop. Constraints without a name stay, and so do the groups in `keep`.

    The objective plays no part. `on_repair` is called with the names of each repair that is better than the last.
    """
    kept = require_model(model).known_names(keep)
    groups = {name: AllOf(group) for name, group in model.groups.items() if name not in kept}
    relaxed = model.without_objective().without_rules(groups)
    # Of two repairs of one size, the better one drops fewer of the puzzle's own rules.
    own = set(model.constraints[: model.rule_count])
    rules = [group for group in groups.values() if not own.isdisjoint(group.operands)]
    ranks = [groups.values(), rules] if 0 < len(rules) < len(groups) else [groups.values()]
    relaxed.minimize(*(Sum(~group for group in rank) for rank in ranks))
    session, best, dropped = Session(as_solver(solver), time_limit), None, tuple[str, ...]()
    with session.running(), closing(session.found(relaxed)) as repairs:
        for found in repairs:
            session.checked(relaxed, found)
            broken = tuple(name for name, group in groups.items() if not found[group])
            best, dropped = model.without_rules(broken).solution(found.flat), broken
            if on_repair:
                on_repair(dropped)
    return session.deliver(Repair(dropped=dropped, solution=best, **session.measured()))
