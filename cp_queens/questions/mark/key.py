"""The answer key: what counts as an answer of the reference model, and which answers it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Expression, as_number
from cp_queens.modelling.model import Model
from cp_queens.questions.mark.asking import Asker
from cp_queens.questions.over import Over, projection

MAX_ANSWERS = 3000
"""A key with more answers, or more best answers, holds only a sample of them."""
NEAR_BEST = 300
"""With an objective, the key has the best answers, and the next best for as long as they fit within this number."""
ANSWER, COST = "the answer", "the cost"
"""The names of the variables that marking adds to a copy of a model."""

Answer = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Part:
    """Some cells of an answer: one array, some single variables, or the board."""

    name: str
    shape: tuple[int, ...]
    cells: tuple[Expression, ...]
    is_board: bool = False

    @cached_property
    def values(self) -> range:
        return hull(self.cells)


@dataclass(frozen=True)
class Key:
    n: int | None
    model: Model
    parts: tuple[Part, ...]
    costs: Mapping[Answer, int]
    """Each answer, with its objective as a number to minimise; 0 without an objective."""
    is_sample: bool = False

    @cached_property
    def cells(self) -> list[Expression]:
        return [cell for part in self.parts for cell in part.cells]

    @property
    def optimising(self) -> bool:
        return self.model.objective is not None and bool(self.costs)


def hull(terms: Sequence[Expression]) -> range:
    """The shortest range that holds every value of the terms."""
    bounds = Bounds()
    spans = [bounds[term] for term in terms]
    return range(min(low for low, _ in spans), max(high for _, high in spans) + 1)


def with_variables(model: Model, name: str, terms: Sequence[Expression]) -> tuple[Model, list[Any]]:
    """A copy of the model with an array of variables that equal the terms, and those variables."""
    twin, bounds = model.copy(), Bounds()
    variables = list(twin.int_vars(name, len(terms), [bounds.span(term) for term in terms]))
    twin.add(variable == term for variable, term in zip(variables, terms))
    return twin, variables


def make_key(n: int | None, model: Model, over: Over, asker: Asker) -> Key:
    model, parts = _parts(model, over)
    plain, _ = with_variables(model.without_objective(), ANSWER, [cell for part in parts for cell in part.cells])
    if model.cost is None:
        costs = {solution.part(ANSWER): 0 for solution in asker.listed(plain, [ANSWER], MAX_ANSWERS + 1)}
    else:
        best = asker.one(model)
        costs = {} if best is None else _near_best(plain, model.cost, best[model.cost], asker)
    ranked = sorted(costs.items(), key=lambda item: item[::-1])
    if len(ranked) <= MAX_ANSWERS:
        return Key(n, model, parts, dict(ranked))
    key = Key(n, model, parts, dict(ranked[:: len(ranked) // NEAR_BEST]), is_sample=True)
    if not set(model.variables) <= set(key.cells):
        raise LimitError(
            f"{model.name} has variables besides its answer, and more than the limit of {MAX_ANSWERS:,} "
            f"{'best ' * key.optimising}solutions{'' if n is None else f' at N = {n}'}; mark on a smaller problem"
        )
    return key


def _parts(model: Model, over: Over) -> tuple[Model, tuple[Part, ...]]:
    if (board := model.board) is not None and over is None:
        name = " and ".join(sorted(board.names))
        return model, (Part(name, board.cells.shape, tuple(map(as_number, board.cells.flat)), is_board=True),)
    model, names = projection(model, over)
    declarations = (model.declarations[name] for name in names or model.declarations)
    parts = tuple(Part(d.name, d.shape, tuple(map(d.variable, range(d.size)))) for d in declarations if d.size)
    if not parts:
        raise LimitError(f"{model.name} has no variables, so there is no answer to mark")
    return model, parts


def _near_best(plain: Model, objective: Expression, best: int, asker: Asker) -> dict[Answer, int]:
    """Every answer up to some cost. The distance from the best cost doubles until there are too many."""
    priced, (cost,) = with_variables(plain, COST, [objective])

    def up_to(worst: int, limit: int) -> list[tuple[Answer, int]]:
        found = asker.listed(priced.given(cost <= worst), [ANSWER, COST], limit + 1)
        return [(solution.part(ANSWER), solution.part(COST)[0]) for solution in found]

    kept, distance = up_to(best, MAX_ANSWERS), 0
    while len(kept) <= NEAR_BEST and best + distance < cost.domain[-1]:
        distance = 2 * distance or 1
        if len(more := up_to(best + distance, NEAR_BEST)) > NEAR_BEST:
            break
        kept = more
    return dict(sorted(kept, reverse=True))  # of an answer's costs, the lowest comes last and stays
