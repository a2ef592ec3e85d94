"""Runs one of our functions in another Python, and exchanges messages with it.

A worker is started as a program, so it needs neither `fork` nor a `__main__` guard in the caller's script.
"""

import os
import pickle
import subprocess
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.runtime.processes.channel import COMMAND, Raised, greeting, unpickled
from cp_queens.runtime.processes.programs import Check, Inbox, Program, Workspace, close_all, python_options, starting
from cp_queens.runtime.shortage import ShortageError, start_thread

THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS")
ENVIRONMENT = {**dict.fromkeys(THREADS, "1"), "PYTHONHASHSEED": "0"}
"""Libraries start no threads of their own, and sets have the same order in each run."""


class WorkerEnded(RuntimeError):
    """A worker ended while we waited for its message. The text says how."""


def cores() -> int:
    """How many cores this process may use. A container's quota counts."""
    from loky import cpu_count

    return int(cpu_count())


def pack(thing: object, name: str) -> bytes:
    """A pickle that, unlike a plain one, can hold lambdas, and classes from a user's file or notebook."""
    import cloudpickle

    try:
        return cloudpickle.dumps(thing)  # type: ignore[no-any-return]
    except Exception as error:
        raise cannot_be_sent(name, error) from error


def cannot_be_sent(name: str, cause: Exception) -> InputError:
    return InputError(f"{name} cannot be sent to another process: {type(cause).__name__}: {cause}")


class Worker(Program):
    """Calls `function(channel, *arguments)`. What it prints goes to standard error, or nowhere if it is `quiet`.

    If the system cannot start it, that is a `ShortageError`.
    """

    def __init__(self, function: str, *arguments: object, inbox: Inbox | None = None, quiet: bool = False) -> None:
        options = python_options(**ENVIRONMENT)
        options.update(stdin=subprocess.PIPE, stderr=subprocess.DEVNULL if quiet else None)
        self._outbox = SimpleQueue[bytes]()
        self._outbox.put(greeting(function, *arguments))
        self.space = Workspace()
        with starting(undo=self.close):
            super().__init__(self.space, COMMAND, unpickled, inbox or Inbox(), **options)
            start_thread(self._write, "writer")

    def send(self, message: object) -> None:
        """This never waits, even if the worker is busy or paused."""
        self._outbox.put(pickle.dumps(message))

    def _write(self) -> None:
        with suppress(OSError), self.process.stdin as pipe:
            for data in iter(self._outbox.get, b""):
                pipe.write(data)
                pipe.flush()

    def receive(self, check: Check = lambda: None) -> Any:
        """The worker's next message. An error that ended its function is raised here."""
        for message in self.received(check):
            if isinstance(message, Raised):
                raise message.error
            return message
        raise WorkerEnded(self.ending)

    @property
    def is_alive(self) -> bool:
        return self.space.owner == os.getpid() and self.process.poll() is None

    def close(self) -> None:
        self._outbox.put(b"")
        self.space.close()


def start_workers(wanted: int, start: Callable[[], Worker]) -> list[Worker]:
    """As many workers as the system allows, which may be none."""
    workers: list[Worker] = []
    with starting(undo=lambda: close_all(workers)), suppress(ShortageError):
        while len(workers) < wanted:
            workers.append(start())
    return workers
