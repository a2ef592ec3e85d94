import cp_queens.views.notebook  # noqa: F401 (it registers the rich displays)
from cp_queens.harness.propagation import propagate
from cp_queens.views.replay import trace
from cp_queens.views.translation import translate

__all__ = ["propagate", "trace", "translate"]
