"""The rules by which `solve` ends before a proof: `target`, `gap` and `patience`."""

import math
from collections.abc import Sequence
from numbers import Real

from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.questions.results import StopReason
from cp_queens.runtime.deadline import Deadline

Target = float | Sequence[float]
"""An objective value; for ranked objectives, one for each rank."""


class Stopping:
    """Follows the solutions of one search. Its `is_due` is the stop rule of the deadline, so any thread may call it."""

    def __init__(
        self,
        model: Model,
        deadline: Deadline,
        gap: float | None = None,
        target: Target | None = None,
        patience: float | None = None,
    ) -> None:
        if gap is not None and not (_is_number(gap) and gap >= 0):
            raise InputError(f"the gap must be a number, 0 or more, such as 0.01 for 1%, not {gap!r:.40}")
        if patience is not None and not (_is_number(patience) and patience >= 0):
            raise InputError(f"the patience must be a number of seconds, 0 or more, not {patience!r:.40}")
        self._model, self._deadline, self._gap, self._patience = model, deadline, gap, patience
        self._target_costs = None if target is None else _costs(model, _checked_target(model, target))
        self._best: Objective | None = None
        self._has_reached_target = False
        self._waiting_since: float | None = None
        self.has_rules = any(rule is not None for rule in (gap, target, patience))
        self.reason: StopReason | None = None
        """The first rule that held."""

    def pause(self) -> None:
        """A better solution has come. The time to check it, and to show it to the caller, is no waiting."""
        self._waiting_since = None

    def resume(self, best: Objective) -> None:
        """The search goes on, for a solution that is better than `best`."""
        self._best, self._waiting_since = best, self._deadline.elapsed
        if self._target_costs is not None:
            values = best if isinstance(best, tuple) else (best,)
            self._has_reached_target = _costs(self._model, values) <= self._target_costs

    def is_due(self) -> bool:
        if self.reason is None:
            if self._has_reached_target:
                self.reason = "target"
            elif self.is_within_gap():
                self.reason = "gap"
            elif self._is_out_of_patience():
                self.reason = "patience"
        return self.reason is not None

    def is_within_gap(self) -> bool:
        if self._gap is None or (best := self._best) is None:
            return False
        bound = objective_bound(self._model, self._deadline, best)
        return bound is not None and relative_gap(best, bound) <= self._gap

    def _is_out_of_patience(self) -> bool:
        if self._patience is None or (since := self._waiting_since) is None:
            return False
        return self._deadline.elapsed - since >= self._patience and not self._deadline.expired


def _is_number(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, Real):
        return False
    return isinstance(value, int) or math.isfinite(value)  # an int may be too large for a float


def _checked_target(model: Model, target: Target) -> Sequence[float]:
    ranks = len(model.goals)
    if not ranks:
        raise ModelError("a target is a value of the objective, and this model has no objective")
    values = target if isinstance(target, Sequence) else [target]
    if len(values) != ranks or not all(map(_is_number, values)):
        wanted = "a number" if ranks == 1 else f"{ranks} numbers, one for each rank of the objective"
        raise InputError(f"the target must be {wanted}, not {target!r:.40}")
    return values


def _costs(model: Model, values: Sequence[float]) -> list[float]:
    """With the signs that make less better. Lists compare as ranks do: by the first place where they differ."""
    return [goal.sign * value for goal, value in zip(model.goals, values)]


def objective_bound(model: Model, deadline: Deadline, best: Objective | None) -> Objective | None:
    """The bound that the solver has proved so far. It may be about better solutions only, so `best` caps it."""
    cost, settled = deadline.progress.bound, deadline.progress.settled if len(model.goals) > 1 else ()
    if not model.goals or (cost is None and not settled):
        return None
    bounds, values = list(settled), best if isinstance(best, tuple) else [best] * len(model.goals)
    for goal, value in list(zip(model.goals, values))[len(settled) :]:
        least, cost = goal.span[0] if cost is None else cost, None
        bounds.append(goal.sign * (least if value is None else min(least, goal.sign * value)))
    return tuple(bounds) if len(bounds) > 1 else bounds[0]


def relative_gap(value: Objective, bound: Objective) -> float:
    """For ranked objectives, the largest gap of any rank."""
    pairs = zip(value, bound) if isinstance(value, tuple) and isinstance(bound, tuple) else [(value, bound)]
    return max(0 if a == b else abs(a - b) / abs(a) if a else math.inf for a, b in pairs)  # type: ignore
