"""The instances of a benchmark: sizes × models × boards × the points of a sweep."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.model import Model
from cp_queens.puzzles.clues import add_clues
from cp_queens.puzzles.data import read_data
from cp_queens.puzzles.gallery import Data, Definition
from cp_queens.puzzles.recipe import Recipe
from cp_queens.puzzles.where import add_where
from cp_queens.questions.bench.records import INSTANCE, Record
from cp_queens.questions.bench.sweep import sweep
from cp_queens.questions.generate import generate
from cp_queens.questions.session import require_model

MAX_INSTANCES = 100_000

Source = str | PathLike[str] | Callable[..., Model]
"""A gallery model, a model file, or a function like its `build`."""


@dataclass(frozen=True, kw_only=True)
class Instance:
    """One problem, which is built only when a run needs it."""

    model: str
    n: int
    board: str | None
    params: str | None
    seed: int | None
    parameter: str | None
    value: Any = field(compare=False)
    build: Callable[[], Model] = field(compare=False)

    @property
    def key(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in INSTANCE)

    @property
    def fields(self) -> Record:
        plain = isinstance(self.value, int | None) or (isinstance(self.value, float) and math.isfinite(self.value))
        value = self.value if plain else str(self.value)
        return {**dict(zip(INSTANCE, self.key)), "parameter": self.parameter, "value": value}


@dataclass(frozen=True)
class Setting:
    """A size, a board and data; each of them perhaps."""

    n: int | None
    name: str | None = None
    board: Any = None
    """A `Recipe` that holds a board file, or what `read_board` and `generate` return."""
    seed: int | None = None
    """Of a random board, which is made anew for each point of a sweep."""
    data: Data = None
    data_name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Grid:
    sizes: Sequence[int]
    models: Sequence[Source]
    data: Sequence[Any]
    boards: Sequence[Any]
    kind: Any
    """The kind of random board, if any."""
    seeds: range
    params: Mapping[str, Any]
    place: Sequence[str]
    block: Sequence[str]
    where: Sequence[str]
    counted: Mapping[str, Any]
    """The options that say which solutions count."""

    def instances(self) -> list[Instance]:
        models = list(zip(self.models, _names(self.models)))
        definitions = list(map(_definition, self.models))
        swept, points = sweep(self.params, {key for each in definitions for key in each.text_keys})
        amount = max(len(self.sizes) * len(self.seeds), len(self.boards), 1) * len(points) * max(len(self.data), 1)
        if amount > MAX_INSTANCES:
            raise LimitError(f"that is more than the limit of {MAX_INSTANCES:,} instances for each model")
        taken = {key for each in definitions for key in each.keys}
        found = (
            Instance(
                model=name,
                n=setting.n or definition.size(None, {**(setting.data or {}), **point}) or 0,
                board=setting.name or setting.data_name,
                params=self._describe({**point, "data": setting.data_name} if setting.name and self.data else point),
                seed=setting.seed,
                parameter=swept,
                value=None if swept is None else point[swept],
                build=partial(self._build, source, setting, point, taken),
            )
            for setting, point, ((source, name), definition) in product(
                self._with_data(list(self._settings(points[0]))), points, list(zip(models, definitions))
            )
        )
        return list(dict.fromkeys(found))

    def _with_data(self, settings: list[Setting]) -> list[Setting]:
        names = [f"data {i}" if isinstance(each, Mapping) else str(each) for i, each in enumerate(self.data, 1)]
        files = list(zip(names, map(read_data, self.data)))
        return [replace(each, data=data, data_name=name) for each in settings for name, data in files] or settings

    def _describe(self, point: Mapping[str, Any]) -> str | None:
        """Everything that makes an instance differ from its plain model, for the record."""
        added = [(key, text) for key in ("place", "block", "where") for text in getattr(self, key)]
        counted = [(key, value) for key, value in self.counted.items() if value is not None]
        return ", ".join(f"{key}={value}" for key, value in [*sorted(point.items()), *added, *counted]) or None

    def _settings(self, params: Mapping[str, Any]) -> Iterator[Setting]:
        if self.boards and self.kind:
            raise InputError("give board files or a kind of board to generate, not both")
        if (self.boards or self.kind) and any(map(callable, self.models)):
            raise InputError("a board goes with a gallery model or a model file, not with a function")
        if not self.boards and not self.sizes:
            if self.kind or (self.models == ["queens"] and not self.data):
                raise InputError("give sizes, such as 6..12 or 8,16,32, or a file with --board")
            yield Setting(None)
        for place, given in enumerate(self.boards, 1):
            if not hasattr(given, "model"):
                recipe = Recipe(str(self.models[0]), params, board=given)
                name = f"board {place}" if "\n" in str(given) else str(given)
                yield from (Setting(recipe.size(n), name, recipe) for n in self.sizes or [None])  # type: ignore[list-item]
            elif set(self.sizes) - {given.n}:
                raise InputError(f"board {place} has size {given.n}; leave the sizes out")
            else:
                yield Setting(given.n, f"board {place}", given)
        for n in () if self.boards else sorted(self.sizes):
            yield from (Setting(n, self.kind, seed=seed) for seed in self.seeds) if self.kind else [Setting(n)]

    def _build(self, source: Source, setting: Setting, point: Mapping[str, Any], taken: set[str]) -> Model:
        """A parameter goes to each model that takes it. The others go to the random board, or else are refused."""
        definition, n = _definition(source), setting.n
        others = {key: value for key, value in point.items() if key not in taken}
        params = {key: value for key, value in point.items() if key in definition.keys}
        data = setting.data and {k: v for k, v in setting.data.items() if k in definition.keys or k not in taken}
        if callable(source):
            model = require_model(definition.bind(n, params | others, data)()).copy()
        elif self.kind and n:
            model = generate(n, kind=self.kind, seed=setting.seed, **others).model(source, **{**(data or {}), **params})
        elif isinstance(setting.board, Recipe):
            model = replace(setting.board, model=str(source), params=params | others, data=data).build(n)
        elif setting.board:
            model = setting.board.model(source, **{**(data or {}), **params, **others})
        else:
            model = definition.model(n, params | others, data)
        add_clues(model, self.place, self.block)
        for text in self.where:
            add_where(model, text, definition.size(n, {**(data or {}), **params}))
        return model


def _definition(source: Source) -> Definition:
    return Definition(next(_names([source])), source) if callable(source) else Definition.load(source)


def _names(sources: Sequence[Source]) -> Iterator[str]:
    """Short names, numbered where two models would share one."""
    seen = Counter[str]()
    for source in sources:
        if not (callable(source) or isinstance(source, str | PathLike)):
            raise InputError(f"a model here is a name, a file or a function of n, such as queens, not {source!r:.60}")
        name = getattr(source, "__name__", "model").strip("<>") if callable(source) else Path(source).stem
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"
