"""One solver at work on one question: it is timed, its answers are checked, and it can be stopped."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from cp_queens.modelling.errors import InputError, LimitError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import fault
from cp_queens.modelling.solution import Solution
from cp_queens.questions.results import Interrupted, Stats
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import ctrl_c_kept
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.contract import GaveUp, Solver
from cp_queens.solvers.found import Found, SolverError, as_solution
from cp_queens.solvers.registry import refusal

T = TypeVar("T")
TimeLimit = float | Deadline | None
"""Seconds, or a deadline that the caller has made."""


class Session:
    """A solver, its deadline, and how its work has ended."""

    def __init__(self, solver: Solver, time_limit: TimeLimit = None) -> None:
        self.solver, self.deadline = solver, time_limit if isinstance(time_limit, Deadline) else Deadline(time_limit)
        self.complete = self.interrupted = False

    @contextmanager
    def working(self, model: Model) -> Iterator[None]:
        """The solver's clock runs, and a refusal is worded with the solvers that could take the model."""
        try:
            with self.deadline.timing("search"):
                progress = self.deadline.progress
                progress.checked = progress.incumbent = progress.count = None  # they are about another question
                self.solver.admit(model)
                self.deadline.check()
                yield
        except LimitError as error:
            raise refusal(self.solver, model, error) from None
        except (Exception, SystemExit) as error:
            vars(error)["raised_by_solver"] = True
            raise

    def ask(self, model: Model, question: Callable[[], Iterable[T]]) -> Generator[T, None, None]:
        """Yield what the solver yields. Its clock runs only while it has control."""

        def answers() -> Generator[T, None, None]:
            yield from question()

        with self.working(model), closing(answers()) as stream:
            for answer in stream:
                self.deadline.stopwatch.switch("idle")
                yield answer
                self.deadline.stopwatch.switch("search")
                self.deadline.check()

    def found(self, model: Model, names: Sequence[str] | None = None) -> Generator[Solution, None, None]:
        """Ever better solutions if there is an objective, else all that differ on `names`. They are not checked."""
        if len(model.goals) > 1 and self.solver.complete:  # another solver would never finish the first rank
            yield from self._rank_by_rank(model)
            return

        def question() -> Iterable[Found]:
            if model.objective is not None:
                return self.solver.improve(model, self.deadline)
            if names is None:
                return self.solver.solutions(model, self.deadline)
            return self.solver.project(model, names, self.deadline)

        with closing(self.ask(model, question)) as stream:
            for each in stream:
                yield as_solution(model, each)
        self._require_complete()

    def _rank_by_rank(self, model: Model) -> Iterator[Solution]:
        """Each objective is optimised with the earlier ones held at their best."""
        held, best, self.deadline.progress.settled = model.without_objective(), None, ()
        for goal in model.goals:
            stage, self.deadline.progress.has_later_ranks = held.copy(), goal is not model.goals[-1]
            stage.minimize(cost := goal.cost)
            if best is not None:
                stage.add(cost <= best[cost])
                stage.hint = dict(zip(model.variables, best.flat))
            if best is None or best[cost] > goal.span[0]:
                with closing(self.found(stage)) as improvements:
                    for each in improvements:
                        if best is None or self.checked(stage, each)[cost] < best[cost]:
                            yield (best := model.solution(each.flat))
            if best is None:
                return
            held = held.given(cost <= best[cost])
            self.deadline.progress.bound = None
            self.deadline.progress.settled += (best[goal.expression],)

    def one_solution(self, model: Model, seed: int | None = None) -> Solution | None:
        """A checked solution, a random one if there is a seed; or None if there is none."""
        solver, deadline = self.solver, self.deadline
        with self.working(model):
            found = solver.solve(model, deadline) if seed is None else solver.sample(model, seed, deadline)
        if found is None:
            self._require_complete()
            return None
        return self.checked(model, as_solution(model, found))

    def best(self, model: Model) -> Solution | None:
        """A checked optimal solution, or None if there is no solution."""
        return next((self.checked(model, each) for each in deque(self.found(model), maxlen=1)), None)

    def _require_complete(self) -> None:
        """The end of a search proves that nothing is left only if the solver is complete."""
        if not self.solver.complete:
            raise GaveUp(f"{self.solver.name} is not a complete solver, so it may have missed solutions")

    def checked(self, model: Model, solution: Solution) -> Solution:
        """The solution, if the oracle accepts it. Otherwise the solver has broken its contract."""
        known = self.deadline.progress.checked
        if (known is None or known != solution.flat) and (reason := fault(model, solution)):
            raise SolverError(f"{self.label} gave {solution}, which {reason}")
        return solution

    def satisfaction_model(self, model: Model, optimal: bool | None) -> Model:
        """The model without its objective: with only the best solutions left, if `optimal`."""
        best = self.best(model) if model.objective is not None and optimal else None
        return model.without_objective() if best is None else model.as_good_as(best)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The session is complete if the block ends with neither a time limit nor Ctrl-C."""
        try:
            with ctrl_c_kept(), enforced(self.deadline):
                yield
            self.complete = True
        except TimeoutError:
            if not self.deadline.expired:
                raise
        except GaveUp as reason:
            self.deadline.stats["gave_up"] = str(reason)
        except KeyboardInterrupt:
            self.interrupted = True

    @property
    def seconds(self) -> float:
        """The solver's time so far."""
        spent = self.deadline.stopwatch.spent
        return spent["translation"] + spent["search"]

    @property
    def label(self) -> str:
        return self.deadline.stats.solver or self.solver.label

    def measured(self) -> dict[str, Any]:
        """The fields that all results share."""
        return {
            "solver": self.label,
            "complete": self.complete,
            "translation_seconds": self.deadline.stopwatch.spent["translation"],
            "search_seconds": self.deadline.stopwatch.spent["search"],
            "stats": Stats(self.deadline.stats),
        }

    def deliver(self, result: T) -> T:
        """Return the result, or after Ctrl-C raise `Interrupted` with it."""
        if self.interrupted:
            raise Interrupted(result)
        return result


def raised_by_solver(error: BaseException) -> bool:
    """Whether a solver broke its contract, or raised this error while it worked."""
    return isinstance(error, SolverError) or "raised_by_solver" in vars(error)


def require_model(model: object) -> Model:
    if not isinstance(model, Model):
        raise InputError(f"expected a Model, such as queens(8), but got {model!r:.60}")
    model.require_first_meaning()
    return model


def require_choice(model: Model, optimal: bool | None) -> None:
    if model.objective is not None and optimal is None:
        raise ModelError(
            "this model has an objective: say optimal=True (--optimal) for only the best solutions, "
            "or optimal=False (--no-optimal) for all"
        )
