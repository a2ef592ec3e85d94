"""An owner is an object whose attributes hold a user's data: a module or a class of theirs, or an instance of one."""

import sys
from dataclasses import is_dataclass
from functools import cache
from inspect import getattr_static
from types import FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import TypeGuard

from cp_queens.modelling.bytecode import is_users
from cp_queens.modelling.libraries import library_folders


def is_users_function(value: object) -> TypeGuard[FunctionType]:
    return isinstance(value, FunctionType) and is_users(value.__globals__)


def is_owner(value: object) -> bool:
    """An object of an installed library is none, because the library may change its attributes at any time."""
    if isinstance(value, ModuleType):
        return is_own_module(value.__name__)
    kind = value if isinstance(value, type) else type(value)
    is_namespace = kind is SimpleNamespace or (kind.__module__, kind.__name__) == ("argparse", "Namespace")
    is_generated = kind.__module__ == "types" and is_dataclass(kind)  # by `make_dataclass`
    return (is_namespace and kind is not value) or is_generated or is_own_module(kind.__module__)


@cache
def is_own_module(name: str) -> bool:
    """Whether the user wrote the module, and did not install it."""
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    return is_users({"__name__": name}) and not file.startswith(library_folders())


def has_plain_attribute(owner: object, name: str) -> bool:
    """Whether the attribute is stored data or a method, so that reading it runs none of the user's code."""
    try:
        stored = getattr_static(owner, name)
    except AttributeError:
        return False
    if isinstance(stored, MemberDescriptorType):  # a slot, which may still be empty
        return hasattr(owner, name)
    return isinstance(stored, FunctionType | staticmethod | classmethod) or not hasattr(type(stored), "__get__")
