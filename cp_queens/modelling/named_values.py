"""Values that are given by name or by variable, as in a hint or in a solver's answer."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from cp_queens.modelling.alignment import aligned, named_axes
from cp_queens.modelling.axes import Axis, label_text
from cp_queens.modelling.containers import flatten
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Variable, as_int, as_number
from cp_queens.modelling.labels import Label
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution


def named_values(model: Model, given: Mapping[Any, object]) -> Iterator[tuple[Variable, object]]:
    """Each variable with its value, where a label becomes its number.

    A key is a variable, an array of variables, or a name: "q" for an array, or "q[0]" for one variable of it.
    """
    by_name: dict[str, Variable] = {}
    for key, value in given.items():
        if isinstance(key, str) and key not in model:
            by_name = by_name or {x.name: x for x in model.variables}
        named = (by_name.get(key) if key in by_name else model[key]) if isinstance(key, str) else key
        if axes := named_axes(named):
            value = in_lists(value, axes, f"{key!r:.40}", is_whole=False) if isinstance(value, Mapping) else value
            _, value = aligned(named, value)
        variables, values = list(map(as_number, flatten([named]))), list(flatten([value], numbered=True))
        if len(variables) != len(values):
            raise ModelError(f"{key!r:.40} has {len(variables)} variables, but {len(values)} values are given")
        for variable, each in zip(variables, values):
            if not isinstance(variable, Variable):
                raise ModelError(f"{variable!s:.40} is not a variable")
            yield variable, variable.labels.number(each) if variable.labels and isinstance(each, Label) else each


def in_lists(given: object, axes: Sequence[Axis], owner: str, is_whole: bool = True) -> Any:
    """Nested dicts by label, as nested lists in the order of the axes. Unless `is_whole`, a missing label gets None."""
    if not axes:
        return given
    if given is None and not is_whole:
        given = {}
    if not isinstance(given, Mapping):
        raise ModelError(f"{owner} needs a dict with the labels of the axis {axes[0].name!r}, not {given!r:.40}")
    wanted = Axis(axes[0].name, list(map(label_text, axes[0].labels)))
    by_text = {} if is_whole else dict.fromkeys(wanted.labels)
    by_text |= {label_text(label): value for label, value in given.items()}
    values = list(by_text.values())
    order = wanted.order_in(Axis(wanted.name, list(by_text)), owner)
    return [in_lists(values[position], axes[1:], owner, is_whole) for position in order]


def _values_in(solution: Solution, model: Model) -> Iterator[tuple[object, object]]:
    """The solution can be of an earlier model, which had other labels. Only the labels that both have give a value."""
    for name in solution:
        if name in model and model.declarations[name].axes and solution.declarations[name].axes:
            for x in map(as_number, model[name].flat):
                with suppress(ModelError):
                    yield x, solution[x]
        else:
            yield name, solution[name]


def with_hint(model: Model, hint: Mapping[Any, object]) -> Model:
    """A copy of the model that carries the hint. A value that is None, or outside its domain, is no hint."""
    if not isinstance(hint, Mapping):
        raise ModelError(f'a hint is a solution, a table, or a dict by name such as {{"x": 3}}, not {hint!r:.40}')
    if isinstance(hint, Solution):
        hint = dict(_values_in(hint, model))
    values = {x: as_int(value, f"the hint for {x}") for x, value in named_values(model, hint) if value is not None}
    values = {x: value for x, value in zip(model.own(list(values)), values.values()) if isinstance(x, Variable)}
    model.require_own(values)
    hinted = model.copy()
    hinted.hint = {x: value for x, value in values.items() if value in x.domain}
    return hinted
