"""Who wins where: one row for each instance and one column for each solver. The page, LaTeX and a figure show it."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from cp_queens.harness.bench.records import Record
from cp_queens.harness.bench.summary import Cell, fastest, virtual_best
from cp_queens.views.bench import names
from cp_queens.views.bench.table import VIRTUAL_BEST, by, scores
from cp_queens.views.durations import duration

SHORTCUT = "†"


@dataclass(frozen=True)
class Entry:
    text: str
    below: str = ""
    """The best objective of any repeat, where most proved no optimum."""
    slowdown: float | None = None
    """The entry's time, divided by the fastest of its row. None without an answer."""
    is_fastest: bool = False
    is_wrong: bool = False


@dataclass(frozen=True)
class Overview:
    headings: list[str]
    rows: list[tuple[str, list[Entry]]]
    totals: list[tuple[str, list[Entry]]]
    shortcuts: dict[str, list[str]]
    """The shortcuts that each solver used in a run that finished."""
    has_random_boards: bool

    @staticmethod
    def of(records: Sequence[Record]) -> "Overview":
        columns, naming = by(records, "solver"), names.RowNames(records)
        rows = [(naming.text(runs[0]), _entries(runs, list(columns))) for runs in names.rows(records)]
        totals = scores(records)
        kinds = [kind for kind, text in next(iter(totals.values())).items() if text]
        return Overview(
            list(totals),
            rows,
            [(kind, [Entry(each[kind]) for each in totals.values()]) for kind in kinds],
            {solver: used for solver, cell in columns.items() if (used := _shortcuts(cell))},
            any(record["seed"] is not None for record in records),
        )

    @property
    def caption(self) -> str:
        used = [f"{solver}: {', '.join(each)}" for solver, each in self.shortcuts.items()]
        sentences = {
            "The median time of each solver on each instance, or on each set of random boards.": self.has_random_boards,
            "The median time of each solver on each instance.": not self.has_random_boards,
            "The fastest of each row is in bold.": VIRTUAL_BEST in self.headings,
            f"{SHORTCUT} marks runs that used a shortcut ({'; '.join(used)}).": bool(used),
            "Without a median time, “best” is the best objective that any repeat found.": any(
                entry.below for _, entries in self.rows for entry in entries
            ),
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)


def heading_lines(label: str, width: int = 10) -> list[str]:
    """A solver's label for a narrow column: the name, and then each option."""
    parts = re.split(r"[:,]|(?<==)", label)
    return [line for part in parts for line in textwrap.wrap(part, width)] or [label]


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


def _entry(cell: Cell, least: float, is_fastest: bool) -> Entry:
    if cell.seconds < math.inf:
        text = duration(cell.seconds) + (SHORTCUT if _shortcuts(cell) else "")
        return Entry(text, slowdown=cell.seconds / least if least else 1, is_fastest=is_fastest)
    return Entry(str(cell.failure), "" if cell.best is None else f"best {cell.best}", is_wrong=cell.is_doubted)
