"""What one solver makes of one constraint, and how that is shortened."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import TypeVar

from cp_queens.modelling.expressions import Constraint, Expression, Variable
from cp_queens.modelling.model import Model
from cp_queens.modelling.variables import Declaration
from cp_queens.solvers.core import Core

MAX_ITEMS = 8
"""A shortened line lists no more terms, literals or values than this."""
OBJECTIVE = "objective"

Subject = Declaration | Expression | str
"""A declaration, a constraint of the model, or `OBJECTIVE`."""
T = TypeVar("T")


@dataclass(frozen=True)
class Part:
    solver: str
    count: int
    unit: str
    """What is counted: a variable, constraint, clause or propagator."""
    lines: tuple[str, ...] = ()
    """One for each thing counted; or fewer, where they are shortened."""
    note: str = ""


@dataclass(frozen=True)
class Brevity:
    lines: int | None
    """How many lines a part may have. With None, nothing is shortened."""

    def pick(self, items: Sequence[T], shape: Callable[[T], Hashable] = lambda item: None) -> list[T]:
        """The first few items of each shape, so that a rare kind is not lost behind a common one."""
        if self.lines is None:
            return list(items)
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for i, item in enumerate(items):
            alike[shape(item)].append(i)
        in_turn = (i for i in chain.from_iterable(zip_longest(*alike.values())) if i is not None)
        return [items[i] for i in sorted(islice(in_turn, self.lines))]

    def join(self, items: Sequence[T], between: str = ", ", text: Callable[[T], str] = str) -> str:
        if self.lines is None or len(items) <= MAX_ITEMS:
            return between.join(map(text, items))
        return between.join([*map(text, items[:3]), "…", text(items[-1])])

    def values(self, domain: Sequence[int]) -> str:
        unbroken = len(domain) > 2 and domain[-1] - domain[0] + 1 == len(domain)
        return f"{domain[0]}..{domain[-1]}" if unbroken else f"{{{self.join(domain)}}}"

    def total(self, terms: Iterable[tuple[int, str]], constant: int = 0) -> str:
        """A weighted sum."""
        signed = [f"{'-' if w < 0 else '+'} {text if abs(w) == 1 else f'{abs(w)}*{text}'}" for w, text in terms]
        if constant or not signed:
            signed.append(f"{'-' if constant < 0 else '+'} {abs(constant)}")
        whole = self.join(signed, " ")
        return whole[2:] if whole[0] == "+" else f"-{whole[2:]}"


def variables_in(declaration: Declaration) -> list[Variable]:
    return [declaration.variable(i) for i in range(declaration.size)]


def places(model: Model, origins: Iterable[tuple[Expression, range]]) -> dict[Subject, list[int]]:
    """For each constraint, the places of what it gave. The one that the model lacks keeps its objective defined."""
    found: dict[Subject, list[int]] = {constraint: [] for constraint in model.constraints}
    found[OBJECTIVE] = []
    for origin, span in origins:
        found[origin if origin in found else OBJECTIVE] += span
    return found


def why_nothing(constraint: Constraint, core: Core, brevity: Brevity) -> str:
    """For a constraint that gave nothing at all."""
    if len(constraint.scope) == 1 and (domain := core.domains[x := constraint.scope[0]]) is not x.domain:
        return f"it goes into the domain: {x} in {brevity.values(domain)}"
    return "the domains, or what is already there, say it all"
