"""A recorded search as one HTML page that needs no other file and no network."""

import json
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files

from cp_queens.modelling.model import Model
from cp_queens.views import svg
from cp_queens.views.narration.story import Narrator, verdict
from cp_queens.views.replay.runs import FIELDS, RunWriter, Table
from cp_queens.views.replay.scene import scene
from cp_queens.views.templates import render

PAGE_VERSION = 3
"""The version of the data in a page. Each page contains the script that reads its data."""
SCRIPTS = (
    "frame",
    "pointing",
    "board",
    "domains",
    "graph",
    "schedule",
    "reasons",
    "learning",
    "tree",
    "panel",
    "player",
)


def page(model: Model, narrators: Sequence[Narrator]) -> str:
    table = Table()
    writer = RunWriter(model, table)
    runs = list(map(writer.run, narrators))
    data = {"version": PAGE_VERSION, **scene(model, writer.kinds), "fields": FIELDS, "runs": runs, "table": list(table)}
    board = model.board and replace(model.position(), pieces=(), blocked=frozenset())
    return render(
        "replay/page.html",
        title=f"{model.name}, {board.rows} by {board.columns}" if board else model.name,
        verdict=verdict(narrators),
        about=" ".join(dict.fromkeys(each.about for each in narrators if each.about)),
        style=_source("layout.css") + _source("pictures.css"),
        board=svg.board_svg(board) if board else "",
        # With no "<" in it, nothing that a user wrote can end the script element.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(_source(f"{name}.js") for name in SCRIPTS),
    )


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
