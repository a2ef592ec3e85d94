"""Checks on solver options, whose choices come from the dataclass's type annotations."""

from dataclasses import fields
from typing import Any, Literal, get_args, get_origin, get_type_hints

from cp_queens.modelling.errors import InputError
from cp_queens.solvers.contract import Solver, spell

SIMPLIFY = {"help": "simplify the model first; false gives the model as it was lowered"}
"""The description of the option `simplify`, which each solver that reads a flat model has."""


def choices(annotation: object) -> list[str]:
    """The values that an option takes, as they are typed; empty if it takes a number or any text."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if annotation is bool:
        return ["true", "false"]
    return [c for member in get_args(annotation) if get_origin(member) is Literal for c in get_args(member)]


def typed_options(kind: type) -> dict[str, object]:
    """The annotation of each option that can be typed after a solver's name."""
    hints = get_type_hints(kind)
    return {option.name: hints[option.name] for option in fields(kind) if option.repr}


def validate(solver: Solver) -> None:
    for option, annotation in typed_options(type(solver)).items():
        value, valid = getattr(solver, option), choices(annotation)
        if annotation is int:
            if type(value) is not int or value < 0:
                raise InputError(f"{solver.name}: {option} must be a whole number, not {value!r}")
        elif annotation is str:
            if not isinstance(value, str) or not value or "\0" in value:
                raise InputError(f"{solver.name}: {option} must be a name or a path, not {value!r}")
        elif callable(value) and "Callable" in str(annotation):
            continue
        elif valid and (spell(value) not in valid or (annotation is bool) != isinstance(value, bool)):
            raise InputError(f"{solver.name}: {option} must be one of {', '.join(valid)}, not {value!r}")


def describe(kind: Any) -> dict[str, Any]:
    """A solver and its options, straight from its dataclass."""
    annotations = typed_options(kind)
    options = [
        {
            "name": f.name,
            "choices": choices(annotations[f.name]),
            "default": spell(f.default),
            "about": f.metadata["help"],
        }
        for f in fields(kind)
        if f.name in annotations
    ]
    return {"name": kind.name, "about": kind.__doc__, "complete": kind.complete, "options": options}
