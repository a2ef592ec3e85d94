"""Job shop: each job's tasks run in order, each machine runs one task at a time, and all end as early as they can."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cp_queens import Model, ModelError, NoOverlap, Solution


def build(
    *,
    machines: Sequence[Sequence[int]] = ((0, 1, 2), (0, 2, 1), (1, 2, 0)),
    durations: Sequence[Sequence[int]] = ((3, 2, 2), (2, 1, 4), (4, 3, 1)),
) -> Model:
    if len(machines) != len(durations) or len({len(job) for job in [*machines, *durations]}) != 1:
        raise ModelError("machines and durations must both have one row for each job, all of the same length")
    machine, duration = np.array(machines), np.array(durations)
    if not machine.size or min(machine.min(), duration.min()) < 0:
        raise ModelError("each job needs a task, and machines and durations cannot be negative")
    horizon = sum(map(sum, duration.tolist()))  # NumPy's own sum can overflow
    model = Model("jobshop")
    start = model.int_vars("start", machine.shape, range(horizon + 1))  # start[job, task]
    end = start + duration
    model.add(end[:, :-1] <= start[:, 1:], name="each job's tasks run in order")
    for m in np.unique(machine):
        model.add(NoOverlap(start[machine == m], duration[machine == m]), name=f"machine {m}")
    model.minimize(end[:, -1].max())
    model.branch(start, order="dom_wdeg", values="split")
    return model


def show(solution: Solution) -> str:
    return "\n".join(f"job {job} starts its tasks at {list(times)}" for job, times in enumerate(solution["start"]))


def read(path: Path) -> dict[str, object]:
    from formats.shops import job_shop

    return job_shop(path)
