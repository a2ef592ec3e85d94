"""A recorded search as one HTML page that needs no other file and no network."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from string import Template
from typing import Any

from cp_queens.modelling.expressions import shown
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Piece, Position, Square
from cp_queens.questions.trace.recording import Recording
from cp_queens.views import svg
from cp_queens.views.narration import Narrator

PAGE_VERSION = 1
"""The version of the data in a page. Each page contains the script that reads its data."""


def page(model: Model, runs: Sequence[Recording]) -> str:
    position = replace(model.position(), pieces=())
    texts: dict[str, int] = {}
    kinds = {kind for run in runs for step in run.steps for _, kind in (*step.placed, *step.forced)}
    data = {
        "version": PAGE_VERSION,
        "board": _board(position, kinds),
        "runs": [_run(Narrator(model, run), position.columns, texts) for run in runs],
        "texts": list(texts),
    }
    return Template(_source("page.html")).substitute(
        title=svg.text(f"{model.name}, {position.rows} by {position.columns}"),
        style=_source("replay.css"),
        board=svg.board_svg(replace(position, blocked=frozenset())),
        # With no "<" in it, nothing that a user wrote can end the script element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(map(_source, ("board.js", "tree.js", "player.js"))),
    )


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _board(position: Position, kinds: Iterable[int]) -> dict[str, Any]:
    return {
        "columns": position.columns,
        "side": svg.SIDE,
        "names": [position.name((row, column)) for row in range(position.rows) for column in range(position.columns)],
        "pieces": {kind: svg.piece(position, (0, 0), kind) for kind in sorted(kinds)},
    }


def _run(narrator: Narrator, columns: int, texts: dict[str, int]) -> dict[str, Any]:
    """Each step is a list, in the order that `readStep` in player.js names. Texts repeat, so each is kept once."""

    def text(content: str) -> int:
        return texts.setdefault(content, len(texts))

    def numbered(squares: Iterable[Square]) -> list[int]:
        return sorted(row * columns + column for row, column in squares)

    def pieces(found: Iterable[Piece]) -> list[list[int]]:
        return [[row * columns + column, kind] for (row, column), kind in found]

    # The player orders steps by the numbers of their values. A label goes at the end of its step.
    labelled = [x for x in narrator.model.variables if x.labels]
    numbers: dict[Any, int] = {(x.name, shown(value, x.labels)): value for x in labelled for value in x.domain}
    steps = [
        [
            text(step.kind),
            step.parent,
            text(step.variable or ""),
            numbers.get((step.variable, step.value), step.value),
            text(narrator.label(step)),
            text(narrator.sentence(step)),
            [step.nodes, step.dead_ends, step.backtracks, step.checks, step.solutions],
            pieces(step.placed),
            pieces(step.forced),
            numbered(step.ruled_out),
            [
                [square, text(narrator.why(removal.reason)), numbered(at for at, _ in removal.reason.pieces)]
                for removal in step.removals
                for square in numbered(removal.squares)
            ],
            numbered(step.emptied_squares),
            numbered(at for at, _ in step.conflict.pieces) if step.conflict and not step.emptied else [],
            *([step.value] if isinstance(step.value, str) else []),
        ]
        for step in narrator.run.steps
    ]
    return {
        "title": narrator.title,
        "complete": narrator.run.complete,
        "summary": f"{narrator.run.solver}: {narrator.summary()}",
        "steps": steps,
    }
