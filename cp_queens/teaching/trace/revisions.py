"""Listens to the backtracker's inference, and notes each revision, with what it removed and why."""

from collections.abc import Sequence
from dataclasses import replace

from cp_queens.modelling.domain import Domain, sentence
from cp_queens.modelling.expressions import Constraint, Expression, Variable, shown
from cp_queens.modelling.model import Model
from cp_queens.propagators.base import Propagator
from cp_queens.solvers.backtrack.listener import Listener
from cp_queens.solvers.backtrack.state import State
from cp_queens.teaching.trace.blame import Blame, words_suffice
from cp_queens.teaching.trace.open_squares import SquareFinder
from cp_queens.teaching.trace.steps import Reason, Removal, Revision
from cp_queens.teaching.trace.wording import Wording

MAX_VALUES = 20_000
MAX_BLAMED = 16


class Reviser(Listener):
    givens_first = True

    def __init__(self, model: Model, words: Wording, has_queue: bool, room: int) -> None:
        """Each revision takes one unit of `room`, and one for each name in its queues. Then no more are kept."""
        self.model, self.has_queue, self.room = model, has_queue, room
        self.finder, self.words = SquareFinder(model.board), words
        self.better: Expression | None = None
        """The constraint that the objective beats the best solution so far."""
        self.removals: list[Removal] = []
        self.revisions: list[Revision] = []
        self.chosen: dict[Variable, int] = {}
        """The value that this step tries. The reason for a conflict takes it as known."""
        self.emptied: Variable | None = None
        self.conflict: Reason | None = None
        self._open: tuple[Propagator, Variable | None, Sequence[Propagator], int] | None = None
        """The revision that is under way, with the number of removals before it."""
        self._repeating = False
        """Arc consistency has seen all that a given implies, before that is assigned."""

    def started(self, state: State) -> None:
        self.state, self.blame = state, Blame(state.domains)

    def given(self, variable: Variable, value: int) -> None:
        self.close()
        self._repeating = self.has_queue

    def restart(self, chosen: dict[Variable, int]) -> None:
        """Forget the last step's inference."""
        self.removals, self.revisions, self.chosen = [], [], chosen
        self.emptied, self.conflict, self._repeating = None, None, False

    def revising(self, propagator: Propagator, cause: Variable | None, waiting: Sequence[Propagator]) -> None:
        # A constraint can have several propagators. Together they are one revision.
        if self._open and self._open[0].constraint is propagator.constraint and self._open[1] is cause:
            self._open = self._open[0], cause, waiting, self._open[3]
        else:
            self.close(following=cause)
            self._open = propagator, cause, waiting, len(self.removals)

    def removed(self, variable: Variable, value: int, constraint: Expression, cause: Variable | None) -> None:
        domains = self.state.domains
        states = self.finder.of(variable, domains)
        squares = self.finder.supposing(variable, value, domains).open - states.open
        culprits = self._culprits(constraint, {variable: value}, cause)
        is_simple = bool(self.state.why and self.blame.clash(constraint, variable, {variable: value}, cause))
        reason = self._reason(constraint, culprits, variable, is_simple)
        left = shown(min(domains[variable]), variable.labels) if len(domains[variable]) == 1 else None
        self.removals.append(
            Removal(variable.name, shown(value, variable.labels), squares, reason, states.certain, left)
        )
        if not domains[variable]:
            self.emptied = variable

    def rejected(self, constraint: Expression) -> None:
        if self.emptied is not None:
            self.conflict = self.removals[-1].reason
        else:
            self.conflict = self._reason(constraint, self._culprits(constraint, self.chosen))
        self.close()

    def close(self, following: Variable | None = None) -> None:
        """End the revision that is under way. `following` is the cause of the next, which has left the queue."""
        if self._open is None:
            return
        (propagator, cause, waiting, start), self._open = self._open, None
        constraint, removals = propagator.constraint, tuple(self.removals[start:])
        is_routine = cause is None or self._repeating or not self._is_arc(constraint)
        if self.room < 0 or (is_routine and not removals and self.conflict is None):
            return
        later = dict.fromkeys(each.constraint for each in waiting if each.constraint is not constraint)
        links = {each: link for each in later if self._is_arc(each) and (link := self.words.link(each)) is not None}
        revision = Revision(
            constraint=self.words.describe(constraint),
            cause=None if cause is None else cause.name,
            removals=removals,
            conflict=self.conflict,
            emptied=None if self.emptied is None else self.emptied.name,
            waiting=tuple(map(self.words.describe, links)),
            waiting_links=tuple(links.values()),
            link=self.words.link(constraint),
            method=propagator.method,
            ends=tuple(x.name for x in constraint.scope) if len(constraint.scope) == 2 else (),
        )
        if self.has_queue:
            revision = replace(revision, queue=self._queued(cause, None if waiting else following))
        self.room -= 1 + len(revision.waiting) + len(revision.queue or ())
        self.revisions.append(revision)

    def _is_arc(self, constraint: Expression) -> bool:
        """A constraint on one variable has nothing to add after the first pass, and nor has one of the search's own."""
        is_wide = len(constraint.scope) > 1 or constraint is self.model.objective
        return is_wide and self.words.link(constraint) is not None

    def _culprits(
        self, constraint: Expression, supposed: dict[Variable, int], cause: Variable | None = None
    ) -> list[Variable]:
        if constraint is self.model.objective and self.better is not None:
            return self.blame.culprits(self.better, supposed)
        if not isinstance(constraint, Constraint):  # the objective is undefined
            return list(constraint.scope)
        return self.blame.culprits(constraint, supposed, cause)

    def _queued(self, cause: Variable | None, following: Variable | None) -> tuple[str, ...]:
        """After the first pass, every variable is in the queue."""
        queue = self.state.domains if cause is None else [following, *self.state.changed]
        return tuple(x.name for x in queue if x is not None)

    def _reason(
        self, constraint: Expression, culprits: list[Variable], victim: Variable | None = None, is_simple: bool = False
    ) -> Reason:
        """A simple reason, such as a clue in the same row, takes the place of the propagator's own words."""
        domains, why = self.state.domains, None if is_simple else self.state.why
        named = (each for part in why or () for each in (part if isinstance(part, list) else [part]))
        in_words = [x for each in named if isinstance(each, Domain) for x in each.term.scope if x is not victim]
        more = [] if in_words and words_suffice(constraint) else sorted(culprits, key=lambda x: x.index)
        culprits = list(dict.fromkeys([*in_words, *more]))
        fixed = {x: min(domains[x]) for x in culprits if len(domains[x]) == 1}
        marks = {x: mark for x, value in fixed.items() if (mark := self.finder.mark(x, value))}
        pieces = {x: (square, kind) for x, (square, kind) in marks.items() if kind}
        listed = culprits[:MAX_BLAMED]
        return Reason(
            self.words.describe(constraint),
            pieces=tuple(pieces.values()),
            variables=tuple(x.name for x in listed),
            detail=None if why is None else sentence(why),
            values=tuple(shown(fixed[x], x.labels) for x in listed) if len(fixed) == len(culprits) else (),
            link=self.words.link(constraint),
            forced=tuple(piece for x, piece in pieces.items() if x not in self.state.assignment),
            gaps=tuple(square for square, kind in marks.values() if not kind),
            unmarked=tuple(x.name for x in culprits if x not in marks)[:MAX_BLAMED],
        )
