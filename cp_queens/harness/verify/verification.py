"""`verify`: solvers against brute force and against each other, on random models."""

import random
import shutil
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from cp_queens.harness.verify.random_models import random_model, random_models
from cp_queens.harness.verify.round_trip import round_trip_fault, with_large_numbers
from cp_queens.harness.verify.trials import Failure, Trials
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import as_int
from cp_queens.questions.results import Interrupted
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import ctrl_c_kept
from cp_queens.solvers.registry import GENERAL, SOLVERS, SolverChoice, as_solver

COMPLETE_SOLVERS = tuple(name for name in GENERAL if SOLVERS[name].complete)
THOROUGH_MODELS = 200
"""This many models get every question. After them, most small models get only their main question."""
ROUND_TRIP_EVERY = 50
"""Where MiniZinc is installed, after this many models one more is exported to it and read back."""


@dataclass(frozen=True)
class Verification:
    """The result of `verify`."""

    models: int
    """How many models were tried."""
    solvers: tuple[str, ...]
    """The names of the solvers that were tested."""
    failure: Failure | None
    """The first failure, with its model made as small as possible. None if no solver failed."""
    unanswered: int
    """Runs that passed the time limit, or whose solver refused the model."""
    complete: bool
    """Whether every run finished."""
    checked_in_full: int = 0
    """The explanations of `lcg` that were tested on every assignment."""
    checked_on_sample: int = 0
    """Those that had too many assignments, and were tested on a sample."""

    def __bool__(self) -> bool:
        """Whether every run finished, and none was wrong."""
        return self.complete and self.failure is None


def verify(
    *,
    seed: int = 0,
    models: int = 200,
    solvers: Iterable[SolverChoice] = COMPLETE_SOLVERS,
    time_limit: float | None = None,
    vary_options: bool = False,
) -> Verification:
    """Test each solver on random models, and shrink the first model on which one is wrong, aborts or hangs.

    With `vary_options`, each model gets random values for the options that are at their defaults.
    """
    chosen = [as_solver(solver) for solver in ([solvers] if isinstance(solvers, str) else solvers)]
    if as_int(models, "the number of models") < 1 or not chosen:
        raise InputError("verify needs at least one model and one solver")
    Deadline(time_limit)  # a bad limit is the caller's error, and must not be blamed on a solver
    labels, cases = tuple(solver.label for solver in chosen), islice(random_models(as_int(seed, "the seed")), models)
    tried, failure, chance = 0, None, random.Random(as_int(seed, "the seed"))
    has_minizinc = bool(shutil.which("minizinc"))
    with closing(Trials(chosen, time_limit)) as trials:
        try:
            with ctrl_c_kept():
                for case in cases:
                    if vary_options:
                        trials.vary_options(chance)
                    failure = trials.run(case, every_question=tried < THOROUGH_MODELS or tried % 23 == 0)
                    tried += 1
                    if failure:
                        for smaller in trials.shrink(case):
                            failure = smaller  # Ctrl-C keeps the smallest so far
                        break
                    if has_minizinc and tried % ROUND_TRIP_EVERY == 0:
                        model = with_large_numbers(random_model(chance), chance)
                        if message := round_trip_fault(model.build()):
                            failure = Failure("the round trip through MiniZinc", message, model.source)
                            break
        except KeyboardInterrupt:
            raise Interrupted(Verification(tried, labels, failure, trials.unanswered, False, **trials.checks)) from None
    return Verification(
        tried, labels, failure, trials.unanswered, bool(failure) or not trials.unanswered, **trials.checks
    )
