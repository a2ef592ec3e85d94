"""The files of a benchmark's output folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from cp_queens.harness.bench.journal import RESULTS
from cp_queens.inputs.result_folder import ResultFolder
from cp_queens.inputs.writing import writing

STUDY, FILES = "study.json", "study-files"
REPORT, CSV, LATEX, QUALITY_LATEX = "report.html", "results.csv", "table.tex", "quality.tex"
FIGURE_FILES = tuple(
    f"{name}.svg"
    for name in ("sweep", "time", "winners", "cactus", "quality", "primal", "objective", "translation", "encoding")
)
REPORT_FILES = (REPORT, CSV, LATEX, QUALITY_LATEX, *FIGURE_FILES)

BEGINNINGS = {
    REPORT: b'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="viewport"',
    CSV: b"format,task,model,n,board,",
    LATEX: b"% Made by cp-queens bench.",
    STUDY: b'{\n "kind": "cp-queens study",',
}
"""How these files begin in the releases that kept no checksums."""


def output_folder(path: Path) -> ResultFolder:
    return ResultFolder(path, _earlier_files)


def _earlier_files(folder: Path) -> Iterator[str]:
    if not os.path.isfile(folder / RESULTS):
        return
    names = [name for name, beginning in BEGINNINGS.items() if _content(folder / name).startswith(beginning)]
    yield from names
    page = _content(folder / REPORT) if REPORT in names else b""
    for name in FIGURE_FILES:
        if (drawing := _content(folder / name).partition(b"<svg")[2]) and b"<figure><svg" + drawing in page:
            yield name
    if STUDY in names:
        yield from (path.relative_to(folder).as_posix() for path in (folder / FILES).rglob("*"))


def _content(path: Path) -> bytes:
    with writing(path):
        return path.read_bytes() if path.is_file() else b""
