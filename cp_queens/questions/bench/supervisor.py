"""Keeps the limits of one run from outside its process, where no solver can block them."""

import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any

from cp_queens.questions.bench.measure import Improvement, Question
from cp_queens.questions.bench.records import Record
from cp_queens.solvers.running.programs import stop_programs

POLL_SECONDS = 0.02
CENSUS_SECONDS = 0.25
"""How often to look for programs that the run has started. It is slower than reading the memory of one process."""
GRACE_SECONDS = 1.0
"""A run may take this long past its time limit to stop by itself and report its counters."""
SETUP_SECONDS = 10.0
"""How much longer than the time limit it may take to unpack the model and warm up."""
MAX_HISTORY = 1000
MEGABYTE = 2**20


class Supervisor:
    def __init__(self, pid: int, question: Question) -> None:
        import psutil

        with suppress(OSError):
            os.setpgid(pid, pid)  # the run does this too, because either side may get there first
        self._process, self._question = psutil.Process(pid), question
        self._programs: set[Any] = set()
        self._improvements: list[Improvement] = []
        self._peak_mb, self._exit_code = 0.0, 0

    def watch(self, run: Connection, benchmark: Connection) -> Record | None:
        """The run's outcome, or None if it died."""
        end, census = monotonic() + self._question.time_limit + SETUP_SECONDS, monotonic() + CENSUS_SECONDS
        while True:
            ready = wait([run, benchmark], POLL_SECONDS)
            if benchmark in ready:
                raise EOFError
            if ready:
                try:
                    message: Record | Improvement | float = run.recv()
                except (EOFError, OSError):
                    return None
                if isinstance(message, dict):
                    return message
                if isinstance(message, Improvement):
                    self._improvements.append(message)
                else:
                    end = monotonic() + message + GRACE_SECONDS
            elif monotonic() > end:
                return {"status": "timeout", "error": "it was killed, because it did not stop by itself"}
            if monotonic() > census:
                self._find_programs()
                census = monotonic() + CENSUS_SECONDS
            self._read_memory()
            if self._peak_mb > self._question.memory_limit_mb:
                return {"status": "out of memory"}

    def _find_programs(self) -> None:
        """A program may leave the run's process group, or outlive its parent. So each one is remembered."""
        import psutil

        self._programs = {program for program in self._programs if program.is_running()}
        with suppress(psutil.Error):
            self._programs.update(self._process.children(recursive=True))

    def _read_memory(self) -> None:
        self._peak_mb = max(self._peak_mb, sum(map(_resident_mb, [self._process, *self._programs])))

    def kill(self) -> None:
        """End the run, and every program that it has started."""
        self._find_programs()
        self._read_memory()
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)
        stop_programs(self._programs)
        _, status, usage = os.wait4(self._process.pid, 0)
        self._exit_code = os.waitstatus_to_exitcode(status)
        self._peak_mb = max(self._peak_mb, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MEGABYTE)

    def record(self, outcome: Record | None) -> Record:
        """The outcome of the run that has ended, with what was seen of it from outside."""
        if self._peak_mb > self._question.memory_limit_mb:
            outcome = {"status": "out of memory"}
        elif outcome is None:
            outcome = {"status": "crashed", "error": f"the process {_ending(self._exit_code)}"}
        return {**_progress(self._improvements), **outcome, "peak_memory_mb": round(self._peak_mb, 1)}


def _resident_mb(process: Any) -> float:
    import psutil

    try:
        return float(process.memory_info().rss / MEGABYTE)
    except psutil.Error:
        return 0.0


def _ending(code: int) -> str:
    return f"exited with code {code}" if code >= 0 else f"was killed by signal {-code} ({signal.strsignal(-code)})"


def _progress(improvements: list[Improvement]) -> Record:
    """A long history is thinned evenly, and keeps its first and its last point."""
    if not improvements:
        return {}
    last, kept = len(improvements) - 1, min(len(improvements), MAX_HISTORY)
    points = [improvements[last * place // max(kept - 1, 1)] for place in range(kept)]
    history = [[round(point.seconds, 6), point.objective] for point in points]
    return {"best": points[-1].objective, "bound": points[-1].bound, "history": history}
