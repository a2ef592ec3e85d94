"""Projects in the single-mode layout of PSPLIB."""

import re
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from psplib import parse_psplib

from cp_queens import InputError

from .lines import Line, read_lines

TABLES = ("PROJECT INFORMATION", "PRECEDENCE RELATIONS", "REQUESTS/DURATIONS", "RESOURCEAVAILABILITIES")
FIELDS = ("file with basedata", "initial value random generator", "projects", "jobs", "horizon", "RESOURCES", "- ")


def project(path: Path) -> dict[str, Any]:
    lines = read_lines(path)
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
        raise InputError(f"{path}: several projects, and a release date, are not supported")
    for job, line in enumerate(links, 1):
        number, modes, count, *successors = line.numbers() + [0] * (3 - len(line.numbers()))
        if modes > 1:
            raise line.error("a job with several modes is not supported")
        if (number, modes, count) != (job, 1, len(successors)) or not all(0 < s <= len(links) for s in successors):
            raise line.error(f"expected job {job}, its one mode, its number of successors, and those successors")
    if len(capacities) != 1 or not len(links) == len(requests) == projects[0].numbers()[1] + 2:
        raise InputError(f"{path} must have a line for each job in both tables of jobs, and one line of capacities")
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
