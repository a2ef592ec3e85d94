"""Values that are given by name or by variable, as in a hint or in a solver's answer."""

from collections.abc import Iterator, Mapping
from typing import Any

from cp_queens.modelling.containers import flatten
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Variable, as_int, as_number
from cp_queens.modelling.labels import Label
from cp_queens.modelling.model import Model


def named_values(model: Model, given: Mapping[Any, object]) -> Iterator[tuple[Variable, object]]:
    """Each variable with its value, where a label becomes its number.

    A key is a variable, an array of variables, or a name: "q" for an array, or "q[0]" for one variable of it.
    """
    by_name: dict[str, Variable] = {}
    for key, value in given.items():
        if isinstance(key, str) and key not in model:
            by_name = by_name or {x.name: x for x in model.variables}
        named = (by_name.get(key) if key in by_name else model[key]) if isinstance(key, str) else key
        variables, values = list(map(as_number, flatten([named]))), list(flatten([value], numbered=True))
        if len(variables) != len(values):
            raise ModelError(f"{key!r:.40} has {len(variables)} variables, but {len(values)} values are given")
        for variable, each in zip(variables, values):
            if not isinstance(variable, Variable):
                raise ModelError(f"{variable!s:.40} is not a variable")
            yield variable, variable.labels.number(each) if variable.labels and isinstance(each, Label) else each


def with_hint(model: Model, hint: Mapping[Any, object]) -> Model:
    """A copy of the model that carries the hint. A value that is None, or outside its domain, is no hint."""
    if not isinstance(hint, Mapping):
        raise ModelError(f'a hint is a solution, or a dict by name such as {{"x": 3}}, not {hint!r:.40}')
    values = {x: as_int(value, f"the hint for {x}") for x, value in named_values(model, hint) if value is not None}
    values = {x: value for x, value in zip(model.own(list(values)), values.values()) if isinstance(x, Variable)}
    model.require_own(values)
    hinted = model.copy()
    hinted.hint = {x: value for x, value in values.items() if value in x.domain}
    return hinted
