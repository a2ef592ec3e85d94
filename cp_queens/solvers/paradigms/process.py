"""Runs a library in a process of its own, which is killed at a time limit or at Ctrl-C.

A thread is not enough: nothing can interrupt HiGHS, or clingo while it grounds.
"""

import atexit
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader, FileIO
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, cast

from cp_queens.modelling.errors import LimitError
from cp_queens.solvers.contract import SolverError
from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.running.interrupts import ctrl_c_blocked
from cp_queens.solvers.running.relay import POLL_SECONDS

SERVER = Path(__file__).with_name("server.py")


class EngineProcess:
    def __init__(self, engine_file: Path) -> None:
        self.name, self.busy = engine_file.parent.name, False
        self._folder, self._parent = tempfile.mkdtemp(prefix="cp-queens-"), os.getpid()
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        command = [sys.executable, "-P", str(SERVER), str(engine_file), self._folder, *sys.path]
        pipe = subprocess.PIPE
        with ctrl_c_blocked():  # SCIP prints lines marked ERROR in a run that is sound, so standard error is dropped
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0)
            self._requests = cast(IO[bytes], self._process.stdin)
            threading.Thread(target=self._listen, name="cp-queens engine", daemon=True).start()
            atexit.register(self.kill)

    @property
    def is_idle(self) -> bool:
        """Whether it can take a request. A forked process must leave its parent's engines alone."""
        return self._parent == os.getpid() and not self.busy and self._process.poll() is None

    def ask(self, deadline: Deadline, method: str | None, *arguments: object) -> Generator[tuple[str, Any], None, None]:
        """Call a method of the engine, and yield what it sends. The counters that it returns go to the statistics."""
        self.busy = True
        self._write((method, arguments))
        while True:
            deadline.check()
            try:
                kind, content = self._replies.get(timeout=min(POLL_SECONDS, deadline.remaining))
            except Empty:
                continue
            match kind:
                case "done":
                    self.busy = False
                    return deadline.tally(**content or {})
                case "waiting":
                    self._write(None)
                case "refused":
                    raise LimitError(content)
                case "failed":
                    raise SolverError(f"the library of {self.name} failed: {content}")
                case _:
                    yield kind, content

    def kill(self) -> None:
        if self._parent == os.getpid():
            self._process.kill()
            self._process.wait()
            self._requests.close()
            shutil.rmtree(self._folder, ignore_errors=True)
        atexit.unregister(self.kill)

    def _write(self, request: object) -> None:
        data = memoryview(pickle.dumps(request))
        with suppress(OSError):  # if the process has ended, `_listen` reports that
            while data:
                data = data[self._requests.write(data) :]

    def _listen(self) -> None:
        with BufferedReader(cast(FileIO, self._process.stdout)) as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(replies))
        self._replies.put(("failed", f"its process ended with the code {self._process.wait()}"))


_spare: defaultdict[Path, list[EngineProcess]] = defaultdict(list)


@contextmanager
def engine_process(engine_file: Path, deadline: Deadline) -> Iterator[EngineProcess]:
    """A process that has loaded the engine. It is kept for the next run, unless it is left during a search."""
    process = None
    try:
        with suppress(IndexError):
            while not (process := _spare[engine_file].pop()).is_idle:
                process.kill()
        if process is None or not process.is_idle:
            with deadline.timing("loading"):
                process = EngineProcess(engine_file)
                list(process.ask(deadline, None))
        yield process
    finally:
        if process and process.is_idle:
            _spare[engine_file].append(process)
        elif process:
            process.kill()
