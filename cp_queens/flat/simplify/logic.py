"""The normal form of `&`, `|` and `^`: no operand is true or false, none is there twice, and they are sorted."""

from collections.abc import Iterable

from cp_queens.flat.simplify.sharing import FALSE, TRUE, SharedNodes
from cp_queens.flat.views import as_literal
from cp_queens.modelling.expressions import AllOf, AnyOf, Constraint, Expression, Not, Xor

MAX_SPLICED = 8
"""`a | (b | c)` becomes `a | b | c`, if the inner one is no longer than this. A chain would take quadratic space."""


def any_of(nodes: SharedNodes, constraints: Iterable[Expression]) -> Constraint:
    return _connected(nodes, AnyOf, constraints)


def all_of(nodes: SharedNodes, constraints: Iterable[Expression]) -> Constraint:
    return _connected(nodes, AllOf, constraints)


def _connected(nodes: SharedNodes, kind: type[AllOf | AnyOf], constraints: Iterable[Expression]) -> Constraint:
    neutral, deciding = (TRUE, FALSE) if kind is AllOf else (FALSE, TRUE)
    operands: dict[Constraint, None] = {}
    for constraint in constraints:
        if constraint is deciding:
            return deciding
        for part in _spliced(nodes, kind, constraint):
            operands[part] = None
    if any(isinstance(each, Not) and each.operands[0] in operands for each in operands):  # such as `a | ~a`
        return deciding
    if len(operands) <= 1:
        return next(iter(operands), neutral)
    return nodes.node(kind, nodes.in_order(list(operands)), (0, 1))


def _spliced(nodes: SharedNodes, kind: type[AllOf | AnyOf], constraint: Expression) -> list[Constraint]:
    """What one operand adds to a connective. By De Morgan's law, `a | ~(b & c)` is `a | ~b | ~c`."""
    atom, truth = as_literal(constraint)
    if isinstance(atom, AllOf | AnyOf) and isinstance(atom, kind) == truth and len(atom.operands) <= MAX_SPLICED:
        return [nodes.literal(part, truth) for part in atom.operands if isinstance(part, Constraint)]
    assert isinstance(constraint, Constraint)
    return [constraint]


def odd_number_of(nodes: SharedNodes, constraints: Iterable[Expression]) -> Constraint:
    """`a ^ ~b` is `~(a ^ b)`, and `a ^ a` is false."""
    atoms: dict[Constraint, None] = {}
    is_negated = False
    for constraint in constraints:
        atom, truth = as_literal(constraint)
        assert isinstance(atom, Constraint)
        if atom is TRUE or not truth:
            is_negated = not is_negated
        if atom in atoms:
            del atoms[atom]
        elif atom is not TRUE and atom is not FALSE:
            atoms[atom] = None
    parity = nodes.node(Xor, nodes.in_order(list(atoms)), (0, 1)) if len(atoms) > 1 else next(iter(atoms), FALSE)
    return nodes.literal(parity, not is_negated)
