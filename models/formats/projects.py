"""Projects in the single-mode layout of PSPLIB, or in Patterson's."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from psplib import parse_psplib

from cp_queens import InputError

from .lines import Line, read_lines

TABLES = ("PROJECT INFORMATION", "PRECEDENCE RELATIONS", "REQUESTS/DURATIONS", "RESOURCEAVAILABILITIES")
FIELDS = ("file with basedata", "initial value random generator", "projects", "jobs", "horizon", "RESOURCES", "- ")


def project(path: Path) -> dict[str, object]:
    lines = read_lines(path)
    return _patterson(lines) if lines[0].text[0].isdigit() else _psplib(path, lines)


def _patterson(lines: list[Line]) -> dict[str, object]:
    """The numbers of tasks and of resources, and the capacities. Then for each task its duration, its demands, its
    number of successors, and those successors. A line may end anywhere.

    `psplib` reads this layout too, but it checks no number, and cannot name the line of an error.
    """
    tasks, resources = lines[0].numbers(2, "the numbers of tasks and of resources")
    lines[0].require_at_most(tasks=tasks, resources=resources)
    numbers = ((number, line) for line in lines[1:] for number in line.numbers())

    def take(count: int, meaning: str) -> Iterator[tuple[int, Line]]:
        for _ in range(count):
            if (found := next(numbers, None)) is None:
                raise lines[-1].error(f"the file ends before {meaning}")
            yield found

    capacities, rows, precedences = [number for number, _ in take(resources, "the capacities")], [], []
    for task in range(tasks):
        *row, count = (number for number, _ in take(resources + 2, f"the end of task {task + 1} of {tasks}"))
        rows.append(row)
        for later, line in take(count, f"the last successor of task {task + 1}"):
            if not 1 <= later <= tasks:
                raise line.error(f"a successor of task {task + 1} must be from 1 to {tasks}, not {later}")
            precedences.append([task, later - 1])
    for _, line in numbers:
        raise line.error(f"the file has {tasks} tasks, but more numbers follow them")
    durations, *demands = ([row[column] for row in rows] for column in range(1 + resources))
    return {"durations": durations, "demands": demands, "capacities": capacities, "precedences": precedences}


def _psplib(path: Path, lines: list[Line]) -> dict[str, object]:
    _require_understood(path, lines)
    with TemporaryDirectory() as folder:  # the library takes a path, and does not decode a file as we do
        (plain := Path(folder, "plain.sm")).write_text("\n".join(line.text for line in lines), "ascii", "replace")
        try:
            instance = parse_psplib(plain)
        except (ValueError, IndexError):
            raise InputError(f"{path} does not have the layout of a PSPLIB file") from None
    modes = [task.modes[0] for task in instance.activities]
    return {
        "durations": [mode.duration for mode in modes],
        "demands": [list(column) for column in zip(*(mode.demands for mode in modes))],
        "capacities": [resource.capacity for resource in instance.resources],
        "precedences": [[i, later] for i, task in enumerate(instance.activities) for later in task.successors],
    }


def _require_understood(path: Path, lines: list[Line]) -> None:
    """The library passes over what it does not know, and does not check the counts that the file states."""
    for line in lines:
        if kind := re.match(r"- *(nonrenewable|doubly constrained) *: *[1-9]", line.text):
            raise line.error(f"{kind[1]} resources are not supported")
        if ":" in line.text and not line.text.startswith((*TABLES, *FIELDS)):
            raise line.error(f"{line.text.partition(':')[0].strip()!r:.40} is not supported")
    projects, links, requests, capacities = (_table(path, lines, title) for title in TABLES)
    if len(projects) != 1 or projects[0].numbers(6, "six numbers about the project")[2]:
        place = projects[-1].place if projects else path
        raise InputError(f"{place}: several projects, and a release date, are not supported")
    projects[0].require_at_most(jobs=projects[0].numbers()[1])
    for job, line in enumerate(links, 1):
        number, modes, count, *successors = line.numbers() + [0] * (3 - len(line.numbers()))
        if modes > 1:
            raise line.error("a job with several modes is not supported")
        if (number, modes, count) != (job, 1, len(successors)) or not all(0 < s <= len(links) for s in successors):
            raise line.error(f"expected job {job}, its one mode, its number of successors, and those successors")
    if len(capacities) != 1 or not len(links) == len(requests) == projects[0].numbers()[1] + 2:
        raise projects[0].error("the file must have a line for each job in both tables of jobs, and one of capacities")
    width = 3 + len(capacities[0].numbers())
    for job, line in enumerate(requests, 1):
        if line.numbers(width, "a job, its mode, its duration and a demand for each resource")[0] != job:
            raise line.error(f"expected job {job}")


def _table(path: Path, lines: list[Line], title: str) -> list[Line]:
    """The lines below a table's title and its headings."""
    starts = [place for place, line in enumerate(lines) if line.text.startswith(title)]
    if len(starts) != 1:
        raise InputError(f"{path} must have one section {title}, as a PSPLIB file has")
    rows = takewhile(lambda line: not line.text.startswith("*"), lines[starts[0] + 2 :])
    return [row for row in rows if row.text.strip("-")]
