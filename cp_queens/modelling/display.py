"""Lets a class show itself in a notebook. The views are imported only when a notebook asks."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)


def view(name: str) -> Callable[..., Any]:
    """A method that calls this function of `views/notebook.py`."""
    return lambda self, *arguments: getattr(import_module("cp_queens.views.notebook"), name)(self, *arguments)


def displayed(kind: Class) -> Class:
    """The class needs an entry in `DISPLAYS` in that file."""
    kind._repr_html_, kind._repr_svg_ = view("as_html"), view("picture")  # type: ignore[attr-defined]
    return kind
