"""The answer key: what counts as an answer of the reference model, and which answers it has."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Constraint, Expression, Sum, Variable, as_number
from cp_queens.modelling.intervals import outer_interval
from cp_queens.modelling.model import Model
from cp_queens.questions.over import Over, projection
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.helpers import TooManyCasesError, substitution, within, without_helpers

MAX_ANSWERS = 3000
"""A key with more answers holds only a sample of them; with an objective, of the best ones."""
SAMPLE = 30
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

    @property
    def cost(self) -> Expression:
        return Sum() if self.model.cost is None else self.model.cost

    @cached_property
    def best(self) -> int:
        return min(self.costs.values(), default=0)

    @cached_property
    def domains(self) -> list[range]:
        return [hull([cell]) for cell in self.cells]

    @cached_property
    def horizons(self) -> list[list[int]]:
        """The places of the cells whose upper end is the student's choice: one list for each such end."""
        groups, place = defaultdict[object, list[int]](list), 0
        for part in self.parts if self.optimising and not self.model.maximizing else ():
            if len(part.values) > 2 and not (part.is_board or getattr(part.cells[0], "labels", None)):
                groups[part if part.shape else part.values] += range(place, place + len(part.cells))
            place += len(part.cells)
        return list(groups.values())

    def renaming(self, cells: Sequence[Expression]) -> dict[Variable, Expression]:
        return {own: cell for own, cell in zip(self.cells, cells) if isinstance(own, Variable)}

    def rules(self, cells: Sequence[Variable], *more: Constraint) -> list[Constraint]:
        """Constraints which say that these variables of another model are an answer."""
        names = self.renaming(cells)
        renamed = substitution(names)
        rules = [renamed[each] for each in (*self.model.without_objective().constraints, *more)]
        rules += [within(cell, own.domain) for own, cell in names.items()]
        pairs = zip(self.cells, cells)
        rules += [
            Sum([renamed[own]]) == cell
            for own, cell in pairs
            if not isinstance(own, Variable) or names[own] is not cell
        ]
        return without_helpers(rules, {x for each in (*cells, *more) for x in each.scope} - set(self.model.variables))


def hull(terms: Sequence[Expression]) -> range:
    """The shortest range that holds every value of the terms."""
    bounds = Bounds(outer_interval)
    spans = [bounds[term] for term in terms]
    return range(min(low for low, _ in spans), max(high for _, high in spans) + 1)


def with_variables(model: Model, name: str, terms: Sequence[Expression]) -> tuple[Model, list[Variable]]:
    """A copy of the model with an array of variables that equal the terms, and those variables."""
    twin, bounds = model.copy(), Bounds(outer_interval)
    variables = list(twin.int_vars(name, len(terms), [bounds.span(term) for term in terms]))
    twin.add(variable == term for variable, term in zip(variables, terms))
    return twin, variables


def make_key(n: int | None, model: Model, over: Over, asker: Asker) -> Key:
    model, parts = _parts(model, over)
    plain, cells = with_variables(model.without_objective(), ANSWER, [cell for part in parts for cell in part.cells])
    costs = _costs(plain, model.cost, asker, MAX_ANSWERS + 1)
    if len(costs) <= MAX_ANSWERS:
        return Key(n, model, parts, _ranked(costs))
    if model.cost is not None and (best := asker.one(model)) is not None:
        costs = _costs(plain.given(model.cost == best[model.cost]), model.cost, asker, SAMPLE)
    key = Key(n, model, parts, _ranked(costs[:SAMPLE]), is_sample=True)
    try:
        key.rules(cells)
    except TooManyCasesError:
        raise LimitError(
            f"{model.name} has variables besides its answer, and more than the limit of {MAX_ANSWERS:,} "
            f"solutions{'' if n is None else f' at N = {n}'}; mark on a smaller problem"
        ) from None
    return key


def _costs(plain: Model, cost: Expression | None, asker: Asker, limit: int) -> list[tuple[int, Answer]]:
    if cost is None:
        return [(0, solution.part(ANSWER)) for solution in asker.listed(plain, [ANSWER], limit)]
    priced, _ = with_variables(plain, COST, [cost])
    return [(each.part(COST)[0], each.part(ANSWER)) for each in asker.listed(priced, [ANSWER, COST], limit)]


def _ranked(costs: Sequence[tuple[int, Answer]]) -> dict[Answer, int]:
    """Each answer with the lowest of its costs, the best first."""
    ranked: dict[Answer, int] = {}
    for cost, answer in sorted(costs):
        ranked.setdefault(answer, cost)
    return ranked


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
