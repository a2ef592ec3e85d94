"""A process that loads the libraries once, then forks and supervises a fresh process for each submission.

Forking takes milliseconds, where starting Python takes most of a second. The limits are kept from outside, where no
submission can block them.
"""

import ctypes
import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from time import monotonic
from typing import Any, NoReturn

from cp_queens.questions.bench.pool import THREADS
from cp_queens.questions.bench.supervisor import MEGABYTE
from cp_queens.questions.bench.worker import pack
from cp_queens.questions.mark.judge import Assignment, Verdict, judge
from cp_queens.solvers.running.programs import stop_programs

POLL_SECONDS = 0.05
EXIT_SECONDS = 5.0
MAX_DETAIL = 2000
PR_SET_CHILD_SUBREAPER = 36

Outcome = tuple[Verdict, str]


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: float
    workers: int


def outcomes(
    paths: Sequence[Path], assignment: Assignment, limits: Limits
) -> Generator[tuple[Path, Outcome], None, None]:
    """The caller's side: each submission's outcome, as it ends."""
    job, (connection, theirs) = pack((paths, assignment, limits), "the reference model"), Pipe()
    folders = list(map(str, sys.path))
    program = f"import sys; sys.path[:] = {folders!a}; from {__name__} import serve; serve({theirs.fileno()})"
    with theirs:
        server = subprocess.Popen(
            [sys.executable, "-c", program],
            env={**os.environ, **dict.fromkeys(THREADS, "1"), "PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,  # Ctrl-C goes to the caller alone, which then closes the connection
        )
    try:
        connection.send_bytes(job)
        for _ in paths:
            yield connection.recv()
    except (EOFError, ConnectionError):
        raise RuntimeError("the process that supervises the submissions has ended") from None
    finally:
        connection.close()
        with suppress(subprocess.TimeoutExpired):
            server.wait(EXIT_SECONDS)
        server.kill()
        server.wait()


def serve(descriptor: int) -> NoReturn:
    """Mark the submissions, until the last has ended or the caller has gone."""
    caller, runs = Connection(descriptor), list[Run]()
    if sys.platform == "linux":  # a program that outlives its submission becomes our child, so that we can find it
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        paths, assignment, limits = pickle.loads(caller.recv_bytes())
        import psutil  # noqa: F401 (each forked process would otherwise import these again)
        import pysat.card
        import pysat.solvers  # noqa: F401

        gc.freeze()  # a collection in the child would otherwise copy every page of the libraries
        waiting = paths[::-1]
        while waiting or runs:
            while waiting and len(runs) < limits.workers:
                runs.append(Run(waiting.pop(), assignment, limits, [caller, *(run.reader for run in runs)]))
            if caller in wait([caller, *(run.reader for run in runs if not run.reader.closed)], POLL_SECONDS):
                break
            for run in runs.copy():
                if outcome := run.outcome():
                    runs.remove(run)
                    _end_all_but(runs)
                    run.reader.close()
                    caller.send((run.path, outcome))
    except (EOFError, ConnectionError):
        pass
    finally:
        _end_all_but([])
    os._exit(0)  # the caller is waiting, and unloading the libraries is slow


def _end_all_but(runs: Sequence["Run"]) -> None:
    """End each child process that is not one of these runs, with the programs that it has started."""
    import psutil

    while children := [child for child in psutil.Process().children() if all(child.pid != run.pid for run in runs)]:
        for child in children:
            with suppress(psutil.Error):
                stop_programs([*child.children(recursive=True), child])
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
            os.waitpid(child.pid, 0)


class Run:
    """One submission in its process. The process sends a text at each stage, and at last its outcome."""

    def __init__(self, path: Path, assignment: Assignment, limits: Limits, inherited: Sequence[Connection]) -> None:
        self.path, self.limits, self.stage = path, limits, "the process was starting."
        self.reader, writer = Pipe(duplex=False)
        self.end, self.pid = monotonic() + limits.seconds, os.fork()
        if self.pid == 0:
            try:
                for connection in (self.reader, *inherited):
                    connection.close()
                _work(path, assignment, writer)
            finally:
                os._exit(1)
        writer.close()

    def outcome(self) -> Outcome | None:
        """None while the process may go on."""
        pid, status, usage = os.wait4(self.pid, os.WNOHANG)
        sent = self._receive()
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) if pid else self._memory()
        if pid:
            with suppress(OSError):
                os.killpg(pid, signal.SIGKILL)
        if peak > self.limits.megabytes * MEGABYTE:
            return "error", f"It passed the memory limit of {self.limits.megabytes:g} MB while {self.stage}"
        if pid and not sent:
            code = os.waitstatus_to_exitcode(status)
            how = f"exit code {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"
            return "error", f"Its process ended ({how}) while {self.stage}"
        if not sent and monotonic() > self.end:
            return "timeout", f"It reached the time limit of {self.limits.seconds:g} s while {self.stage}"
        return sent

    def _receive(self) -> Outcome | None:
        try:
            while not self.reader.closed and self.reader.poll():
                if isinstance(message := self.reader.recv(), tuple):
                    return message
                self.stage = message
        except (EOFError, OSError):
            self.reader.close()
        return None

    def _memory(self) -> int:
        import psutil

        total = 0
        with suppress(psutil.Error):
            for process in (own := psutil.Process(self.pid), *own.children(recursive=True)):
                total += process.memory_info().rss
        return total


def _work(path: Path, assignment: Assignment, supervisor: Any) -> None:
    os.setsid()
    os.dup2(1, 2)  # standard input and output already lead nowhere
    try:
        verdict, detail = judge(path, assignment, lambda stage: supervisor.send(stage[:MAX_DETAIL]))
    except BaseException as error:
        verdict, detail = "error", f"It raised {type(error).__name__}."
    supervisor.send((verdict, detail[:MAX_DETAIL]))
