"""Gives each job a fresh process. Its limits are kept from outside, where no job can block them.

A worker loads the libraries once, and then forks a copy of itself for each job, which takes milliseconds. Where there
is no `fork`, it starts a new Python for each job.
"""

import ctypes
import gc
import math
import os
import pickle
import pkgutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from cp_queens.runtime.processes import tree
from cp_queens.runtime.processes.channel import COMMAND, Channel, greeting
from cp_queens.runtime.processes.programs import END, Inbox, close_all, ending, next_message
from cp_queens.runtime.processes.workers import Worker
from cp_queens.runtime.shortage import ShortageError

if TYPE_CHECKING:
    from psutil import Process

T = TypeVar("T")

POLL_SECONDS = 0.02
CENSUS_SECONDS = 0.25
"""How often to look for programs that a job has started. That is slower than reading the memory of known ones."""
KILLING_SECONDS = 5.0
PR_SET_CHILD_SUBREAPER = 36


class Job(NamedTuple):
    loader: tuple[str, ...]
    """A function that loads the libraries, and its arguments. Only jobs with the same loader share a worker."""
    call: bytes
    """The pickle of a function that takes a `Channel`, and returns the result."""
    seconds: float
    megabytes: float


class Allowance(NamedTuple):
    """A job sends this to get a new time limit, which counts from now. Any other message is kept as a note."""

    seconds: float


class _Returned(NamedTuple):
    result: object
    megabytes: float


class _Exited(NamedTuple):
    code: int
    megabytes: float


@dataclass
class Outcome:
    """What came of a job. Its result and its notes are whatever its function returned and sent."""

    result: Any = None
    notes: list[Any] = field(default_factory=list)
    passed: Literal["time", "memory"] | None = None
    """The limit at which the job was killed."""
    ending: str = ""
    peak_megabytes: float = 0.0


class Jobs:
    """Runs up to `size` jobs at once."""

    def __init__(self, size: int, quiet: bool = False) -> None:
        self._size, self._quiet, self._inbox = size, quiet, Inbox()
        self._loaders: dict[Worker, tuple[str, ...]] = {}
        self._running: dict[Worker, _Watch] = {}

    def run(self, jobs: Iterable[tuple[T, Job]]) -> Iterator[tuple[T, Outcome]]:
        """Each job comes after a tag. Yield the tag and the outcome as each ends."""
        for tag, job in jobs:
            while not self._start(tag, job):
                yield self._next()
            if len(self._running) >= self._size:
                yield self._next()
        while self._running:
            yield self._next()

    def _start(self, tag: object, job: Job) -> bool:
        """Returns False if the system allows no more workers, and the job must wait for one that is busy."""
        idle = (each for each, loader in self._loaders.items() if loader == job.loader and each not in self._running)
        if (worker := next(idle, None)) is None:
            try:
                worker = Worker(f"{__name__}:serve", job.loader, inbox=self._inbox, quiet=self._quiet)
            except ShortageError:
                if not self._running:
                    raise
                self._size = len(self._running)
                return False
            self._loaders[worker] = job.loader
        self._send(worker, tag, job)
        return True

    def _send(self, worker: Worker, tag: object, job: Job) -> None:
        worker.space.was_paused()  # a pause before this job does not matter
        worker.send(job)
        self._running[worker] = _Watch(worker, tag, job)

    def _next(self) -> tuple[Any, Outcome]:
        while True:
            worker, message = next_message(list(self._loaders), POLL_SECONDS) or (None, None)
            if worker is not None and message is END:
                worker.close()
                del self._loaders[worker]
                message = _Exited(worker.exit_code, 0)
            if worker is not None and worker in self._running and self._running[worker].take(message):
                watch = self._running.pop(worker)
                if not worker.space.was_paused():
                    return watch.tag, watch.outcome
                self._send(worker, watch.tag, watch.job)  # the pause counted as its time, so it runs again
            for watch in self._running.values():
                watch.enforce(has_news=message is not None)

    def close(self) -> None:
        close_all(self._loaders)


class _Watch:
    """One job, as we see it from outside."""

    def __init__(self, worker: Worker, tag: object, job: Job) -> None:
        self.tag, self.job, self.outcome = tag, job, Outcome()
        self._worker = worker
        self._end = self._census = math.inf
        self._processes: set[Process] = set()

    def take(self, message: object) -> bool:
        """Returns whether the job is over."""
        outcome = self.outcome
        if isinstance(message, _Returned | _Exited):
            self._note_memory(message.megabytes)
        if isinstance(message, _Exited):
            outcome.ending = ending(message.code)
        elif outcome.passed:
            pass
        elif isinstance(message, _Returned):
            outcome.result = message.result
        elif isinstance(message, Allowance):
            self._end, self._census = monotonic() + message.seconds, min(self._census, monotonic() + POLL_SECONDS)
        else:
            outcome.notes.append(message)
        return bool(outcome.ending)

    def enforce(self, has_news: bool) -> None:
        pid, now = self._worker.process.pid, monotonic()
        if self.outcome.passed:
            if now > self._end:  # the worker did not report the end of its job
                tree.kill_tree(pid, is_running=True)
            return
        if now > self._census:
            self._processes, self._census = tree.descendants(pid), now + CENSUS_SECONDS
        self._note_memory(tree.megabytes(self._processes))
        if now > self._end + KILLING_SECONDS * has_news and self.outcome.result is None:
            self.outcome.passed = self.outcome.passed or "time"
        if self.outcome.passed:
            tree.kill(tree.descendants(pid))
            self._end = now + KILLING_SECONDS

    def _note_memory(self, megabytes: float) -> None:
        self.outcome.peak_megabytes = max(self.outcome.peak_megabytes, megabytes)
        if megabytes > self.job.megabytes:
            self.outcome.passed, self.outcome.result = "memory", None


# In the worker


def serve(channel: Channel, loader: tuple[str, ...]) -> None:
    if sys.platform == "linux":  # a program that outlives its job becomes our child, so that we can find it
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if can_fork := hasattr(os, "fork"):
        _load(loader)
    _end_children()
    for job in channel.messages:
        if can_fork:
            exited = _forked(channel, job)
        else:
            start = greeting(f"{__name__}:load_and_work", job)
            exited = _Exited(subprocess.run(COMMAND, input=start, stdout=channel.replies).returncode, 0)
        _end_children()
        channel.send(exited)


def _load(loader: tuple[str, ...]) -> None:
    pkgutil.resolve_name(loader[0])(*loader[1:])
    gc.freeze()  # a collection in a forked process would otherwise copy every page of the libraries


def _forked(channel: Channel, job: Job) -> _Exited:
    if (pid := os.fork()) == 0:
        try:
            os.setpgid(0, 0)  # a signal that the job sends to its group must not reach the worker
            _work(channel, job)
        finally:
            os._exit(0)
    _, status, usage = os.wait4(pid, 0)
    return _Exited(os.waitstatus_to_exitcode(status), usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def load_and_work(channel: Channel, job: Job) -> None:
    _load(job.loader)
    _work(channel, job)


def _work(channel: Channel, job: Job) -> None:
    import psutil

    channel.send(Allowance(job.seconds))
    result = pickle.loads(job.call)(channel)
    channel.send(_Returned(result, tree.megabytes([psutil.Process(), *tree.descendants(os.getpid())])))


def _end_children() -> None:
    while children := tree.descendants(os.getpid()):
        for child in children if hasattr(os, "killpg") else ():  # no process of a group can escape this by forking
            with suppress(OSError):
                if (group := os.getpgid(child.pid)) != os.getpgrp():
                    os.killpg(group, signal.SIGKILL)
        tree.kill(children)
        for child in children:
            with tree.unless_ended():
                if child.ppid() == os.getpid():
                    child.wait(KILLING_SECONDS)
