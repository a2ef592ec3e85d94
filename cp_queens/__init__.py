"""Write the puzzle once, solve it three ways, and know that they agree."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cp_queens.api import *  # noqa: F403
    from cp_queens.version import __version__ as __version__
else:
    # The names load on first use, so that the command can handle Ctrl-C before the slow imports begin.

    def __getattr__(name: str) -> Any:
        _load()
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _load()
        return list(globals())

    def _load() -> None:
        api = import_module("cp_queens.api")
        globals().update({name: getattr(api, name) for name in ["__all__", *api.__all__]})
