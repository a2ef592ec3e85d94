"""Runs the solvers in a child process, so that one which aborts or hangs does not take `verify` with it.

The two processes send each other pickles, through the child's standard input and output.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, NoReturn

from cp_queens.modelling.errors import InputError
from cp_queens.puzzles.user_code import describe_error
from cp_queens.questions.verify.answers import QUESTIONS, Answers, ask
from cp_queens.questions.verify.cases import Case
from cp_queens.questions.verify.options import with_options
from cp_queens.solvers.contract import Solver

PATIENCE_SECONDS = 120.0
"""A solver hangs if it is silent for this long past its time limits. A first run may have to compile its kernels."""


class Child:
    """The process starts when it is first asked, and again after it has died."""

    def __init__(self, solvers: Sequence[Solver], time_limit: float | None) -> None:
        import cloudpickle  # unlike pickle, it carries classes from a user's file or notebook

        self.solvers, self.time_limit, self.patience = solvers, time_limit, PATIENCE_SECONDS
        self._process: Any = None
        self._packed: bytes | None = None
        try:
            self._packed = cloudpickle.dumps(solvers)
        except (pickle.PicklingError, TypeError) as error:
            warnings.warn(f"a solver cannot be sent to another process, so all run in this one: {error}", stacklevel=4)

    def ask(self, solver: int, case: Case, every_question: bool, options: dict[str, Any]) -> Answers:
        if self._packed is None:
            return ask(with_options(self.solvers[solver], options), case, every_question, self.time_limit)
        if self._process is None:
            self._start()
        seconds = min(self.patience + QUESTIONS * (self.time_limit or 0), threading.TIMEOUT_MAX / 2)
        try:
            answers: Answers | None = self._exchange((solver, options, case, every_question, self.time_limit), seconds)
            return answers or Answers(error=f"it aborts the process ({self._cause_of_death()})")
        except Empty:
            self.close()
            return Answers(error=f"it hangs: there is no answer after {seconds:g} seconds", hung=True)

    def close(self) -> None:
        """End the process, and any that a solver has started."""
        if (process := self._process) is not None:
            if hasattr(os, "killpg"):
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()
            self._process = None

    def _start(self) -> None:
        path = list(map(str, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-c", f"import sys; sys.path[:] = {path!a}; from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C goes to the parent alone, which then ends the child
        )
        self._replies = SimpleQueue[Any]()
        threading.Thread(target=_receive, args=(self._process.stdout, self._replies), daemon=True).start()
        if (reply := self._exchange(self._packed, None)) is not True:
            raise InputError(f"the solvers cannot be loaded in another process: {reply or self._cause_of_death()}")

    def _exchange(self, message: object, seconds: float | None) -> Any:
        """The child's reply, or None if it has died."""
        with suppress(OSError):
            _send(self._process.stdin, message)
        return self._replies.get(timeout=seconds)

    def _cause_of_death(self) -> str:
        process = self._process
        with suppress(subprocess.TimeoutExpired):
            process.wait(self.patience)
        self.close()
        code = process.returncode
        return f"exit code {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"


def serve() -> NoReturn:
    """The child's side: load the solvers, then answer until the parent has gone."""
    requests, replies, waiting = open(os.dup(0), "rb"), open(os.dup(1), "wb"), SimpleQueue[Any]()  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a solver prints must not end up among the replies

    def end_with_the_parent() -> None:
        _receive(requests, waiting)
        os._exit(0)

    threading.Thread(target=end_with_the_parent, daemon=True).start()
    try:
        solvers = pickle.loads(waiting.get())
    except Exception as error:
        _send(replies, describe_error(error))
    else:
        _send(replies, True)
        with suppress(BrokenPipeError):  # the parent has gone
            for solver, options, *question in iter(waiting.get, None):
                _send(replies, ask(with_options(solvers[solver], options), *question))
    os._exit(0)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _receive(pipe: IO[bytes], messages: SimpleQueue[Any]) -> None:
    """Queue each message, and then None when the other process has gone."""
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))
    messages.put(None)
