"""A .mzn file with its data. It gives the model as it is written, or without some of its constraints."""

import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from pathlib import Path
from weakref import WeakKeyDictionary

from cp_queens.inputs.files import read_text
from cp_queens.inputs.minizinc.definitions import UnboundedError
from cp_queens.inputs.minizinc.flattening import DataFile, MznFile
from cp_queens.inputs.minizinc.flatzinc import MAX_BYTES, FlatZinc, Var, parse
from cp_queens.inputs.minizinc.mzn_model import MznModel, Unbounded
from cp_queens.inputs.minizinc.notation import HELPER, Notation
from cp_queens.inputs.minizinc.parts import SWITCHES, Part, Switches
from cp_queens.inputs.minizinc.translation import translate
from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.modelling.variables import Declaration
from cp_queens.runtime.garbage import no_collections

MAX_REMEMBERED = 16
TRIED_VALUES = 10_000
"""Where an open end is cut off, so many values are left on that side."""
FAULTY_FLATZINC = (
    "MiniZinc wrote FlatZinc that uses a variable without declaring it. MiniZinc 2.6 does that for some optional "
    "booleans; use a later version"
)


@no_collections()
def read_flatzinc(path: str) -> Model:
    text, model = read_text(path, MAX_BYTES), Model(Path(path).stem)
    with _naming_errors(path):
        _warn(translate(parse(text), model))
    return model


class MznInstance:
    def __init__(self, file: MznFile, data: Sequence[DataFile]) -> None:
        self.file, self._data = file, data
        self.declarations = WeakKeyDictionary[Declaration, Sequence[int] | None]()
        """The declarations of all the instance's models, each with the possible members if it is a set."""
        self._flattened = lru_cache(MAX_REMEMBERED)(partial(file.flatten, data))

    def __reduce__(self) -> tuple[object, ...]:
        return MznInstance, (self.file, self._data)

    @cached_property
    def names(self) -> list[str]:
        return self.file.names(self._data)

    @property
    def unnamed(self) -> list[Part]:
        return [part for part in self.file.parts if part.name is None]

    def without(self, dropped: frozenset[str | Part], unbounded: Unbounded) -> MznModel:
        return self.model(Switches(dropped), unbounded)

    def with_switches(self, dropped: frozenset[str | Part], names: Sequence[str]) -> MznModel:
        model = self.model(Switches(dropped, tuple(names)))
        if model.declarations:  # there are none if the other constraints alone have no solution
            model.hidden |= {SWITCHES}
            for name, switch in zip(names, model[SWITCHES]):
                model.add(switch, name=name)
        model.rule_count = len(model.constraints)
        return model

    @no_collections()
    def model(self, switches: Switches | None = None, unbounded: Unbounded = "refuse") -> MznModel:
        flattened = self._flattened(switches) if switches else self.file.flatten(self._data)
        with _naming_errors(self.file.path), _without_inner_names():
            flat = parse(flattened.text)
            flat.outputs = {name: each for name, each in flat.declared.items() if name in flattened.output}
            flat.declared = {name: each for name, each in flat.declared.items() if name not in flattened.unused}
            try:
                remarks = translate(flat, model := MznModel(Path(self.file.path).stem))
            except UnboundedError as error:
                if unbounded == "refuse":
                    raise
                (_cut_off if unbounded == "restrict" else _leave_out)(flat, error.spans)
                remarks = translate(flat, model := MznModel(Path(self.file.path).stem))
        if not switches:
            _warn([*flattened.warnings, *remarks])
        notation = Notation(flattened.listing.flags, flat.members, model.hidden)
        model.comes_from(self, frozenset(switches.off if switches else ()), notation)
        return model


def _warn(messages: Sequence[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=2)


def _cut_off(flat: FlatZinc, spans: Mapping[Var, Sequence[float]]) -> None:
    for x, (low, high) in spans.items():
        first = low if low > -math.inf else min(high, 0) - TRIED_VALUES
        last = high if high < math.inf else max(low, 0) + TRIED_VALUES
        x.domain = range(int(first), int(last) + 1)


def _leave_out(flat: FlatZinc, spans: Mapping[Var, Sequence[float]]) -> None:
    def is_bounded(value: object) -> bool:
        if isinstance(value, list):
            return all(map(is_bounded, value))
        return not isinstance(value, Var) or value.domain is not None

    flat.constraints = [call for call in flat.constraints if is_bounded(call.arguments)]
    flat.declared = {name: each for name, each in flat.declared.items() if is_bounded(each.elements)}
    flat.outputs, flat.search, flat.goal, flat.objective = {}, (), "satisfy", None


@contextmanager
def _naming_errors(path: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


@contextmanager
def _without_inner_names() -> Iterator[None]:
    """The user has never seen the FlatZinc, so its names would say nothing."""
    try:
        yield
    except InputError as error:
        if HELPER not in str(error):
            raise
        if "is not declared" in str(error):
            raise ModelError(FAULTY_FLATZINC) from None
        raise type(error)(re.sub(rf"'?{HELPER}\w*'?", "(a value that MiniZinc works out)", str(error))) from None
