"""The instances of a benchmark: sizes × models × boards × the points of a sweep."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from cp_queens.harness.bench.best_known import BestKnown, best_known_of
from cp_queens.harness.bench.inputs import Input, definition_of
from cp_queens.harness.bench.measure import Question
from cp_queens.harness.bench.pairing import pairs
from cp_queens.harness.bench.records import INSTANCE, Record
from cp_queens.harness.bench.sweep import sweep
from cp_queens.inputs.boards.reader import BoardFile
from cp_queens.inputs.gallery import Data
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.model import Model
from cp_queens.questions.generate import Kind, generate
from cp_queens.questions.session import require_model

MAX_INSTANCES = 100_000


@dataclass(frozen=True, kw_only=True)
class Instance:
    """One problem, which is built only when a run needs it."""

    model: str
    n: int
    board: str | None
    params: str | None
    seed: int | None
    parameter: str | None
    value: object = field(compare=False)
    data: str | None = field(compare=False)
    best_known: float | None = field(compare=False)
    question: Question
    repeats: int = field(compare=False)
    grows_with_n: bool = field(compare=False)
    """Whether a larger N is taken to be harder. That is not so in a sweep, or for an `n` among a file's data."""
    build: Callable[[], Model] = field(compare=False)

    @property
    def task(self) -> str:
        return self.question.task

    @property
    def key(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in INSTANCE)

    @property
    def fields(self) -> Record:
        plain = isinstance(self.value, int | None) or (isinstance(self.value, float) and math.isfinite(self.value))
        value = self.value if plain else str(self.value)
        described = {"parameter": self.parameter, "value": value, "data": self.data, "best_known": self.best_known}
        return dict(zip(INSTANCE, self.key)) | described


@dataclass(frozen=True)
class Setting:
    """A size and a board; each of them perhaps."""

    n: int | None
    name: str | None = None
    board: Any = None
    """A `Recipe` that holds a board file, or what `read_board` and `generate` return."""
    seed: int | None = None
    """Of a random board, which is made anew for each point of a sweep."""


@dataclass(frozen=True, kw_only=True)
class Grid:
    task: str
    sizes: Sequence[int]
    models: Sequence[Input]
    data: Sequence[Input]
    boards: Sequence[Input]
    generate: Kind | None
    """The kind of random board, if any."""
    instances: int | None
    seed: int | None
    params: Mapping[str, Any]
    place: Sequence[str]
    block: Sequence[str]
    where: Sequence[str]
    without: Sequence[str] = ()
    over: tuple[str, ...] | None
    optimal: bool | None
    repeats: int

    def all_instances(self, time_limit: float, memory_limit: float, best: BestKnown) -> list[Instance]:
        definitions = {model: definition_of(model) for model in self.models}
        swept, points = sweep(self.params, {key for each in definitions.values() for key in each.text_keys})
        files = max(len(self.data), *(len(model.data) for model in self.models), 1)
        if max(len(self.sizes) * (self.instances or 1), len(self.boards), 1) * len(points) * files > MAX_INSTANCES:
            raise LimitError(f"that is more than the limit of {MAX_INSTANCES:,} instances for each model")
        taken = {key for each in definitions.values() for key in each.keys}
        found = (
            Instance(
                model=model.name,
                n=setting.n or definitions[model].size(None, {**(data or {}), **point}) or 0,
                board=setting.name or data_name,
                params=self._describe({**point, "data": data_name} if setting.name and data_name else point),
                seed=setting.seed,
                parameter=swept,
                value=None if swept is None else point[swept],
                data=data_name,
                best_known=best_known_of(data_name, best),
                question=Question(self.task, time_limit, memory_limit, self.over, self.optimal),
                repeats=self.repeats,
                grows_with_n=setting.n is not None and swept is None,
                build=partial(self._build, model, setting, data, point, taken),
            )
            for setting, (data_name, data, models), point in product(
                list(self._settings(points[0])), list(pairs(definitions, self.data)), points
            )
            for model in models
        )
        return list(dict.fromkeys(found))

    def _describe(self, point: Mapping[str, object]) -> str | None:
        """Everything that makes an instance differ from its plain model, for the record."""
        added = [(key, text) for key in ("place", "block", "where", "without") for text in getattr(self, key)]
        asked = {"over": self.over and "+".join(self.over), "optimal": self.optimal}
        counted = [(key, value) for key, value in asked.items() if value is not None]
        return ", ".join(f"{key}={value}" for key, value in [*sorted(point.items()), *added, *counted]) or None

    def _settings(self, params: Mapping[str, object]) -> Iterator[Setting]:
        sources = [model.source for model in self.models]
        if self.boards and self.generate:
            raise InputError("give board files or a kind of board to generate, not both")
        if (self.boards or self.generate) and any(map(callable, sources)):
            raise InputError("a board goes with a gallery model or a model file, not with a function")
        if not self.boards and not self.sizes:
            if self.generate or (sources == ["queens"] and not self.data):
                raise InputError("give sizes, such as 6..12 or 8,16,32, or a file with --board")
            yield Setting(None)
        for board in self.boards:
            if not hasattr(board.source, "model"):
                file = BoardFile.open(board.source) if isinstance(board.source, Path) else board.source
                recipe = Recipe(str(sources[0]), params, board=board.name, file=file)
                yield from (Setting(recipe.size(n), board.name, recipe) for n in self.sizes or [None])  # type: ignore[list-item]
            elif set(self.sizes) - {board.source.n}:
                raise InputError(f"{board.name} has size {board.source.n}; leave the sizes out")
            else:
                yield Setting(board.source.n, board.name, board.source)
        seeds = range(self.seed or 0, (self.seed or 0) + (self.instances or 0))
        for n in () if self.boards else self.sizes:
            yield from (Setting(n, self.generate, seed=seed) for seed in seeds) if self.generate else [Setting(n)]

    def _build(self, chosen: Input, setting: Setting, data: Data, point: Mapping[str, Any], taken: set[str]) -> Model:
        """A parameter goes to each model that takes it. The others go to the random board, or else are refused."""
        definition, source, n = definition_of(chosen), chosen.source, setting.n
        others = {key: value for key, value in point.items() if key not in taken}
        params = {key: value for key, value in point.items() if key in definition.keys}
        if self.data and data and not definition.takes_any_key:  # several models may share one data file
            data = {key: value for key, value in data.items() if key in definition.keys or key not in taken}
        if callable(source):
            model = require_model(definition.bind(n, params | others, data)()).copy()
        elif self.generate and n:
            board = generate(n, kind=self.generate, seed=setting.seed, **others)
            model = board.model(source, **{**(data or {}), **params})
        elif isinstance(setting.board, Recipe):
            model = replace(setting.board, model=str(source), params=params | others, data=data).build(n)
        elif setting.board:
            model = setting.board.model(source, **{**(data or {}), **params, **others})
        else:
            model = definition.model(n, params | others, data)
        model = model.without(self.without) if self.without else model
        size = definition.size(n, {**(data or {}), **params}) if self.where else n
        Recipe(place=self.place, block=self.block, where=self.where).extend(model, size)
        return model
