"""The pass that joins at-most-one constraints into cliques. It takes a form in normal form.

`a + b <= 1`, `a + c <= 1` and `b + c <= 1` become `a + b + c <= 1`. That has the same solutions, but it is shorter,
and a linear relaxation can no longer take a half of each.
"""

from collections import defaultdict

from cp_queens.flat.at_most_one import as_at_most_one
from cp_queens.flat.form import Check, Form, Stated
from cp_queens.flat.views import Literal
from cp_queens.modelling.expressions import Comparison, Constant, Constraint, Sum, Variable

MAX_SIZE = 100
"""A longer constraint is left as it is, because it has too many pairs."""
BUDGET = 30
"""The pass may look at this many pairs for each literal that the constraints have."""
LEAST_BUDGET = 100_000


def join_cliques(form: Form, check: Check) -> Form:
    numbers: dict[Literal, int] = {}
    groups: dict[int, list[int]] = {}
    """For the place of each at-most-one constraint, the numbers of its literals."""
    replaceable: list[int] = []
    for place, (_, constraint) in enumerate(form.constraints):
        check()
        found = as_at_most_one(constraint)
        if found and len(found.literals) <= MAX_SIZE and all(map(_is_simple, found.literals)):
            groups[place] = [numbers.setdefault(literal, len(numbers)) for literal in found.literals]
            if not found.is_exactly_one:
                replaceable.append(place)
    if not replaceable:
        return form
    graph, literals = ConflictGraph(list(groups.values())), list(numbers)
    constraints: dict[int, Stated] = dict(enumerate(form.constraints))
    for place in sorted(replaceable, key=lambda place: -len(groups[place])):
        check()
        if graph.is_covered(groups[place]):
            del constraints[place]
        elif len(clique := graph.grow(groups[place])) > len(groups[place]):
            constraints[place] = Stated(constraints[place].origin, _at_most_one([literals[i] for i in clique]))
    return Form(form.domains, list(constraints.values()), form.aliases)


class ConflictGraph:
    """Two literals are neighbours if they cannot both be true."""

    def __init__(self, groups: list[list[int]]) -> None:
        self._budget = LEAST_BUDGET + BUDGET * sum(map(len, groups))
        self._neighbours: dict[int, set[int]] = defaultdict(set)
        self._cliques: dict[int, set[int]] = defaultdict(set)
        """For each literal, the numbers of the cliques that it is in."""
        self._count = 0
        for group in groups:
            for literal in group:
                self._neighbours[literal].update(group)
        for literal, neighbours in self._neighbours.items():
            neighbours.remove(literal)

    def is_covered(self, group: list[int]) -> bool:
        """Whether a clique that `grow` gave has all these literals."""
        return bool(set.intersection(*sorted((self._cliques[literal] for literal in group), key=len)))

    def grow(self, group: list[int]) -> list[int]:
        """A clique that has the group. Each step adds the first literal that is a neighbour of all so far."""
        clique = list(group)
        if self._budget > 0:
            neighbours = sorted((self._neighbours[literal] for literal in group), key=len)
            self._budget -= len(group) * len(neighbours[0])
            candidates = set.intersection(*neighbours)
            while candidates and len(clique) < MAX_SIZE:
                clique.append(min(candidates))
                self._budget -= len(candidates)
                candidates &= self._neighbours[clique[-1]]
        self._count += 1
        for literal in clique:
            self._cliques[literal].add(self._count)
        return clique


def _is_simple(literal: Literal) -> bool:
    """A literal about one variable costs a solver nothing. Any other would have to be defined in both directions."""
    atom = literal.atom
    return isinstance(atom.operands[0] if isinstance(atom, Comparison) else atom, Variable)


def _at_most_one(literals: list[Literal]) -> Constraint:
    negated = sum(not truth for _, truth in literals)  # `~b` is `1 - b`
    return Comparison(Sum.weighted((1 if truth else -1, atom) for atom, truth in literals), "<=", Constant(1 - negated))
