"""How much memory is free. The limit of a container or of a cluster's job counts, and so does the machine's."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from cp_queens.runtime.processes import tree

OWN_GROUPS = Path("/proc/self/cgroup")
"""Linux lists the control groups of a process here, in lines such as `4:memory:/slurm/job_7`, or `0::/job_7`."""
GROUPS = Path("/sys/fs/cgroup")


def free_megabytes() -> float:
    import psutil

    return float(min([psutil.virtual_memory().available / 2**20, *_left_in_groups(), *_left_in_slurm_job()]))


def _left_in_groups() -> Iterator[float]:
    """The files that a group has cached are not counted as used, since the system frees them when it must."""
    with suppress(OSError):
        for line in OWN_GROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if "memory" in controllers.split(","):  # version 1
                yield from _left(GROUPS / "memory", group, "memory.limit_in_bytes", ("total_rss", "total_shmem"))
            elif not controllers:  # version 2, where a group that passes `memory.high` is made very slow
                yield from _left(GROUPS, group, "memory.max", ("anon", "shmem"))
                yield from _left(GROUPS, group, "memory.high", ("anon", "shmem"))


def _left(root: Path, group: str, limit_file: str, uses: tuple[str, ...]) -> Iterator[float]:
    """Each group above ours limits us too. In a container, the root is the container's own group."""
    own = PurePosixPath(group.lstrip("/"))
    for folder in (root / each for each in (own, *own.parents)):
        with suppress(OSError, ValueError):  # a group with no limit has no such file, or says "max"
            limit = int((folder / limit_file).read_text())
            used = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
            yield (limit - sum(int(used.get(name, 0)) for name in uses)) / 2**20


def _left_in_slurm_job() -> Iterator[float]:
    """Slurm may use no control group, and kill a job that has passed its megabytes. For Slurm, 0 is no limit."""
    import psutil

    with suppress(ValueError):
        per_core = int(os.environ.get("SLURM_MEM_PER_CPU", 0)) * int(os.environ.get("SLURM_CPUS_ON_NODE", 1))
        if limit := int(os.environ.get("SLURM_MEM_PER_NODE", per_core)):
            yield limit - tree.megabytes([psutil.Process(), *tree.descendants(os.getpid())])
