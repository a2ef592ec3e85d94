"""Keeps Python's garbage collector out of work that makes many objects and frees none."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_collections() -> Iterator[None]:
    """Each collection would look at all the new objects again, and that can take longer than the work."""
    if not gc.isenabled():  # whoever turned it off, perhaps in another thread, also turns it on again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
