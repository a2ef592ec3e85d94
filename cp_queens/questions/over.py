"""`over`: the variables that tell solutions apart."""

from collections.abc import Iterable

from cp_queens.inputs.minizinc.mzn_model import MznModel
from cp_queens.inputs.where import elements
from cp_queens.modelling.containers import flatten
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Expression, Terms, Variable, as_number
from cp_queens.modelling.model import Model

Over = Terms | Expression | None
"""Names, variables and arrays; also parts of arrays, such as `q[:2]` or "q[:2]"."""


def projection(model: Model, over: Over) -> tuple[Model, list[str] | None]:
    """The model to ask, and the names in `over`, in the model's order; None if that is all of them.

    Without `over`, the names are those that the model does not hide.

    Solvers project on whole declarations. So for a part of an array, a copy of the model declares one more variable
    for each element, with the element's name and value.
    """
    if over is None:
        return model, [name for name in model.declarations if name not in model.hidden] if model.hidden else None
    whole, parts = set[str](), dict[str, set[Variable]]()
    for item in _items(over):
        if isinstance(item, str) and (item in model or "[" not in item):
            model[item]
            whole.add(item)
            continue
        variables = model.own(list(map(_variable, flatten([_named(model, item) if isinstance(item, str) else item]))))
        model.require_own(variables)
        for variable in (each for each in variables if isinstance(each, Variable)):
            parts.setdefault(variable.declaration.name, set()).add(variable)
    # An optional value is told apart from an absent one by its flag.
    for name, flag in model.notation.flags.items() if isinstance(model, MznModel) else ():
        if name in whole:
            whole.add(flag)
        for x in parts.get(name, ()):
            parts.setdefault(flag, set()).add(model.declarations[flag].variable(x.index - x.declaration.start))
    whole |= {name for name, chosen in parts.items() if len(chosen) == model.declarations[name].size}
    if single := [x for name in parts.keys() - whole for x in parts[name]]:
        model = model.copy()
        for x in sorted(single, key=lambda x: x.index):
            model.add(as_number(_declare_like(model, x)) == x)
            whole.add(x.name)
    kept = [name for name in model.declarations if name in whole]
    return model, kept if len(kept) < len(model.declarations) else None


def names_in(over: Over) -> tuple[str, ...]:
    """`over` as text, which fits any model that has variables with these names."""
    return tuple(item if isinstance(item, str) else _variable(item).name for item in flatten(_items(over)))


def _items(over: Over) -> list[object]:
    return list(over) if isinstance(over, Iterable) and not isinstance(over, str | Expression) else [over]


def _named(model: Model, text: str) -> object:
    """A variable of an array with named axes goes by its labels, as it is printed. Any other text is Python."""
    for array in (each for each in model.declarations.values() if each.axes and text.startswith(f"{each.name}[")):
        for x in (x for x in map(array.variable, range(array.size)) if x.name == text):
            return x
    return elements(model, text)


def _variable(item: object) -> Variable:
    if not isinstance(item, Variable):
        raise ModelError(f'over takes variables or their names, as in over=["q"], and {item!r:.40} is not one')
    return item.declaration.variable(item.index - item.declaration.start)  # type: ignore[no-any-return]


def _declare_like(model: Model, x: Variable) -> Variable:
    if x.labels:
        return model.enum_var(x.name, x.labels)
    if x.declaration.boolean:
        return model.bool_var(x.name)
    return model.int_var(x.name, x.domain if isinstance(x.domain, range) else list(x.domain))
