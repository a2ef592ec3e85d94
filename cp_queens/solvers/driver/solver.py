"""Solving, listing, sampling and optimising, for every solver that hands a translation to a library's process."""

import random
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Any, ClassVar

from cp_queens.modelling.errors import LimitError, NotInstalledError
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import Prefix, ValueTuple, divide, variables_of
from cp_queens.solvers.driver.process import EngineProcess, engine_process
from cp_queens.solvers.driver.translation import Translation
from cp_queens.solvers.found import Values
from cp_queens.solvers.improving import ever_better
from cp_queens.solvers.limits import require_short_all_different
from cp_queens.solvers.options import SIMPLIFY, validate

MAX_VARIABLES = 250_000
MAX_ALL_DIFFERENT = 500
SEEDS = 2**31 - 1
RANDOM_CHOICES = 8
"""A random solution comes from trying a random value for this many variables."""


@dataclass
class LoadedModel:
    """A translation that an engine has loaded. A restriction narrows one request, and is in the engine's own terms."""

    translation: Translation[Any]
    process: EngineProcess
    deadline: Deadline

    def ask(self, method: str, *arguments: object) -> Generator[Any, None, None]:
        for kind, content in self.process.ask(self.deadline, method, *arguments):
            if kind == "bound":
                self.raise_bound(content)
            else:
                yield content

    def raise_bound(self, bound: int) -> None:
        self.deadline.progress.raise_bound(bound)

    def first(self, restrictions: Iterable[Any] = (), keep: bool = False) -> ValueTuple | None:
        """A solution within the restrictions. With `keep`, those of the last request hold too."""
        rows = list(self.ask("first", list(restrictions), keep))
        return rows[0] if rows else None

    def with_values(self, values: Mapping[Variable, int]) -> ValueTuple | None:
        if any(value not in self.translation.flat.domains[x] for x, value in values.items()):
            return None
        return self.first(each for x, value in values.items() for each in self.translation.between(x, value, value))

    def following(self, hint: Mapping[Variable, int]) -> ValueTuple | None:
        """A solution that agrees with the hint, if there is a hint and such a solution."""
        return self.with_values(hint) if hint else None


@dataclass(frozen=True)
class LibrarySolver(Solver):
    """A subclass has a `Translation`, and an engine that runs in the library's process."""

    needs_tables = True
    translation = "statements"
    library: ClassVar[str]
    """The module that the engine imports."""
    engine_class: ClassVar[str]
    """As "module:name". Only the library's process imports it."""
    writer: ClassVar[type[Translation[Any]]]
    file_writer: ClassVar[type[Translation[Any]] | None] = None
    """For `export`, if other tools cannot read what `writer` gives to the library."""
    batch: ClassVar[int]
    """After this many solutions have been forbidden, enumeration splits the model."""
    seed: int = field(default=0, kw_only=True, metadata={"help": "the seed of the library's random choices"})
    simplify: bool = field(default=True, kw_only=True, metadata=SIMPLIFY)

    def __post_init__(self) -> None:
        validate(self)

    def with_seed(self, seed: int) -> Solver:
        return replace(self, seed=seed % SEEDS)

    def admit(self, model: Model) -> None:
        if (size := len(model.variables)) > MAX_VARIABLES:
            raise LimitError(f"it has {size:,} variables, and the limit is {MAX_VARIABLES:,}")
        require_short_all_different(model, MAX_ALL_DIFFERENT)

    def translate(self, model: Model, deadline: Deadline, shown: Sequence[Variable] = ()) -> Translation[Any]:
        """`shown` has the variables that tell solutions apart, if solutions are to be listed."""
        self.admit(model)
        with deadline.timing("translation"):
            translation = self.writer(model, deadline.check, simplify=self.simplify, once=not shown)
            translation.distinguish(shown)
        deadline.stats.update(translation.sizes())
        return translation

    @contextmanager
    def search(self, model: Model, deadline: Deadline, shown: Sequence[Variable] = ()) -> Iterator[LoadedModel]:
        if find_spec(self.library) is None:
            raise NotInstalledError(
                f"{self.name} needs {self.library}: in the project's folder, pip install '.[{self.name}]'"
            )
        translation = self.translate(model, deadline, shown)
        with engine_process(self.engine_class, deadline) as process:
            search = LoadedModel(translation, process, deadline)
            with deadline.timing("translation"):
                list(search.ask("load", translation.problem(), {**vars(self), "seed": self.seed % SEEDS}))
            yield search

    def solve(self, model: Model, deadline: Deadline) -> Values | None:
        with self.search(model, deadline) as search:
            return search.following(model.hint) or search.first()

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values | None:
        """Try random values for a few variables, and keep each one that still leaves a solution."""
        chance = random.Random(seed)
        with self.search(model, deadline) as search:
            kept = dict(model.hint) if (row := search.following(model.hint)) else {}
            row = row or search.first()
            free = [(x, domain) for x, domain in search.translation.flat.domains.items() if len(domain) > 1]
            for x, domain in chance.sample(free, min(len(free), RANDOM_CHOICES)) if row else ():
                if other := search.with_values(wish := {x: chance.choice(domain)} | kept):
                    row, kept = other, wish
            return row

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        shown = variables_of(model, names)
        with self.search(model, deadline, shown) as search:
            if shown:
                yield from self.enumerate(search, shown)
            elif (row := search.first()) is not None:
                yield row

    def enumerate(self, search: LoadedModel, shown: Sequence[Variable]) -> Iterator[ValueTuple]:
        """Solve, forbid the values that the shown variables took, and solve again."""
        translation = search.translation

        def within(prefix: Prefix, known: list[ValueTuple]) -> Generator[ValueTuple, None, None]:
            piece = [each for x, part in zip(shown, prefix) for each in translation.between(x, part[0], part[-1])]
            row = search.first([*piece, *(translation.unlike(shown, each) for each in known)])
            while row is not None:
                yield row
                row = search.first([translation.unlike(shown, row)], keep=True)

        return divide(within, [(x.index, translation.flat.domains[x]) for x in shown], self.batch)

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        with self.search(model, deadline) as search:
            search.raise_bound(search.translation.least_cost)
            yield from ever_better(model, self.minimise(search, model))

    def minimise(self, search: LoadedModel, model: Model) -> Iterator[ValueTuple]:
        """Solutions, of which one is optimal. The engine starts from the last solution that it found."""
        if row := search.following(model.hint):
            yield row
        yield from search.ask("minimise")
