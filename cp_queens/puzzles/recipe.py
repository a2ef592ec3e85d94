"""A model as the command line chooses it: a name or file, parameters, clues and extra constraints."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.puzzles.boards.instance import Instance
from cp_queens.puzzles.boards.reader import BoardFile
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
    file: BoardFile | None = field(default=None, repr=False)
    """What `board` names. It is read once, because standard input cannot be read again."""

    def __post_init__(self) -> None:
        if self.board is not None and self.file is None:
            object.__setattr__(self, "file", BoardFile.open(self.board))

    def size(self, n: int | None) -> int:
        """N as it was given, or else as the board file gives it."""
        if n is not None:
            return n
        if self.file is None:
            raise InputError("give a size N, such as 8, or a file with --board")
        return self._instance(self.file, None).n

    @property
    def base(self) -> Any:
        """Whether a file's numbers count from 0 or 1. It is given like a parameter, unless the model has that one."""
        return self.params["base"] if "base" in self.params and not self._takes("base") else None

    @property
    def model_params(self) -> dict[str, Any]:
        return {key: value for key, value in self.params.items() if key != "base" or self.base is None}

    def _takes(self, parameter: str) -> bool:
        return any(each.name == parameter for each in parameters(builder(self.model or "queens")))

    def _instance(self, file: BoardFile, n: int | None) -> Instance:
        return file.board(n, self.base, regions="regions" not in self.params and self._takes("regions"))

    def build(self, n: int | None) -> Model:
        if self.file is None:
            model = load_model(self.model or "queens", n := self.size(n), **self.params)
        else:
            instance = self._instance(self.file, n)
            with self.file.naming_errors():
                model, n = instance.model(self.model or "queens", **self.model_params), instance.n
        add_clues(model, self.place, self.block)
        for text in self.where:
            add_where(model, text, n)
        return model

    def for_model(self, model: str) -> "Recipe":
        """The same board and clues on another model, with the parameters that apply to it.

        `where` is left out: it is written in this model's variables, which the other model may not have.
        """
        mine, theirs = ({p.name for p in parameters(builder(name))} for name in (self.model or "queens", model))
        params = {key: value for key, value in self.params.items() if key in theirs or key not in mine}
        return replace(self, model=model, params=params, where=())
