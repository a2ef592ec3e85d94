"""A model as the command line chooses it: a name or file, parameters, clues and extra constraints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.puzzles.clues import add_clues
from cp_queens.puzzles.gallery import builder, load_model, parameters
from cp_queens.puzzles.where import add_where


@dataclass(frozen=True)
class Recipe:
    model: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    place: Sequence[str] = ()
    block: Sequence[str] = ()
    where: Sequence[str] = ()
    board: str | None = None

    def size(self, n: int | None) -> int:
        """N as it was given, or else as the board file gives it."""
        if n is None:
            raise InputError("give a size N, such as 8, or a file with --board")
        return n

    def build(self, n: int | None) -> Model:
        n = self.size(n)
        model = load_model(self.model or "queens", n, **self.params)
        add_clues(model, self.place, self.block)
        for text in self.where:
            add_where(model, text, n)
        return model

    def for_model(self, model: str) -> "Recipe":
        """The same board and clues on another model, with the parameters that apply to it.

        `where` is left out: it is written in this model's variables, and is often the very thing to compare.
        """
        mine, theirs = ({p.name for p in parameters(builder(name))} for name in (self.model or "queens", model))
        params = {key: value for key, value in self.params.items() if key in theirs or key not in mine}
        return replace(self, model=model, params=params, where=())
