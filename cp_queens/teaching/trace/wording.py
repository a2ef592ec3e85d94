"""What a trace calls each constraint."""

from functools import cache

from cp_queens.modelling.board import clue
from cp_queens.modelling.expressions import Constraint, Expression, kind_of
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.places import with_places
from cp_queens.propagators.registry import conjuncts
from cp_queens.questions.graph import link_numbers
from cp_queens.questions.grids import grid_name


class Wording:
    """Names constraints in the user's words, and finds them in the user's constraint graph.

    A search may blame one part of an `a & b`, or a constraint on the objective that the user did not write.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.best: int | None = None
        """The objective of the best solution so far."""
        self._links = link_numbers(model)
        self._owners = {part: whole for whole in model.constraints for part in conjuncts(whole)}
        self._owners.update({whole: whole for whole in model.constraints})
        self._written = cache(self._as_written)

    def describe(self, blamed: Expression) -> str:
        if self._is_bound(blamed):
            return f"the need to beat the best solution so far ({self.best})"
        if blamed in self._owners:
            return self._written(blamed)
        if blamed is self.model.objective:
            return "the objective"
        if kind_of(blamed) is Defined:
            return "the need for a defined objective"
        return f"the need to reach the optimum ({blamed.operands[-1]})"  # `objective == optimum`

    def link(self, blamed: Expression) -> int | None:
        """The place in the constraint graph, where the objective comes last."""
        if blamed in self._owners and not self._is_bound(blamed):
            return self._links.get(blamed)
        return None if kind_of(blamed) is Defined else len(self._links)

    def _is_bound(self, blamed: Expression) -> bool:
        return blamed is self.model.objective and self.best is not None

    def _as_written(self, blamed: Expression) -> str:
        assert isinstance(blamed, Constraint)
        model, whole = self.model, self._owners[blamed]
        name, text = model.name_of(whole), grid_name(blamed) or str(blamed)
        if name is None or _spaceless(name) == _spaceless(str(blamed)):
            return f'"{model.describe(blamed)}"' if model.board and clue(blamed) else shorten(text, 80)
        # A sentence has room for a short formula after the name, but not for a long one.
        if len(text) <= 50:
            return f'"{shorten(name)}" ({text})'
        return f'"{with_places(model.located(shorten(name), [whole]))}"'


def _spaceless(text: str) -> str:
    return text.replace(" ", "").replace('"', "'")
