"""Which data file goes with which model, in a study of several."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cp_queens.harness.bench.inputs import Input, can_read
from cp_queens.inputs.data import read_data
from cp_queens.inputs.gallery import Data, Definition

Models = Mapping[Input, Definition]
Pair = tuple[str | None, Data, list[Input]]
"""The name and the contents of a data file, or None for no file; with the models that get it."""


def pairs(models: Models, files: Sequence[Input]) -> Iterator[Pair]:
    if files:
        yield from _shared_out(models, files)
    elif not any(model.data for model in models):
        yield None, None, list(models)
    else:
        for model in models:
            yield from ((file.name, read_data(file.source), [model]) for file in model.data)
            if not model.data:
                yield None, None, [model]


def _shared_out(models: Models, files: Sequence[Input]) -> Iterator[Pair]:
    own = {file: readers for file in files if (readers := _readers(file, models))}
    yield from ((file.name, models[model].data(file.source), [model]) for file in own for model in own[file])
    contents = {file: read_data(file.source) for file in files if file not in own}
    takers = {file: _takers(file, data, models) for file, data in contents.items()}
    # A model that no file suits gets them all, and building it then says what is wrong.
    idle = set(models).difference(*takers.values(), *own.values())
    for file, data in contents.items():
        yield file.name, data, [model for model in models if model in takers[file] or model in idle]


def _readers(file: Input, models: Models) -> list[Input]:
    """The models whose own `read` takes the file. If each refuses it, then all of them, so that the cause is shown."""
    willing = [model for model in models if models[model].reads(file.source)]
    return [model for model in willing if len(willing) > 1 and can_read(models[model], file.source)] or willing


def _takers(file: Input, data: Mapping[str, object], models: Models) -> list[Input]:
    """Every model, unless the file clearly belongs to some of them."""
    minizinc = [model for model in models if str(model.source).lower().endswith(".mzn")]
    if minizinc and file.name.lower().endswith(".dzn"):
        folders = Path(str(file.source)).resolve().parents
        return [model for model in minizinc if model.source.resolve().parent in folders[:2]] or minizinc
    if not any(data.keys() <= definition.keys.keys() for definition in models.values()):
        return list(models)
    return [model for model, definition in models.items() if not _lacks_values(definition, data)]


def _lacks_values(definition: Definition, data: Mapping[str, object]) -> bool:
    """Whether the model needs a value that the file has not, while the file has a key that the model has not."""
    size = definition.size_parameter(data)
    example = definition.in_gallery and size is None  # such a model takes all of its values from the file
    needed = {
        key
        for key, each in definition.keys.items()
        if each is not size and (each.default is each.empty or (example and each.default is not None))
    }
    return bool(needed - data.keys() and data.keys() - definition.keys.keys())
