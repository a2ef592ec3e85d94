"""A model that gives each piece its own coordinates has N! solutions for each board. Marking needs only one of them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise

from cp_queens.modelling.expressions import AllOf, Constraint, Expression, Variable
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.model import Model
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.helpers import substitution


def in_order(model: Model, squares: Sequence[Expression], asker: Asker) -> Model:
    """The model with its pieces in the order of their squares, if the solver proves that this loses no board."""
    pieces = [square.scope for square in squares]
    if len(pieces) < 2 or len({tuple(x.domain for x in piece) for piece in pieces}) > 1:
        return model
    groups = _by_scope(model)
    # A swap of two pieces and a rotation of all of them generate every order.
    for moved in ([pieces[1], pieces[0], *pieces[2:]], [*pieces[1:], pieces[0]]):
        renamed = substitution({x: y for old, new in zip(pieces, moved) for x, y in zip(old, new)})
        for scope, rules in groups.items():
            given = groups.get(frozenset(renamed[x] for x in scope), [])
            if asker.one(model.keeping([*given, ~AllOf(renamed[each] for each in rules)])) is not None:
                return model
    return model.given(a <= b for a, b in pairwise(squares))


def _by_scope(model: Model) -> dict[frozenset[Variable], list[Constraint]]:
    """The constraints in groups with the same variables, and `AllDifferent` as pairs. Small proofs are quick."""
    groups = defaultdict[frozenset[Variable], list[Constraint]](list)
    for each in model.constraints:
        is_pairs = type(each) is AllDifferent and each.except_ is None
        for rule in [a != b for a, b in combinations(each.operands, 2)] if is_pairs else [each]:
            groups[frozenset(rule.scope)].append(rule)
    return groups
