"""Each submission as a job in a process of its own, so whatever it does costs one row."""

import pickle
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cp_queens.runtime.processes.channel import Channel
from cp_queens.runtime.processes.jobs import Job, Jobs, Outcome
from cp_queens.runtime.processes.workers import pack
from cp_queens.teaching.mark.judge import Exercise, Verdict, judge

MAX_DETAIL = 2000


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: float
    workers: int


def outcomes(
    paths: Sequence[Path], exercise: Exercise, limits: Limits
) -> Generator[tuple[Path, tuple[Verdict, str]], None, None]:
    """Each submission's verdict and detail, as it ends."""
    packed, loader = pack(exercise, "the reference model"), (f"{__name__}:load_libraries",)
    calls = ((path, pickle.dumps(partial(_run, path, packed))) for path in paths)
    with closing(Jobs(limits.workers, quiet=True)) as pool:
        for path, outcome in pool.run(
            (path, Job(loader, call, limits.seconds, limits.megabytes)) for path, call in calls
        ):
            yield path, outcome.result or _failure(outcome, limits)


def _failure(outcome: Outcome, limits: Limits) -> tuple[Verdict, str]:
    stage = ["the process was starting.", *outcome.notes][-1]
    if outcome.passed == "time":
        return "timeout", f"It reached the time limit of {limits.seconds:g} s while {stage}"
    if outcome.passed == "memory":
        return "error", f"It passed the memory limit of {limits.megabytes:g} MB while {stage}"
    return "error", f"Its process {outcome.ending} while {stage}"


def load_libraries() -> None:
    import pysat.card
    import pysat.solvers  # noqa: F401


def _run(path: Path, packed_exercise: bytes, channel: Channel) -> tuple[Verdict, str]:
    try:
        verdict, detail = judge(path, pickle.loads(packed_exercise), lambda stage: channel.send(stage[:MAX_DETAIL]))
    except BaseException as error:
        verdict, detail = "error", f"It raised {type(error).__name__}."
    return verdict, detail[:MAX_DETAIL]
