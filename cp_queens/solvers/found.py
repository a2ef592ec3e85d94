"""The forms in which a solver may hand over a solution."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.model import Model
from cp_queens.modelling.named_values import named_values
from cp_queens.modelling.series import by_label, has_own_labels
from cp_queens.modelling.solution import Solution

Values = Sequence[int]
"""One value for each variable, in the order of `model.variables`."""
Found = Mapping[Any, Any] | Values
"""A solution as a solver hands it over: a `Solution`, a dict from variables or names to values, or `Values`."""


class SolverError(RuntimeError):
    """A solver broke its contract, for instance by giving an answer that the oracle rejects."""


def _in_order(model: Model, found: Mapping[Any, Any]) -> list[Any]:
    """The values of a dict. Names that the model lacks, such as those of a solver's own helpers, are left out."""
    if any(isinstance(key, str) for key in found):
        known = {*model.declarations, *model.variables, *(x.name for x in model.variables)}
        found = dict(named_values(model, {key: value for key, value in found.items() if key in known}))
        by_name = {x.name: value for x, value in found.items()}  # `over=q[0]` adds a second variable of that name
        return [found[x] if x in found else by_name[x.name] for x in model.variables]
    return [found[x] for x in model.variables]


def as_solution(model: Model, found: Any) -> Solution:
    """Whatever a solver handed over, as a `Solution` of this model."""
    try:
        found = by_label(found) if has_own_labels(found) else found
        if isinstance(found, Mapping):
            found = _in_order(model, found)
        values = found.tolist() if hasattr(found, "tolist") else list(found)
    except (KeyError, TypeError, ModelError) as error:
        raise SolverError(f"gave {found!r:.80}, which does not assign every variable") from error
    if len(values) != len(model.variables):
        raise SolverError(f"gave {len(values)} values for {len(model.variables)} variables")
    if not (kinds := set(map(type, values))) <= {int}:
        if not all(issubclass(kind, Integral) for kind in kinds):
            raise SolverError(f"gave {found!r:.80}, whose values are not all whole numbers")
        values = [int(value) for value in values]
    return model.solution(values)
