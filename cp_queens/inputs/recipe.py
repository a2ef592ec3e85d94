"""A model as the command line chooses it: a name or file, parameters, clues and extra constraints."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from cp_queens.inputs.gallery import Data, Definition, guarded
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.model import Model

if TYPE_CHECKING:  # few commands have a board file, so the readers are imported when one does
    from cp_queens.inputs.boards.instance import Instance
    from cp_queens.inputs.boards.reader import BoardFile


@dataclass(frozen=True)
class Recipe:
    model: str | None = None
    params: Mapping[str, object] = field(default_factory=dict)
    place: Sequence[str] = ()
    block: Sequence[str] = ()
    where: Sequence[str] = ()
    board: str | None = None
    data: Data = None
    typed: Mapping[str, str] = field(default_factory=dict)
    """The text of each parameter, as it was typed."""
    file: "BoardFile | None" = field(default=None, repr=False)
    """What `board` names. It is read once, because standard input cannot be read again."""
    without: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.board is not None and self.file is None:
            from cp_queens.inputs.boards.reader import BoardFile

            object.__setattr__(self, "file", BoardFile.open(self.board))

    def definition(self) -> Definition:
        return Definition.load(self.model or "queens")

    def size(self, n: int | None) -> int | None:
        """N as it was given, or else as the board file gives it."""
        return n if n is not None or self.file is None else self._instance(self.file, None).n

    @property
    def given(self) -> dict[str, object]:
        return {**(self.data or {}), **self.params}

    @property
    def base(self) -> Any:
        """Whether a file's numbers count from 0 or 1. It is given like a parameter, unless the model has that one."""
        return self.params["base"] if "base" in self.params and not self._takes("base") else None

    @property
    def model_params(self) -> dict[str, object]:
        return {key: value for key, value in self.params.items() if key != "base" or self.base is None}

    def _takes(self, parameter: str) -> bool:
        return parameter in self.definition().keys

    def _instance(self, file: "BoardFile", n: int | None) -> "Instance":
        return file.board(n, self.base, regions="regions" not in self.given and self._takes("regions"))

    def build(self, n: int | None) -> Model:
        return self.sized(n)[1]

    def sized(self, n: int | None) -> tuple[int | None, Model]:
        """The model, and the N that it was built with, if it has one."""
        definition = self.definition()
        with guarded(definition.source):  # clues and `where` may take as long to add as the model takes to build
            return self._sized(definition, n)

    def _sized(self, definition: Definition, n: int | None) -> tuple[int | None, Model]:
        texts = {key: text for key, text in self.typed.items() if key in definition.text_keys}
        if self.file is None:
            model = definition.model(n, {**self.params, **texts}, self.data)
            n = definition.size(n, self.given)
        else:
            instance, params = self._instance(self.file, n), {**(self.data or {}), **self.model_params, **texts}
            with self.file.naming_errors():
                model, n = instance.model(self.model or "queens", **params), instance.n
        model = model.without(self.without) if self.without else model
        self.extend(model, n)
        return n, model

    def extend(self, model: Model, n: int | None) -> None:
        """Add the clues and the extra constraints."""
        add_clues(model, self.place, self.block)
        for text in self.where:
            from cp_queens.inputs.where import add_where

            add_where(model, text, n)

    def for_model(self, model: str) -> "Recipe":
        """The same board and clues on another model, with the parameters that apply to it.

        `where` and `without` are left out: they use this model's names, which the other model may not have.
        """
        mine, theirs = self.definition().keys, Definition.load(model).keys

        def fitting(given: Mapping[str, object]) -> dict[str, object]:
            return {key: value for key, value in given.items() if key in theirs or key not in mine}

        data = None if self.data is None else fitting(self.data)
        return replace(self, model=model, params=fitting(self.params), data=data, where=(), without=())


def add_clues(model: Model, placed: Iterable[str] = (), blocked: Iterable[str] = ()) -> None:
    """Each string names one or more squares, as in "b4" or "a1,c3"."""
    for texts, occupied in ((placed, True), (blocked, False)):
        for text in texts:
            if model.board is None:
                raise ModelError(f"the model {model.name!r} has no board, so it has no square {text!r}")
            for name in re.findall(r"[^,;\s]+", text) or [text]:
                model.add(model.board.at(name) if occupied else ~model.board.at(name))
