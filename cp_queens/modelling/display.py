"""Lets a class show itself in a notebook, although this layer knows nothing of the views."""

from collections.abc import Callable
from types import ModuleType
from typing import TypeVar

Class = TypeVar("Class", bound=type)

load_views: Callable[[], ModuleType]
"""Gives the module that draws. The package sets it, and it runs only when a notebook asks."""


def view(name: str) -> Callable[..., object]:
    """A method that calls this function of that module."""
    return lambda self, *arguments: getattr(load_views(), name)(self, *arguments)  # noqa: F821


def displayed(kind: Class) -> Class:
    """The class needs an entry in `DISPLAYS` in `views/notebook.py`."""
    kind._repr_html_, kind._repr_svg_ = view("as_html"), view("picture")  # type: ignore[attr-defined]
    return kind
