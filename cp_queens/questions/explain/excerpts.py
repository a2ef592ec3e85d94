"""Small parts of a large model. If a part has no solution, then the whole model has none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import chain

from cp_queens.modelling.expressions import (
    BoolVariable,
    Constant,
    Constraint,
    Expression,
    Sum,
    Variable,
    as_constraint,
)
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.model import Model

FIRST_NEIGHBOURHOOD = 8
"""A neighbourhood has at least this many variables, unless no constraint leads out of it."""
GROWTH = 3
"""Each neighbourhood has about this many times the variables of the one before it."""


class Excerpt:
    """A model that has only some variables of another model. A solver then spends no time on the rest."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.model = Model("excerpt")
        self._twins = Fold[Expression](lambda node, terms: node.with_terms(terms))
        alike = defaultdict[tuple[bool, Sequence[int]], list[Variable]](list)
        for x in sorted(variables, key=lambda x: x.index):
            alike[isinstance(x, BoolVariable), x.domain].append(x)
        for number, ((is_boolean, domain), originals) in enumerate(alike.items()):
            name, size = f"x{number}", len(originals)
            twins = self.model.bool_vars(name, size) if is_boolean else self.model.int_vars(name, size, domain)
            self._twins.update(zip(originals, twins))

    def restated(self, constraint: Constraint) -> Constraint:
        """The same constraint over the variables of the excerpt. It is the same object each time."""
        return as_constraint(self._twins[constraint])


def can_be_restated(constraints: Iterable[Constraint]) -> bool:
    """A user's class may keep its variables in attributes of its own, where they cannot be replaced."""
    level: set[Expression] = set(constraints)
    seen: set[Expression] = set()
    while level:
        if any(node._is_users for node in level):
            return False
        seen |= level
        level = set(chain.from_iterable(node.operands for node in level)) - seen
    return True


def variables_in(constraints: Iterable[Constraint]) -> set[Variable]:
    return set(chain.from_iterable(constraint.scope for constraint in constraints))


def binding(constraints: Iterable[Constraint]) -> list[Constraint]:
    """The constraints, without those that only say that a plain sum is defined.

    A model with soft constraints has one of those, and it can mention all the variables.
    """
    return [each for each in constraints if not (type(each) is Defined and all(map(_is_plain_sum, each.operands)))]


def _is_plain_sum(term: Expression) -> bool:
    parts = term.operands if type(term) is Sum else [term]
    return all(isinstance(part, Constraint | Variable | Constant) for part in parts)


def neighbourhoods(
    constraints: Sequence[Constraint], seeds: set[Variable], most_variables: int, check: Callable[[], object]
) -> Iterator[list[Constraint]]:
    """Ever larger sets of constraints around the seeds. Each set has all the constraints on some of the variables.

    It grows by the constraint that has the largest share of its variables inside already.
    """
    if len(seeds) > most_variables:
        return
    readers = defaultdict[Variable, list[int]](list)
    for place, constraint in enumerate(constraints):
        check()
        for x in constraint.scope:
            readers[x].append(place)
    inside, variables_inside = set[Variable](), Counter[int]()
    enclosed: list[int] = []
    border: list[tuple[float, int]] = []  # a heap; of two constraints with equal shares, the later one is first
    joining, next_size, given = seeds, FIRST_NEIGHBOURHOOD, 0
    while joining and len(inside) + len(joining) <= most_variables:
        check()
        inside |= joining
        for place, count in Counter(chain.from_iterable(readers[x] for x in joining)).items():
            variables_inside[place] += count
            if variables_inside[place] == len(constraints[place].scope):
                enclosed.append(place)
            else:
                heappush(border, (-variables_inside[place] / len(constraints[place].scope), -place))
        if len(inside) >= next_size:
            yield [constraints[place] for place in sorted(enclosed)]
            next_size, given = GROWTH * len(inside), len(enclosed)
        joining = set()
        while border and not joining:
            joining = set(constraints[-heappop(border)[1]].scope) - inside
    if len(enclosed) > given:
        yield [constraints[place] for place in sorted(enclosed)]
