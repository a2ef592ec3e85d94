"""Minimal conflicts: a set of constraints with no solution, from which no member can be dropped."""

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import islice
from typing import Self

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, Constraint
from cp_queens.modelling.model import Model
from cp_queens.modelling.places import places_of
from cp_queens.questions.explain.excerpts import Excerpt, binding, can_be_restated, neighbourhoods, variables_in
from cp_queens.questions.session import Session
from cp_queens.runtime.deadline import Attempt
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.incremental import Incremental

Refute = Callable[[list[int], list[int]], list[int] | None]
"""Given the needed and the suspect units by number: the suspects that conflict with the needed ones, or None if
together they have a solution."""

FEW_VARIABLES = 100
"""A model with no more variables than this is always asked as a whole."""
NEARBY_SHARE = 0.25
"""The search for a nearby core uses at most this share of the variables, and of the time that is left."""
NEARBY_SECONDS = 1.5
CULPRIT_CORE_SECONDS, CULPRIT_SHRINK_SECONDS = 3.0, 0.6
"""The time to find a core of single constraints, and then to shrink it. After it, some culprits may be spare."""


class Member(str):
    """The text of one unit of a conflict: a placed queen, a blocked square, or all that was added under one name."""

    constraints: tuple[Constraint, ...]
    culprits: tuple[Constraint, ...]
    """Those of its constraints that are at fault: the culprits of all members still conflict.

    It is empty unless the model has named axes.
    """

    def __new__(cls, text: str, constraints: Sequence[Constraint] = (), culprits: Sequence[Constraint] = ()) -> Self:
        member = super().__new__(cls, text)
        member.constraints, member.culprits = tuple(constraints), tuple(culprits)
        return member

    @property
    def text(self) -> str:
        return str(self)

    @cached_property
    def places(self) -> tuple[str, ...]:
        """The labels of the culprits' places, such as `Ann, 3`."""
        return places_of(self.culprits)

    @cached_property
    def whole(self) -> Constraint:
        return AllOf(self.constraints)


def members(model: Model, constraints: Sequence[Constraint]) -> list[Member]:
    units: dict[object, list[Constraint]] = defaultdict(list)
    for constraint in constraints:
        units[model.name_of(constraint) or constraint].append(constraint)
    return [Member(model.name_of(unit[0]) or model.describe(unit[0]), tuple(unit)) for unit in units.values()]


def conflicts_with(
    session: Session, background: Model, units: Sequence[Member], core: Sequence[Constraint] | None = None
) -> Generator[list[int], None, None]:
    """Ever smaller sets of units that conflict with the background, as all together must. The last is minimal.

    A `core` has constraints of the units and of the background that are known to conflict.
    """
    suspects = list(range(len(units)))
    if core is None:
        yield suspects
        with closing(_Refuter(session, background, [unit.whole for unit in units], suspects)) as refute:
            yield from _from_first_core(suspects, refute)
        return
    # To drop a unit takes a proof, which is far quicker within the core. To keep a unit takes a solution, and that
    # must satisfy the other units and the background as a whole. So the conflict is shrunk twice.
    in_core = set(core)
    parts = [[each for each in unit.constraints if each in in_core] for unit in units]
    suspects = [place for place in suspects if parts[place]]
    yield suspects
    rules = binding(background.constraints)
    rules_in_core = background.keeping(each for each in rules if each in in_core)
    with closing(_Refuter(session, rules_in_core, list(map(AllOf, parts)), suspects)) as refute:
        for smaller in _from_first_core(suspects, refute):
            yield (suspects := smaller)
    if not all(map(in_core.issuperset, [rules, *(units[place].constraints for place in suspects)])):
        with closing(_Refuter(session, background, [unit.whole for unit in units], suspects)) as refute:
            yield from shrink(suspects, refute)


def shrinking_conflicts(session: Session, questions: Incremental, units: Sequence[Member]) -> Iterator[list[int]]:
    """The same as `conflicts_with`, in a solver's session that the caller has opened on the background."""

    def refute(needed: list[int], suspects: list[int]) -> list[int] | None:
        return _suspects_in_core(session, questions, lambda place: units[place].whole, needed, suspects)

    return _from_first_core(list(range(len(units))), refute)


def nearby_core(session: Session, model: Model, start: Sequence[Constraint]) -> list[Constraint] | None:
    """Some constraints near those of `start` that have no solution, if a short search finds them.

    None says nothing about the model.
    """
    if not _may_use_excerpts(session, model):
        return None
    constraints = binding(model.constraints)
    most_variables, plain = int(NEARBY_SHARE * len(model.variables)), model.without_objective()
    with _briefly(session, min(NEARBY_SECONDS, NEARBY_SHARE * session.deadline.remaining)) as brief:
        for near in neighbourhoods(constraints, variables_in(start), most_variables, brief.deadline.check):
            # They are not assumptions here, because a solver reasons better about constraints that always hold.
            with closing(_Refuter(brief, plain.keeping(near), [], [])) as refute:
                if refute([], []) is not None:
                    return near
    return None


def blaming_all(conflict: Sequence[Member]) -> tuple[Member, ...]:
    """The members, with all their constraints as culprits."""
    return tuple(Member(member, member.constraints, member.constraints) for member in conflict)


def fewer_culprits(session: Session, background: Model, conflict: Sequence[Member]) -> Iterator[tuple[Member, ...]]:
    """A minimal conflict again and again, with ever fewer culprits. The last are minimal if there was time."""
    owners = [place for place, member in enumerate(conflict) for _ in member.constraints]
    singles = [Member(member, [each]) for member in conflict for each in member.constraints]
    if len(singles) == len(conflict):
        return

    def blaming(places: list[int]) -> tuple[Member, ...]:
        culprits: list[list[Constraint]] = [[] for _ in conflict]
        for place in places:
            culprits[owners[place]] += singles[place].constraints
        return tuple(Member(member, member.constraints, own) for member, own in zip(conflict, culprits))

    with _briefly(session, CULPRIT_CORE_SECONDS) as brief:
        # Every member takes part in the conflict, so the one with the fewest variables shows best where it is.
        start = min(conflict, key=lambda member: len(variables_in(member.constraints)))
        core = nearby_core(brief, background.given([each.constraints for each in conflict]), start.constraints)
        with closing(conflicts_with(brief, background, singles, core)) as conflicts:
            yield from map(blaming, islice(conflicts, 2))  # all the suspects, and then the solver's first core
            brief.deadline.extend(min(CULPRIT_SHRINK_SECONDS - brief.deadline.remaining, 0))
            yield from map(blaming, conflicts)


@contextmanager
def _briefly(session: Session, seconds: float) -> Iterator[Session]:
    """A session for work that may be left undone. If it is too long or too large, only the block ends."""
    brief = Session(session.solver, Attempt(seconds, session.deadline))
    try:
        with session.deadline.timing("search"), enforced(brief.deadline):
            yield brief
    except (TimeoutError, GaveUp, LimitError):
        session.deadline.check()


def _may_use_excerpts(session: Session, model: Model) -> bool:
    """A solver that the user has named gets the user's own variables. It may know them by their names."""
    return session.solver.delegates and len(model.variables) > FEW_VARIABLES


class _Refuter:
    """A `Refute` for conditions over a background. It moves to an excerpt when few variables are still in play."""

    def __init__(
        self, session: Session, background: Model, conditions: Sequence[Constraint], suspects: list[int]
    ) -> None:
        """Questions may use only the `suspects`, and after a conflict only the conditions of that conflict."""
        self._session, self._conditions = session, conditions
        self._rules = binding(background.constraints)
        self._model = background
        self._excerpt: Excerpt | None = None
        self._questions: Incremental | None = None
        self._latest_conflict: list[int] | None = suspects
        """The conditions that are still in play, if they have changed since the last question."""

    def __call__(self, needed: list[int], suspects: list[int]) -> list[int] | None:
        if self._latest_conflict is not None:
            self._focus_on(self._latest_conflict)
        try:
            if self._questions is None:
                self._questions = self._session.solver.incremental(self._model)
            core = _suspects_in_core(self._session, self._questions, self._condition, needed, suspects)
        except LimitError:  # too large to translate as assumptions
            self.close()
            self._questions = Incremental(self._session.solver, self._model)
            core = _suspects_in_core(self._session, self._questions, self._condition, needed, suspects)
        self._latest_conflict = None if core is None else needed + core
        return core

    def _condition(self, place: int) -> Constraint:
        condition = self._conditions[place]
        return condition if self._excerpt is None else self._excerpt.restated(condition)

    def _focus_on(self, places: list[int]) -> None:
        """A new translation loses what the solver has learned, so it must at least halve the variables."""
        if not _may_use_excerpts(self._session, self._model):
            return
        constraints = [*self._rules, *(self._conditions[place] for place in places)]
        variables = variables_in(constraints)
        if 2 * len(variables) <= len(self._model.variables) and can_be_restated(constraints):
            self.close()
            self._excerpt = Excerpt(variables)
            self._model = self._excerpt.model.given(list(map(self._excerpt.restated, self._rules)))

    def close(self) -> None:
        if self._questions is not None:
            self._questions.close()
        self._questions = None


def _suspects_in_core(
    session: Session,
    questions: Incremental,
    condition: Callable[[int], Constraint],
    needed: list[int],
    suspects: list[int],
) -> list[int] | None:
    with session.working(questions.model):
        found = questions.solve(session.deadline, [condition(place) for place in (*needed, *suspects)])
    return [suspects[i - len(needed)] for i in questions.core if i >= len(needed)] if found is None else None


def _from_first_core(suspects: list[int], refute: Refute) -> Iterator[list[int]]:
    first = refute([], suspects)
    assert first is not None, "the units were to conflict"
    yield first
    yield from shrink(first, refute)


def shrink(suspects: list[int], refute: Refute) -> Iterator[list[int]]:
    """Deletion: drop a suspect, and keep it as needed if the rest then have a solution. While all go, drop more."""
    needed: list[int] = []
    streak = 0
    while suspects:
        run = 2 ** max(streak - 2, 0)
        rest, dropped = suspects[:-run], suspects[-run:]
        if (conflict := refute(needed, rest)) is not None:
            suspects, streak = conflict, streak + 1
            yield sorted(needed + suspects)
        elif len(dropped) > 1:
            streak = 0
        else:
            needed, suspects, streak = needed + dropped, rest, 0
