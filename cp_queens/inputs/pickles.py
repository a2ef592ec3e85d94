"""Pickles for `study.json`, and for the judge of `mark`.

They hold the user's own code, but not the home folder's path or the environment.
"""

import io
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

from cp_queens.inputs.home import home, split_at_home
from cp_queens.inputs.migration import current_module, migrate
from cp_queens.modelling.libraries import library_folders
from cp_queens.runtime.processes.workers import pack


def pickled(value: object) -> bytes:
    """With the code of the user's own modules inside, where a pickle would only name them."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, thing: object) -> str | list[str] | None:
            if thing is os.environ:
                return "environment"
            return parts if type(thing) is str and len(parts := split_at_home(thing)) > 1 else None

    with ExitStack() as stack:
        for module in _own_modules():
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        pack(value, f"{value!r:.60}")  # it says why, if the value has no pickle
        Pickler(data := io.BytesIO()).dump(value)
    return data.getvalue()


def unpickled(data: bytes) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, name: str | list[str]) -> object:
            return os.environ if name == "environment" else home().join(name)

        def find_class(self, module: str, name: str) -> object:
            return super().find_class(current_module(module, name), name)

    value = (unpickler := Unpickler(io.BytesIO(data))).load()
    for thing in unpickler.memo.copy().values():  # every object that the pickle holds
        migrate(thing)
    return value


def _own_modules() -> Iterator[ModuleType]:
    """The loaded modules that are no part of Python, of an installed library or of this package."""
    # Windows keeps the native modules of Python in a folder of their own.
    folders = [Path(__file__).parents[1], Path(sys.base_prefix, "DLLs"), *library_folders()]
    installed = tuple(f"{folder}{os.sep}" for folder in folders)
    for name, module in sys.modules.copy().items():
        if isinstance(module, ModuleType) and module.__name__ == name and name not in ("__main__", "__mp_main__"):
            file = vars(module).get("__file__")
            if isinstance(file, str) and not file.startswith(installed):
                yield module
