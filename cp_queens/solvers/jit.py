"""How our Numba kernels are compiled, cached and loaded."""

import hashlib
import inspect
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.extending import register_jitable

from cp_queens.modelling.errors import LimitError
from cp_queens.runtime.deadline import Deadline

# Kernels allocate nothing, so they go without Numba's reference counting, which would cost more than a search node.
OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False}
SOLVERS = Path(__file__).parent
BUILT_ON = {"lcg": ["compiled"]}

_by_address: dict[Callable[..., int], Any] = {}
_may_compile = ContextVar("may_compile", default=True)


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, except that a stale or damaged entry is compiled again."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba notices a change only in the kernel's own file, but a kernel also inlines other files of its solver.
        file = Path(inspect.getfile(function))
        folder = next((folder for folder in file.parents if folder.parent == SOLVERS), file.parent)
        self._sources_digest = _digest(folder)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), self._sources_digest

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = None
        try:
            compiled = super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
        if compiled is None:
            _require_leave_to_compile()
            _explain_the_wait()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced: the kernel still runs
            super().save_overload(signature, compiled)


@contextmanager
def compiling(is_allowed: bool) -> Iterator[None]:
    """Where it is not allowed, a kernel that is not in the cache is a `LimitError`. Another solver can then answer."""
    token = _may_compile.set(is_allowed)
    try:
        yield
    finally:
        _may_compile.reset(token)


def _require_leave_to_compile() -> None:
    if not _may_compile.get():
        raise LimitError("its kernels are not compiled yet")


@cache
def _digest(folder: Path) -> str:
    """Of the sources of a solver, and of the solver on whose kernels it is built."""
    folders = [folder, *(SOLVERS / name for name in BUILT_ON.get(folder.name, ()))]
    sources = [Path(__file__), *(path for each in folders for path in sorted(each.rglob("*.py")))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


@cache
def _explain_the_wait() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("Compiling the solver. This takes a few seconds, and is kept for later runs.", file=sys.stderr)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, without the GIL, and cache on disk where some folder can be written."""
    compiled = numba.njit(**OPTIONS)(function)
    with suppress(RuntimeError):
        compiled._cache = KernelCache(function)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    """A part of a kernel."""
    return register_jitable(forceinline=True, no_cfunc_wrapper=True, **OPTIONS)(function)


def random_state(seed: int) -> Any:
    """The state of the generator that `below` uses."""
    return np.array([random.Random(seed).getrandbits(64) | 1], dtype=np.uint64)


@inlined
def below(rng: Any, bound: int) -> Any:
    """A random number below the bound, by xorshift64*."""
    x = rng[0]
    x ^= x >> np.uint64(12)
    x ^= x << np.uint64(25)
    rng[0] = x = x ^ x >> np.uint64(27)
    return np.int64((x * np.uint64(0x2545F4914F6CDD1D) >> np.uint64(32)) * np.uint64(bound) >> np.uint64(32))


def load(compiled: Any, deadline: Deadline, *arguments: Any) -> None:
    """Compile a kernel for these arguments, or read it from the cache. This does not use up the time limit."""
    with deadline.timing("loading"):
        compiled.compile(tuple(map(numba.typeof, arguments)))


def address(function: Callable[..., int], deadline: Deadline) -> int:
    """Load a function of a pointer to 64-bit cells and some whole numbers. Returns where its machine code starts."""
    if function not in _by_address:
        with deadline.timing("loading"):
            numbers = [numba.int64] * (len(inspect.signature(function).parameters) - 1)
            compiled: Any = CFunc(function, ((numba.types.CPointer(numba.int64), *numbers), numba.int64), {}, OPTIONS)
            try:
                compiled._cache = KernelCache(function)
            except RuntimeError:  # no folder can be written
                _require_leave_to_compile()
            compiled.compile()
            _by_address.setdefault(function, compiled)
    return int(_by_address[function].address)
