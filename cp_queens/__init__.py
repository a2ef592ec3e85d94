"""Write the puzzle once, solve it three ways, and know that they agree."""

from importlib import import_module

import lazy_loader

from cp_queens.modelling import display

# Each name in `__init__.pyi` is imported on first use. So a program loads only what it needs, and the command can
# handle Ctrl-C before the slow imports begin.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
display.load_views = lambda: import_module("cp_queens.views.notebook")
