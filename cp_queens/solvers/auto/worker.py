"""What a member runs in its own process, and the messages between it and the scheduler."""

import gc
import os
import pickle
import threading
from queue import SimpleQueue
from time import monotonic
from typing import NamedTuple

import cp_queens.inputs.own_modules  # noqa: F401 (it lets a worker import the modules beside a model file)
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.garbage import no_collections
from cp_queens.runtime.processes.channel import Channel
from cp_queens.runtime.progress import Incumbent, Proposal
from cp_queens.runtime.shortage import start_thread
from cp_queens.runtime.statistics import Statistics
from cp_queens.solvers.auto.question import Answer, Question
from cp_queens.solvers.contract import GaveUp, Solver
from cp_queens.solvers.found import as_solution

REPORT_SECONDS = 0.05


class Request(NamedTuple):
    """From the scheduler: solve this pickled model."""

    model: bytes
    solver: Solver
    best: Incumbent | None
    ends_at: float
    """On the clock of `monotonic`, which all processes share. The member then ends, even if the parent is held up."""


class Bound(NamedTuple):
    """The solver has proved that no better solution costs less than this."""

    cost: int


class Proposing(NamedTuple):
    """The solver has a new proposal, or has none any more."""

    proposal: Proposal | None


class Finished(NamedTuple):
    """The search has ended by itself, so there is no solution that is better than all the known ones."""

    statistics: Statistics
    translation_seconds: float


class Left(NamedTuple):
    """The solver has refused the model, given up or been stopped. Its process can take another question."""

    reason: str


class Stop(NamedTuple):
    """From the parent, when it needs nothing more from this member."""


def serve(channel: Channel) -> None:
    """Answer each request. The worker sends each `Answer`, and is told of each `Incumbent`, `Bound` and `Proposal`."""
    # A native library that fails prints its last words. The parent reports that the member has left.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    requests = SimpleQueue[tuple[Request, Deadline]]()

    def listen() -> None:
        for message in channel.messages:
            match message:
                case Request(best=best):
                    deadline = Deadline()
                    deadline.progress.incumbent = best
                    requests.put((message, deadline))
                case Stop():
                    deadline.stop()
                case Incumbent():
                    deadline.progress.incumbent = message
                case Bound(cost):
                    deadline.progress.bound_of_all = cost
                case Proposal():
                    deadline.progress.shared_proposal = message

    start_thread(listen, "listener")
    gc.set_threshold(50_000)  # a translation makes many objects and little garbage
    while True:
        _answer(*requests.get(), channel)


def _answer(request: Request, deadline: Deadline, channel: Channel) -> None:
    done = threading.Event()
    watcher = start_thread(lambda: _watch(request, deadline, channel, done), "watcher")
    try:
        _search(request, deadline, channel)
        ending: Finished | Left = Finished(deadline.stats, deadline.stopwatch.spent["translation"])
    except (GaveUp, LimitError, TimeoutError) as reason:
        ending = Left(str(reason))
    done.set()
    watcher.join()
    channel.send(ending)


def _search(request: Request, deadline: Deadline, channel: Channel) -> None:
    with no_collections():
        model: Model = pickle.loads(request.model)
    for score, found in Question("solve", model).answers(request.solver, deadline):
        channel.send(Answer(score, as_solution(model, found).flat))


def _watch(request: Request, deadline: Deadline, channel: Channel, done: threading.Event) -> None:
    """Send each new bound and proposal, which a solver only writes down. End the process when its time is up."""
    reported, proposed = None, None
    while not done.wait(REPORT_SECONDS):
        if monotonic() > request.ends_at:
            os._exit(0)
        if (bound := deadline.progress.bound) is not None and bound != reported:
            channel.send(Bound(reported := bound))
        if (proposal := deadline.progress.proposal) is not proposed:
            channel.send(Proposing(proposed := proposal))
