"""Flexible job shop: as the job shop, but each task may choose among machines, which take different times."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cp_queens import Expression, Max, Model, ModelError, NoOverlap, Solution, Sum

THREE_JOBS = (
    (((0, 3), (1, 1), (2, 5)), ((0, 2), (1, 4)), ((1, 3), (2, 1))),
    (((0, 2), (2, 4)), ((0, 1), (1, 5), (2, 4)), ((1, 1), (2, 4))),
    (((0, 2), (1, 1)), ((1, 3), (2, 4)), ((0, 3), (2, 2))),
)


def build(*, jobs: Sequence[Sequence[Sequence[Sequence[int]]]] = THREE_JOBS) -> Model:
    """`jobs[job][task]` lists the task's choices, each as a pair (machine, duration)."""
    tasks = [task for job in jobs for task in job]
    if not (jobs and all(jobs) and all(tasks)) or any(len(c) != 2 or min(c) < 0 for task in tasks for c in task):
        raise ModelError("each job needs a task, and each task a list of pairs (machine, duration), none negative")
    horizon = sum(max(duration for _, duration in task) for task in tasks)
    model, offers, ends = Model("flexible_jobshop"), defaultdict(list), []
    for j, job in enumerate(jobs):
        starts = model.int_vars(f"job{j}", len(job), range(horizon + 1))
        end: Expression | int = 0
        for t, (start, task) in enumerate(zip(starts, job)):
            chosen = model.bool_vars(f"job{j}_task{t}_choice", len(task))
            model.add(Sum(chosen) == 1, name="each task runs on one machine")
            model.add(end <= start, name="each job's tasks run in order")
            for (machine, duration), flag in zip(task, chosen):
                offers[machine].append((start, duration, flag))
            end = start + chosen.dot([duration for _, duration in task])
        ends.append(end)
    for machine in sorted(offers):
        begins, durations, flags = zip(*offers[machine])
        model.add(NoOverlap(begins, durations, present=flags), name=f"machine {machine}")
    model.minimize(Max(ends))
    return model


def show(solution: Solution) -> str:
    lines = []
    for job in (name for name in solution if "_" not in name):
        choices = [solution[f"{job}_task{t}_choice"].index(1) for t in range(len(solution[job]))]
        lines.append(f"{job} starts its tasks at {list(solution[job])}, with the choices {choices}")
    return "\n".join(lines)


def read(path: Path) -> dict[str, object]:
    from formats.shops import flexible_job_shop

    return flexible_job_shop(path)
