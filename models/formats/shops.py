"""Job shops in the layouts of OR-Library and of Taillard, and flexible job shops."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from pathlib import Path

from cp_queens import InputError

from .lines import Line, read_lines

DECORATION = re.compile(r"[+=*-]{3,}|eof|times:?|machines:?", re.IGNORECASE)


def job_shop(path: Path) -> dict[str, object]:
    """OR-Library has a line of pairs (machine, duration) for each job. Taillard has durations, then machines."""
    first, rows = _first_and_rest(path)
    is_taillard = len(first.numbers()) == 6  # the other four are two seeds and two bounds
    jobs, count = first.numbers()[:2] if is_taillard else first.numbers(2, "the numbers of jobs and of machines")
    first.require_at_most(jobs=jobs, machines=count, tasks=jobs * count)
    if second := next((row for row in rows if re.match("instance|nb of jobs", row.text, re.IGNORECASE)), None):
        raise second.error("a second instance begins here; save each instance in a file of its own")
    if is_taillard or (len(rows) == 2 * jobs > 0 and len(rows[0].numbers()) == count):
        table = [row.numbers(count, f"{count} numbers, one for each machine") for row in rows]
        _require_rows(first, rows, 2 * jobs, "a line of durations and a line of machines for each job")
        durations, machines = table[:jobs], table[jobs:]
    else:
        table = [row.numbers(2 * count, f"{count} pairs of a machine and a duration") for row in rows]
        _require_rows(first, rows, jobs, "a line for each job")
        durations, machines = [row[1::2] for row in table], [row[::2] for row in table]
    base = _first_machine(first, {machine for job in machines for machine in job}, count, usual=int(is_taillard))
    return {"machines": [[machine - base for machine in job] for job in machines], "durations": durations}


def flexible_job_shop(path: Path) -> dict[str, object]:
    """A job's line has its number of tasks, and for each task its number of pairs (machine, duration) and the pairs."""
    first, rows = _first_and_rest(path)
    mean = re.fullmatch(r"(\S+\s+\S+)\s+[0-9]+([.,][0-9]*)?", first.text)  # of the machines that a task may use
    count, machines = Line(first.place, mean[1] if mean else first.text).numbers(2, "the numbers of jobs and machines")
    first.require_at_most(jobs=count, machines=machines)
    jobs = [list(_tasks(row)) for row in rows]
    _require_rows(first, rows, count, "a line for each job")
    used = {machine for job in jobs for task in job for machine, _ in task}
    base = _first_machine(first, used, machines, usual=int(bool(mean)))
    return {"jobs": [[[[machine - base, duration] for machine, duration in task] for task in job] for job in jobs]}


def _tasks(row: Line) -> Iterator[list[tuple[int, int]]]:
    numbers = iter(row.numbers())
    row.require_at_most(tasks=(count := next(numbers)))
    for task in range(count):
        choices = next(numbers, 0)
        pairs = list(islice(numbers, 2 * choices))
        if not choices or len(pairs) < 2 * choices:
            raise row.error(f"the job has {count} tasks, but the machines of task {task + 1} are missing or cut short")
        yield list(zip(pairs[::2], pairs[1::2]))
    if next(numbers, None) is not None:
        raise row.error(f"the job has {count} tasks, but more numbers follow them")


def _first_and_rest(path: Path) -> tuple[Line, list[Line]]:
    """A description may stand above the first line of numbers."""
    lines = (line for line in read_lines(path) if not DECORATION.fullmatch(line.text))
    if not (numbered := list(dropwhile(lambda line: not re.match(r"[-+]?[0-9]", line.text), lines))):
        raise InputError(f"{path} has no line with the numbers of jobs and of machines")
    return numbered[0], numbered[1:]


def _require_rows(first: Line, rows: Sequence[Line], count: int, meaning: str) -> None:
    if len(rows) != count:
        raise first.error(f"{count} lines must follow this one ({meaning}), but {len(rows)} do")


def _first_machine(first: Line, used: set[int], count: int, usual: int) -> int:
    """Machines count from 0 or from 1. Where both would fit, the choice changes only their names."""
    for base in (usual, 1 - usual):
        if all(base <= machine < base + count for machine in used):
            return base
    raise first.error(f"the file has {count} machines, but their numbers go from {min(used)} to {max(used)}")
