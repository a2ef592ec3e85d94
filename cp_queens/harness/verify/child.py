"""Runs the solvers in a worker, so that one which aborts or hangs does not take `verify` with it."""

import pickle
import warnings
from collections.abc import Sequence

from cp_queens.harness.verify.answers import QUESTIONS, Answers, ask
from cp_queens.harness.verify.cases import Case
from cp_queens.harness.verify.options import with_options
from cp_queens.inputs.user_code import describe_error
from cp_queens.modelling.errors import InputError
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.channel import Channel
from cp_queens.runtime.processes.workers import Worker, WorkerEnded, pack
from cp_queens.solvers.contract import Solver

PATIENCE_SECONDS = 120.0
"""A solver hangs if it is silent for this long past its time limits. A first run may have to compile its kernels."""


class Child:
    """The worker starts when it is first asked, and again after it has died."""

    def __init__(self, solvers: Sequence[Solver], time_limit: float | None) -> None:
        self.solvers, self.time_limit, self.patience = solvers, time_limit, PATIENCE_SECONDS
        self._worker: Worker | None = None
        self._packed: bytes | None = None
        try:
            self._packed = pack(solvers, "a solver")
        except InputError as error:
            warnings.warn(f"{error}; so all run in this one", stacklevel=4)

    def ask(self, solver: int, case: Case, every_question: bool, options: dict[str, object]) -> Answers:
        if self._packed is None:
            return ask(with_options(self.solvers[solver], options), case, every_question, self.time_limit)
        worker, seconds = self._worker or self._start(), self.patience + QUESTIONS * (self.time_limit or 0)
        worker.send((solver, options, case, every_question, self.time_limit))
        try:
            return worker.receive(Deadline(seconds).check)  # type: ignore[no-any-return]
        except (WorkerEnded, SystemExit) as ending:
            answers = Answers(
                error=f"it aborts the process, which {ending if isinstance(ending, Exception) else 'exits'}"
            )
        except TimeoutError:
            if worker.space.was_paused():  # after Ctrl-Z, the time says nothing about the solver
                self.close()
                return self.ask(solver, case, every_question, options)
            answers = Answers(error=f"it hangs: there is no answer after {seconds:g} seconds", hung=True)
        self.close()
        return answers

    def _start(self) -> Worker:
        self._worker = Worker(f"{__name__}:serve", self._packed)
        try:
            self._worker.receive()
        except Exception as error:
            raise InputError(f"the solvers cannot be loaded in another process: {describe_error(error)}") from None
        return self._worker

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()
            self._worker = None


def serve(channel: Channel, packed: bytes) -> None:
    solvers = pickle.loads(packed)
    channel.send("loaded")
    for solver, options, *question in channel.messages:
        channel.send(ask(with_options(solvers[solver], options), *question))
