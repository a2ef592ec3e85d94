"""Combines the solver's options with the model's phases into the phases of one search."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.linear import linear
from cp_queens.modelling.model import Model


class Phase(NamedTuple):
    indices: Sequence[int]
    """The variables, by their places in `model.variables`."""
    order: str
    values: Sequence[str]
    """For each variable, the order of its values."""
    is_shown: bool = True
    """Solutions that differ only in hidden phases are one. Those phases come last."""


class Strategy(NamedTuple):
    """The solver's options. "auto" leaves the choice to the model."""

    order: str
    values: str
    restarts: bool
    pairs: bool
    seed: int | None

    def phases(self, model: Model, shown: Collection[Variable]) -> list[Phase]:
        # `order=input` promises lexicographic order, so it leaves out the model's phases.
        stated = () if self.order == "input" else model.phases
        forced = self.values if self.seed is None else "random"
        weights = {} if model.cost is None else linear(model.cost).weights
        phases = []
        for is_shown in True, False:
            for variables, order, values in *stated, (model.variables, "smallest", "auto"):
                part = [x for x in variables if (x in shown) == is_shown]
                if forced == values == "auto":  # try the promising end of each domain first
                    ends = ["descending" if weights.get(x, 0) < 0 else "input" for x in part]
                else:
                    ends = [values if forced == "auto" else forced] * len(part)
                phases.append(
                    Phase([x.index for x in part], order if self.order == "auto" else self.order, ends, is_shown)
                )
        return phases

    def plain_order(self, model: Model) -> str | None:
        """The order, if the search is one phase over all variables, with rising or random values."""
        first = self.phases(model, set(model.variables))[0]
        is_whole = list(first.indices) == list(range(len(model.variables)))
        return first.order if is_whole and set(first.values) <= {"input", "random"} else None
