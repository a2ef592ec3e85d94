"""How our Numba kernels are compiled, cached and loaded."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

from cp_queens.solvers.running.deadline import Deadline

# Kernels allocate nothing, so they go without Numba's reference counting, which would cost more than a search node.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, except that a stale or damaged entry is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba notices a change only in the kernel's own file, but a kernel also inlines code from the files beside it.
        sources = [Path(__file__), *sorted(Path(inspect.getfile(function)).parent.glob("*.py"))]
        self._sources_digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), self._sources_digest

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced: the kernel still runs
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the GIL, and cache on disk where some folder can be written."""
    compiled = numba.njit(**OPTIONS)(function)
    with suppress(RuntimeError):
        compiled._cache = KernelCache(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """A part of a kernel."""
    return numba.njit(forceinline=True, **OPTIONS)(function)


def load(compiled: Any, deadline: Deadline, *arguments: Any) -> None:
    """Compile a kernel for these arguments, or read it from the cache. This does not use up the time limit."""
    with deadline.timing("loading"):
        compiled.compile(tuple(map(numba.typeof, arguments)))
