"""Pickles for `study.json`. They hold the user's own code, but not the home folder's path or the environment."""

import io
import os
import pickle
import site
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

from cp_queens.questions.bench.home import home, split_at_home
from cp_queens.questions.bench.worker import pack


def pickled(value: Any) -> bytes:
    """With the code of the user's own modules inside, where a pickle would only name them."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def persistent_id(self, thing: Any) -> str | list[str] | None:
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
        def persistent_load(self, name: Any) -> Any:
            return os.environ if name == "environment" else home().join(name)

    return Unpickler(io.BytesIO(data)).load()


def _own_modules() -> Iterator[ModuleType]:
    """The loaded modules that are no part of Python, of an installed library or of this package."""
    folders = [Path(__file__).parents[2], Path(os.__file__).parent, *site.getsitepackages(), site.USER_SITE]
    installed = tuple(f"{folder}{os.sep}" for folder in folders)
    for name, module in sys.modules.copy().items():
        if isinstance(module, ModuleType) and module.__name__ == name and name not in ("__main__", "__mp_main__"):
            file = vars(module).get("__file__")
            if isinstance(file, str) and not file.startswith(installed):
                yield module
