"""Who wins where: one row for each instance and one column for each solver. The page, LaTeX and a figure show it."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from cp_queens.harness.bench.records import Record
from cp_queens.harness.bench.summary import Cell, fastest, virtual_best
from cp_queens.views.bench import names
from cp_queens.views.bench.table import by, scores
from cp_queens.views.durations import duration

SHORTCUT = "†"


@dataclass(frozen=True)
class Entry:
    text: str
    below: str = ""
    """A second line, such as the best objective of any repeat."""
    slowdown: float | None = None
    """The entry's time, divided by the fastest of its row. None without an answer."""
    is_winner: bool = False
    is_wrong: bool = False


@dataclass(frozen=True)
class Matrix:
    """A table with a row for each instance and a column for each solver."""

    headings: list[str]
    rows: list[tuple[str, list[Entry]]]
    totals: list[tuple[str, list[Entry]]]
    caption: str


@dataclass(frozen=True)
class Overview(Matrix):
    """The matrix of times."""

    shortcuts: dict[str, list[str]]
    """The shortcuts that each solver used in a run that finished."""

    @staticmethod
    def of(records: Sequence[Record]) -> "Overview":
        columns, naming = by(records, "solver"), names.RowNames(records)
        rows = [(naming.text(runs[0]), _entries(runs, list(columns))) for runs in names.rows(records)]
        totals = scores(records)
        kinds = [kind for kind, text in next(iter(totals.values())).items() if text]
        shortcuts = {solver: used for solver, cell in columns.items() if (used := _shortcuts(cell))}
        return Overview(
            list(totals),
            rows,
            [(kind, [Entry(each[kind]) for each in totals.values()]) for kind in kinds],
            _caption(records, shortcuts, has_best=any(entry.below for _, entries in rows for entry in entries)),
            shortcuts,
        )


def _caption(records: Sequence[Record], shortcuts: dict[str, list[str]], has_best: bool) -> str:
    has_random_boards = any(record["seed"] is not None for record in records)
    used = [f"{solver}: {', '.join(each)}" for solver, each in shortcuts.items()]
    sentences = {
        "The median time of each solver on each instance, or on each set of random boards.": has_random_boards,
        "The median time of each solver on each instance.": not has_random_boards,
        "The fastest of each row is in bold.": names.varies(records, "solver"),
        f"{SHORTCUT} marks runs that used a shortcut ({'; '.join(used)}).": bool(used),
        "Without a median time, “best” is the best objective that any repeat found.": has_best,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def heading_lines(label: str, width: int = 10) -> list[str]:
    """A solver's label for a narrow column: the name, and then each option. A long word stays whole."""
    parts = re.split(r"[:,]|(?<==)", label)
    return [line for part in parts for line in textwrap.wrap(part, width, break_long_words=False)] or [label]


def _shortcuts(cell: Cell) -> list[str]:
    used = (name for run in cell.finished for name in (run["shortcuts"] or "none").split(", "))
    return [name for name in dict.fromkeys(used) if name != "none"]


def _entries(runs: Sequence[Record], solvers: Sequence[str]) -> list[Entry]:
    cells = by(runs, "solver")
    winners, least = fastest(cells), min(cell.seconds for cell in cells.values())
    entries = [_entry(cells[name], least, name in winners) if name in cells else Entry("") for name in solvers]
    if len(solvers) > 1:
        best = _entry(virtual_best(runs), least, False)
        entries.append(Entry(best.text if best.slowdown else "none", best.below))
    return entries


def _entry(cell: Cell, least: float, is_winner: bool) -> Entry:
    if cell.seconds < math.inf:
        text = duration(cell.seconds) + (SHORTCUT if _shortcuts(cell) else "")
        return Entry(text, slowdown=cell.seconds / least if least else 1, is_winner=is_winner)
    return Entry(str(cell.failure), "" if cell.best is None else f"best {cell.best}", is_wrong=cell.is_doubted)
