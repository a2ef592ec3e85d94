"""Solvers take turns on one question, until one of them finishes."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cp_queens.inputs.user_code import raised_by_constraint
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Attempt, Deadline
from cp_queens.runtime.progress import Progress, best_bound
from cp_queens.runtime.shortage import ShortageError, shortages_named
from cp_queens.runtime.statistics import Statistics
from cp_queens.solvers.auto.turns import Turns
from cp_queens.solvers.backtrack.solver import Backtrack
from cp_queens.solvers.contract import GaveUp, Solver

TURN_SECONDS = 0.15
FIRST_ATTEMPT_SECONDS = 0.5
"""The first turn of a solver that cannot pause. Each of its turns is three times as long as the one before."""
PLENTY = 200
"""When a solver has found this many solutions, its speed is known."""
SLOWER_SHARE = 0.03
"""From then on, a solver that finds solutions more slowly gets only this share."""

Ask = Callable[[Solver, Deadline], Iterable[tuple[int, Any]]]
"""A solver's answers, each after its score: the number of solutions so far, or minus the cost."""


@dataclass(eq=False)
class Entrant:
    solver: Solver
    share: float = 1.0
    """How much time it gets, compared with the others."""
    can_pause: bool = True
    """If its search cannot pause, that is stopped at the end of a turn, and begins again in the next."""
    limit: float | None = None
    """The seconds after which it leaves the race. Only an entrant that runs alone has a limit."""
    score: int = field(default=0, init=False)
    seconds: float = field(default=0.0, init=False)
    turns: Turns | None = field(default=None, init=False)
    statistics: Statistics = field(default_factory=Statistics, init=False)
    progress: Progress = field(default_factory=Progress, init=False)


class Race:
    """With `is_counting`, the scores are numbers of solutions."""

    def __init__(self, model: Model, ask: Ask, deadline: Deadline, is_counting: bool = False) -> None:
        self._model, self._ask, self._deadline, self._is_counting = model, ask, deadline, is_counting
        self._record: int | None = None
        self._leader: Entrant | None = None
        """The entrant that finished, or else the one that holds the record."""
        self.is_over = False
        self._running: list[Entrant] = []
        self._failures: dict[str, Exception] = {}
        self._finder = deadline.progress.found_by
        self._bound = None if model.cost is None else deadline.progress.bound
        deadline.stats = Statistics()
        deadline.progress.bound, deadline.progress.checked = self._bound, None

    def answers(self, rounds: Iterable[Sequence[Entrant]]) -> Generator[Any, None, None]:
        """Each answer that scores more than all before it. A round begins when all in the round before have left."""
        yield from self.opening(self._with_last_resort(rounds))
        if not self.is_over:
            raise self._failure()

    def opening(self, rounds: Iterable[Sequence[Entrant]]) -> Generator[Any, None, None]:
        """The same, but it is no error if all leave."""
        for entrants in map(self._admitted, rounds):
            yield from self._round(entrants)
            if self.is_over:
                return

    def choice(self, rounds: Iterable[Sequence[Entrant]]) -> Solver:
        """The best solver to count with. The race goes on only until that is known, or the time is up."""
        for entrants in map(self._admitted, self._with_last_resort(rounds)):
            if len(entrants) == 1 and entrants[0].limit is None:
                return entrants[0].solver
            with suppress(TimeoutError), closing(self._round(entrants)) as answers:
                for _ in answers:
                    if (fastest := self._fastest()) and all(each.seconds for each in self._running):
                        return fastest.solver
            if self.is_over and self._leader:
                return self._leader.solver
            if left := [each for each in entrants if each.solver.name not in self._failures and each.limit is None]:
                return max(left, key=lambda each: each.score).solver
        raise self._failure()

    def _with_last_resort(self, rounds: Iterable[Sequence[Entrant]]) -> Iterator[Sequence[Entrant]]:
        """The reference needs no library and no thread, so it can run where the system allows no other solver."""
        try:
            with shortages_named():
                yield from rounds
        except ShortageError as error:  # the library of an entrant cannot be loaded
            self._failures["auto"] = error
        if any(isinstance(error, ShortageError) for error in self._failures.values()):
            self._failures.pop(Backtrack.name, None)
            yield [Entrant(Backtrack())]

    def _round(self, entrants: Sequence[Entrant]) -> Generator[Any, None, None]:
        return self._alone(entrants[0]) if len(entrants) == 1 else self._in_turns(entrants)

    def _alone(self, entrant: Entrant) -> Generator[Any, None, None]:
        """With no rival, a solver needs no thread."""
        run = self._deadline
        deadline = run if entrant.limit is None else Attempt(entrant.limit, run)
        deadline.stopwatch = run.stopwatch
        deadline.stats, entrant.progress = entrant.statistics, deadline.progress
        entrant.statistics.solver = entrant.solver.label
        try:
            with self._may_leave(entrant):
                for answer in self._records(entrant, self._ask(entrant.solver, deadline)):
                    with nullcontext() if deadline is run else deadline.paused():  # the reader's time is not its own
                        yield answer
                self._leader, self.is_over = entrant, True
        except TimeoutError:
            if deadline is run or not deadline.expired:
                raise
            run.check()
        finally:
            self._report(entrant)

    def _in_turns(self, entrants: Sequence[Entrant]) -> Generator[Any, None, None]:
        self._running = list(entrants)
        try:
            while self._running and not self.is_over:
                with self._may_leave(entrant := min(self._running, key=self._charge)):
                    yield from self._turn(entrant)
        finally:
            for entrant in entrants:
                self._stop(entrant)

    def _turn(self, entrant: Entrant) -> Iterator[Any]:
        search = partial(self._ask, entrant.solver)
        turns = entrant.turns = entrant.turns or Turns(search, self._deadline, not self._is_counting)
        turns.stats, turns.progress = entrant.statistics, entrant.progress
        end = entrant.seconds + (TURN_SECONDS if entrant.can_pause else FIRST_ATTEMPT_SECONDS + 2 * entrant.seconds)
        while entrant.seconds < end and not turns.relay.finished:
            self._deadline.check()
            entrant.seconds += turns.advance(end - entrant.seconds)
            yield from self._records(entrant, turns.relay.results())
        if turns.relay.finished:
            self._leader, self.is_over = entrant, True
        elif not (entrant.can_pause or turns.stopwatch.phase == "translation"):
            self._stop(entrant)

    def _stop(self, entrant: Entrant) -> None:
        if entrant.turns is not None:
            if entrant.turns.stopwatch.phase == "loading":  # a library that is stopped half way may not work again
                entrant.turns.relay.abandon()
            else:
                entrant.turns.relay.close()
            entrant.turns = None
            self._report(entrant)

    def _charge(self, entrant: Entrant) -> float:
        """The entrant's seconds, weighted by its share. The next turn goes to the entrant with the least."""
        return entrant.seconds / (entrant.share if self._fastest() in (None, entrant) else SLOWER_SHARE)

    def _fastest(self) -> Entrant | None:
        known = [each for each in self._running if self._is_counting and each.score >= PLENTY]
        return max(known, key=lambda each: each.score / each.seconds, default=None)

    def _records(self, entrant: Entrant, scored: Iterable[tuple[int, Any]]) -> Iterator[Any]:
        for entrant.score, answer in scored:
            if self._record is None or entrant.score > self._record:
                if entrant is not self._leader:
                    self._leader, self._finder = entrant, entrant.solver.label
                    self._report(entrant)
                elif self._bound is not None:
                    self._deadline.progress.bound = best_bound(self._bound, self._deadline.progress.bound)
                self._record = entrant.score
                yield answer

    def _report(self, entrant: Entrant) -> None:
        """The run gets the statistics of the leader, and the best bound of all."""
        shown = self._leader or entrant
        self._bound = best_bound(self._bound, self._deadline.progress.bound, entrant.progress.bound)
        if left := {name: str(error) for name, error in self._failures.items() if isinstance(error, ShortageError)}:
            shown.statistics["left"] = left
        self._deadline.stats, shown.statistics.solver = shown.statistics, shown.solver.label
        self._deadline.progress.bound, self._deadline.progress.found_by = self._bound, self._finder

    def _admitted(self, entrants: Sequence[Entrant]) -> list[Entrant]:
        for entrant in entrants:
            with self._may_leave(entrant):
                entrant.solver.admit(self._model)
        return [each for each in entrants if each.solver.name not in self._failures]

    @contextmanager
    def _may_leave(self, entrant: Entrant) -> Iterator[None]:
        """A solver that refuses the model, gives up or cannot get what it needs from the system leaves the race."""
        try:
            with shortages_named():
                yield
        except (LimitError, GaveUp) as error:
            if isinstance(error, ShortageError) and error.__cause__ and raised_by_constraint(error.__cause__):
                raise error.__cause__ from None
            error.__cause__ = error.__context__ = None
            self._failures[entrant.solver.name] = error.with_traceback(None)  # its frames hold its translation
            self._running = [each for each in self._running if each is not entrant]

    def _failure(self) -> Exception:
        reasons = "; ".join(f"{name}: {error}" for name, error in self._failures.items())
        gave_up = any(isinstance(error, GaveUp) for error in self._failures.values())
        return GaveUp(reasons) if gave_up else LimitError(f"the solvers refuse it ({reasons})")
