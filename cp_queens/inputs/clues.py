"""Placed queens and blocked squares."""

import re
from collections.abc import Iterable

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.model import Model


def add_clues(model: Model, placed: Iterable[str] = (), blocked: Iterable[str] = ()) -> None:
    """Each string names one or more squares, as in "b4" or "a1,c3"."""
    for texts, occupied in ((placed, True), (blocked, False)):
        for text in texts:
            if model.board is None:
                raise ModelError(f"the model {model.name!r} has no board, so it has no square {text!r}")
            for name in re.findall(r"[^,;\s]+", text) or [text]:
                model.add(model.board.at(name) if occupied else ~model.board.at(name))
