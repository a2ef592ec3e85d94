"""`explain`: why a model has no solution, or where its solutions put their pieces."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from cp_queens.inputs.minizinc.mzn_model import MznModel
from cp_queens.modelling.board import clue
from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import Constraint, Variable, shown
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Square
from cp_queens.questions.explain.conflicts import (
    Member,
    blaming_all,
    conflicts_with,
    fewer_culprits,
    members,
    nearby_core,
)
from cp_queens.questions.explain.excerpts import binding
from cp_queens.questions.explain.faults import Fault, faults
from cp_queens.questions.explain.mzn_conflicts import DECLARATIONS, conflicts_in_file
from cp_queens.questions.explain.usage import Usage
from cp_queens.questions.over import Over, projection
from cp_queens.questions.results import Measured
from cp_queens.questions.session import Session, require_model
from cp_queens.solvers.registry import SolverChoice, as_solver

MAX_SIDE = 1000
MAX_SPELLED = 100
"""In a larger domain, impossible values are given as ranges."""


@displayed
@dataclass(frozen=True, kw_only=True)
class Explanation(Measured):
    """Unless the explanation is complete, the conflict may not be minimal and the counts are lower bounds."""

    model: Model = field(repr=False)
    satisfiable: bool | None
    """Whether there is a solution. None if that is not known."""
    conflict: tuple[Member, ...] = ()
    """With no solution: constraints that cannot hold together."""
    rules_conflict: bool = field(default=False, repr=False)
    """Whether the members are the puzzle's own rules. If not, they conflict given the rules."""
    only_best: bool = field(default=False, repr=False)
    count: int = 0
    """The number of solutions."""
    usage: Mapping[Square, int] = field(default_factory=dict, repr=False)
    """For each square of the board, how many solutions have a piece there."""
    values: Mapping[str, Mapping[Any, int]] = field(default_factory=dict, repr=False)
    """Without a board: for each variable, how many solutions give it each value or label."""
    settled: bool = field(default=False, repr=False)
    """Whether `forced` and `impossible` are proved although the counts are not complete."""

    @property
    def forced(self) -> tuple[str, ...]:
        """The squares that every solution uses. Without a board, the values that they share, as in `x[0] = 1`."""
        if self.usage or not self._is_proved:
            return self._used(self.count)
        return tuple(f"{name} = {min(counts)}" for name, counts in self.values.items() if len(counts) == 1)

    @property
    def impossible(self) -> tuple[str, ...]:
        """The squares that no solution uses. Without a board, the values, as in `x = 1` or `x = 1..900`."""
        if self.usage or not self._is_proved:
            return self._used(0)
        listed = (x for x in self.model.variables if x.name in self.values)
        return tuple(f"{x.name} = {each}" for x in listed for each in _unused(x, self.values[x.name]))

    @property
    def _is_proved(self) -> bool:
        return self.complete or self.settled

    def _used(self, times: int) -> tuple[str, ...]:
        squares = [square for square, used in self.usage.items() if used == times and self._is_proved]
        return tuple(self.model.board.name(square) for square in sorted(squares, key=lambda s: (s[1], -s[0])))

    @property
    def reason(self) -> str | None:
        """The conflict in one sentence, where its pieces break a rule just by standing there."""
        attack = _attack(self.model, self.conflict)
        return attack.text if attack and len(attack.squares) == len(self.conflict) else None


def explain(
    model: Model,
    *,
    solver: SolverChoice = "auto",
    time_limit: float | None = None,
    over: Over = None,
    optimal: bool | None = None,
) -> Explanation:
    """A minimal set of constraints that conflict; or, if there are solutions, how many use each square.

    With an objective, only the best solutions are counted, unless `optimal` is False.
    """
    model, session = require_model(model).copy(), Session(as_solver(solver), time_limit)
    if model.has_named_axes and model.board is None:
        model.rule_count = 0  # a planner can change any rule, so none is taken as given
    counted, names = projection(model, over)
    if not session.solver.complete:
        raise LimitError(f"{session.solver.name} can neither count nor refute, so it cannot explain; try auto")
    if model.board is not None and max(model.board.rows, model.board.columns) > MAX_SIDE:
        raise LimitError(f"explain takes boards up to the limit of {MAX_SIDE} squares a side")
    found: dict[str, Any] = {"satisfiable": None}
    with session.running():
        core = None if isinstance(model, MznModel) else nearby_core(session, model, _last_added(model))
        found["satisfiable"] = core is None and session.one_solution(model.without_objective()) is not None
        if found["satisfiable"]:
            found["only_best"] = model.objective is not None and optimal is not False
            Usage(session, session.satisfaction_model(counted, found["only_best"]), names, found).run()
        else:
            _find_conflict(session, model, core, found)
    return session.deliver(Explanation(model=model, **found, **session.measured()))


def _unused(x: Variable, used: Mapping[Any, int]) -> Iterator[object]:
    if x.labels or len(x.domain) <= MAX_SPELLED:
        yield from (each for value in x.domain if (each := shown(value, x.labels)) not in used)
        return
    places = [-1, *sorted(bisect_left(x.domain, value) for value in used), len(x.domain)]
    for before, after in pairwise(places):
        if after - before > 1:
            first, last = x.domain[before + 1], x.domain[after - 1]
            yield first if first == last else f"{first}..{last}"


def _last_added(model: Model) -> Sequence[Constraint]:
    """The last constraint, with the rest of its group. It is often what took the last solution away."""
    last = model.constraints[-1:]
    name = model.name_of(last[0]) if last else None
    return last if name is None else [each for each in model.constraints if model.name_of(each) == name]


def _find_conflict(session: Session, model: Model, core: list[Constraint] | None, found: dict[str, Any]) -> None:
    """Keep the smallest conflict so far in `found`. A `core` has constraints that are known to conflict."""
    rules, added = model.constraints[: model.rule_count], model.constraints[model.rule_count :]
    background = model.keeping(rules).without_objective()
    is_core_in_rules = core is not None and set(core) <= set(rules)
    if not added or is_core_in_rules or (binding(background.constraints) and session.one_solution(background) is None):
        core = core if is_core_in_rules else None
        background, added, found["rules_conflict"] = model.keeping(()).without_objective(), rules, True
        if isinstance(model, MznModel):
            for parts in conflicts_in_file(session, model.rules_only()):
                found["conflict"] = parts or (Member(DECLARATIONS),)
            return
    if core is not None and model.board is None:  # to put thousands of other constraints into words takes long
        touched = {model.name_of(each) or each for each in core}
        added = tuple(each for each in added if (model.name_of(each) or each) in touched)
    suspects = members(model, added)
    if not found.get("rules_conflict") and (attack := _attack(model, suspects)):  # the easiest conflict to read
        suspects, core = [member for member in suspects if _placed(member) in attack.squares], None
    if model.has_named_axes:
        suspects = list(blaming_all(suspects))
    for conflict in conflicts_with(session, background, suspects, core):
        found["conflict"] = tuple(suspects[i] for i in conflict)
    if not found["conflict"]:
        raise ModelError(f"there is no solution, because the objective {model.objective} is never defined")
    if model.has_named_axes:
        for narrowed in fewer_culprits(session, background, found["conflict"]):
            found["conflict"] = narrowed


def _placed(member: Member) -> Square | None:
    found = clue(member.constraints[0]) if len(member.constraints) == 1 else None
    return found[0] if found and found[1] else None


def _attack(model: Model, suspects: Iterable[Member]) -> Fault | None:
    """A rule that some of the placed pieces break, whatever else stands on the board."""
    placed = sorted({square for square in map(_placed, suspects) if square})
    if len(placed) < 2 or model.board is None or not model.board.by_row:  # elsewhere a clue may leave the piece open
        return None
    rules = model.keeping(model.constraints[: model.rule_count])
    rules.rule_count = model.rule_count
    found = faults(rules, [(square, 1) for square in placed], whole=False)
    return next((fault for fault in found if len(fault.squares) > 1), None)
