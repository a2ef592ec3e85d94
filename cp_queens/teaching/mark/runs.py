"""Each submission as a job, so whatever it does costs one row.

    this process ─► a worker ─► the judge ─► the submission's process

Each process starts as a copy of the one before it, apart from the worker. So the reference never passes through a
worker. It lies in a file, which a judge reads only after it has started the submission's process.
"""

import os
import pickle
from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from cp_queens.inputs.pickles import pickled, unpickled
from cp_queens.modelling.errors import InputError
from cp_queens.runtime.processes import confinement
from cp_queens.runtime.processes.channel import Channel
from cp_queens.runtime.processes.confinement import Rights
from cp_queens.runtime.processes.guests import Guest, GuestEnded
from cp_queens.runtime.processes.jobs import Allowance, Job, Jobs, Outcome
from cp_queens.runtime.processes.programs import Workspace
from cp_queens.runtime.processes.workers import pack
from cp_queens.teaching.mark.access import common_rights, real_files
from cp_queens.teaching.mark.answering import Answering
from cp_queens.teaching.mark.judge import Exercise, Verdict, judge
from cp_queens.teaching.mark.scratch import remove
from cp_queens.teaching.mark.submission import Submission

MAX_DETAIL = 2000
STARTING_SECONDS = 30.0
SECOND_PYTHON_MEGABYTES = 40 if hasattr(os, "fork") else 100
"""A submission has two processes. The memory that the second one starts with does not count against the student."""


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: float
    workers: int
    confined: bool


def outcomes(
    folder: Path, paths: Sequence[Path], private: Collection[Path], exercise: Exercise, limits: Limits
) -> Generator[tuple[Path, tuple[Verdict, str]], None, None]:
    """Each submission's verdict and detail, as it ends. `private` has the teacher's files."""
    with Workspace() as space:
        (key := space.folder / "exercise").write_bytes(_packed(exercise))
        scratch = {path: space.folder / str(number) for number, path in enumerate(paths)}
        teachers, students = real_files(private), real_files(path for path in paths if not path.is_symlink())
        rights = None
        if limits.confined:
            hidden = teachers | students | real_files([folder, space.folder, *filter(Path.is_symlink, paths)])
            rights = common_rights(hidden, space.folder, int(min(limits.megabytes * 2**20, 2**62)))

        def job(path: Path) -> Job:
            scratch[path].mkdir()
            own = rights and replace(rights, folder=scratch[path])
            hidden = teachers | students if path.is_symlink() else teachers
            call = pickle.dumps(partial(_run, path.absolute(), scratch[path], own, hidden, key, limits.seconds))
            return Job((f"{__name__}:load_libraries",), call, limits.seconds + STARTING_SECONDS, megabytes)

        megabytes = limits.megabytes + SECOND_PYTHON_MEGABYTES
        try:
            with closing(Jobs(limits.workers, quiet=True)) as pool:
                for path, outcome in pool.run((path, job(path)) for path in paths):
                    yield path, outcome.result or _failure(outcome, limits)
                    remove(scratch.pop(path))
        finally:
            for each in scratch.values():
                remove(each)


def _packed(exercise: Exercise) -> bytes:
    """The teacher's own modules go along as they are now, so that the reference means the same in the judge."""
    try:
        return pickled(exercise)
    except InputError:  # one of those modules holds something like an open file
        return pack(exercise, "the reference model")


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

    confinement.prepare()


def _run(
    path: Path,
    scratch: Path,
    rights: Rights | None,
    hidden: Collection[Path],
    key: Path,
    seconds: float,
    channel: Channel,
) -> tuple[Verdict, str]:
    stages = ["the process was starting."]

    def doing(stage: str) -> None:
        stages.append(stage[:MAX_DETAIL])
        channel.send(stages[-1])

    with closing(Guest(Answering())) as guest:
        try:
            submission = Submission(path, guest.ask)
            submission.ask(bool, "settle", path, scratch, rights, hidden)
            channel.send(Allowance(seconds))  # where there is no fork, its process was slow to start
            verdict, detail = judge(submission, unpickled(key.read_bytes()), doing)
        except GuestEnded as ending:
            verdict, detail = "error", f"Its process {ending} while {stages[-1]}"
        except InputError as error:
            verdict, detail = "error", f"{error}."
        except BaseException as error:
            verdict, detail = "error", f"It raised {type(error).__name__}."
    return verdict, detail[:MAX_DETAIL]
