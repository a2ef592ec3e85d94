"""How our Numba kernels are compiled and called."""

from collections.abc import Callable
from typing import Any

import numba

from cp_queens.solvers.running.deadline import Deadline

# Kernels allocate nothing, so they go without Numba's reference counting, which would cost more than a search node.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the GIL, and cache on disk where some folder can be written."""
    try:
        return numba.njit(cache=True, **OPTIONS)(function)
    except RuntimeError:
        return numba.njit(**OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A part of a kernel."""
    return numba.njit(forceinline=True, **OPTIONS)(function)


def load(compiled: Any, deadline: Deadline, *arguments: Any) -> None:
    """Compile a kernel for these arguments, or read it from the cache, off the run's clock."""
    with deadline.timing("loading"):
        signature = tuple(map(numba.typeof, arguments))
        try:
            compiled.compile(signature)
        except OSError:  # a full disk: by then the kernel is compiled, and only saving it failed
            if signature not in compiled.signatures:
                raise
