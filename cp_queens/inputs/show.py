"""A model file's `show(solution)` or `picture(solution)`. It travels with the model and with each solution."""

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from cp_queens.inputs.user_code import describe_error, file_guard, user_line
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.solution import Solution


class Show:
    """Gives a solution's text or SVG; or None, and then the caller shows the solution in the usual way."""

    def __init__(self, function: Callable[[Solution], object], source: str, names: Sequence[str], hook: str) -> None:
        self._function, self._source, self._names, self._hook = function, source, names, hook

    def __call__(self, solution: Solution) -> str | None:
        kept = solution.project(name for name in self._names if name in solution.declarations)
        whole = len(kept) == len(self._names)
        kept.show = None  # the function may call `draw`, which must not call the function again
        kept.model = kept.model and kept.model.copy()
        if kept.model is not None:
            kept.model.picture = None
        try:
            with file_guard.get()(self._source):
                text = self._function(kept if whole else _Partial(kept.declarations, kept.flat, kept.board))
            if isinstance(text, str):
                return text.rstrip("\n")
            raise ModelError(f"it must return a str, but returned {text!r:.40}")
        except (Exception, SystemExit) as error:
            expected = not whole and isinstance(error, _Dropped | KeyError)
            # The gallery's functions fail only on an assignment that is no solution, which `check` reports itself.
            if not expected and self._source.lower().endswith(".py"):
                cause = describe_error(error) if user_line(error) else f"{self._source}: {describe_error(error)}"
                warnings.warn(f"{self._hook}() failed, so the solution is shown without it: {cause}", stacklevel=2)
            return None

    @cached_property
    def _function(self) -> Callable[[Solution], object]:
        from cp_queens.inputs.pickles import unpickled  # the bytes may come from a study of an earlier release

        function: Callable[[Solution], object] = unpickled(self._packed)
        return function

    @cached_property
    def _packed(self) -> bytes:
        """A file's functions cannot be imported by name, so they are pickled by value."""
        import cloudpickle

        try:
            return cloudpickle.dumps(self._function)  # type: ignore[no-any-return]
        except Exception:  # workers need the model, and never its `show`
            return pickle.dumps(_not_copied)

    def __getstate__(self) -> dict[str, object]:
        return {"_packed": self._packed, "_source": self._source, "_names": self._names, "_hook": self._hook}


def _not_copied(solution: Solution) -> str:
    raise ModelError("it uses something that cannot be pickled")


class _Dropped(Exception):
    """`show` asked for a variable that `over` left out."""


class _Partial(Solution):
    """Some of the variables. `get` and loops must not pass over the others in silence."""

    def __getitem__(self, key: Any) -> Any:
        try:
            return super().__getitem__(key)
        except KeyError:
            raise _Dropped from None

    def __iter__(self) -> Iterator[str]:
        raise _Dropped
