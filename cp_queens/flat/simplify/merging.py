"""The pass that merges equal variables. It takes a form in normal form.

After `y == x + 2`, each `y` is written as `x + 2`, so all that is known about either is known about one variable.
The variable `y` stays in the form as an alias, because a solution has a value for it.
"""

from collections.abc import Sequence

from cp_queens.flat.form import Alias, Check, Form, Stated
from cp_queens.flat.views import MAX_LISTED, View, as_literal
from cp_queens.modelling.expressions import BoolVariable, Comparison, Constraint, Variable, Xor
from cp_queens.modelling.linear import linear_constraint
from cp_queens.modelling.variables import as_domain

MAX_OFFSET = 2**20
"""With a larger one, a constraint on small numbers could become one on numbers that a solver refuses."""


def merge(form: Form, check: Check) -> Form:
    """If no variables are equal, this returns the form that it was given."""
    constraints: list[Stated] = []
    merged = Form(dict(form.domains), constraints, dict(form.aliases))
    for origin, constraint in form.constraints:
        check()
        if (equation := _as_equation(constraint)) is None or not _join(merged, origin, *equation):
            constraints.append(Stated(origin, constraint))
    if len(constraints) == len(form.constraints):
        return form
    for x in merged.aliases:
        _representative(merged, x)
    merged.update_aliases()
    return merged


def _as_equation(constraint: Constraint) -> tuple[Variable, View[Variable]] | None:
    """A variable and what it equals, for `x - y == k`, and for two booleans that are equal or differ."""
    atom, truth = as_literal(constraint)
    if isinstance(atom, Xor):
        return _of_booleans(atom.operands, differ=truth)
    if not isinstance(atom, Comparison) or atom.symbol != "==" or len(atom.operands[0].operands) != 2:
        return None
    weights, value, _, _ = linear_constraint(atom)
    match list(weights.items()), value:
        case [(Variable() as x, 1), (Variable() as y, -1)], int(offset) if truth:
            return x, View(y, 1, offset)
        case [(_, 1), (_, -1)], 0:
            return _of_booleans(list(weights), differ=not truth)
        case [(_, 1), (_, 1)], 1:
            return _of_booleans(list(weights), differ=truth)
    return None


def _of_booleans(terms: Sequence[object], differ: bool) -> tuple[Variable, View[Variable]] | None:
    match terms:
        case [BoolVariable() as a, BoolVariable() as b]:
            return a, View[Variable](b, -1, 1) if differ else View[Variable](b)
    return None


def _join(form: Form, origin: Constraint, x: Variable, equal: View[Variable]) -> bool:
    """Make one of the two representatives an alias of the other. Returns whether that was possible."""
    sides = [_representative(form, x), _through(equal, _representative(form, equal.term))]
    # A boolean is kept, because an integer cannot take its place in `&` or `|`. Otherwise the earlier one is kept.
    kept, dropped = sorted(sides, key=lambda side: (not isinstance(side.term, BoolVariable), side.term.index))
    view = _through(_inverse(dropped, kept.term), kept)
    if kept.term is dropped.term or abs(view.offset) > MAX_OFFSET:
        return False
    if isinstance(dropped.term, BoolVariable) and (view.scale, view.offset) not in [(1, 0), (-1, 1)]:
        return False
    allowed = _inverse(view, dropped.term).values(form.domains[dropped.term])
    if not (values := _common(form.domains[kept.term], allowed)):
        return False
    form.domains[kept.term], form.aliases[dropped.term] = values, Alias(origin, view)
    return True


def _representative(form: Form, x: Variable) -> View[Variable]:
    """The variable as a view of one that is no alias. Each alias on the way is made to point there at once."""
    path = []
    while x in form.aliases:
        path.append(x)
        x = form.aliases[x].view.term
    view = View(x)
    for earlier in reversed(path):
        view = _through(form.aliases[earlier].view, view)
        form.aliases[earlier] = Alias(form.aliases[earlier].origin, view)
    return view


def _through(outer: View[Variable], inner: View[Variable]) -> View[Variable]:
    """The outer view, with the inner view in the place of its term."""
    return View(inner.term, outer.scale * inner.scale, outer.value(inner.offset))


def _inverse(view: View[Variable], value: Variable) -> View[Variable]:
    """For a scale of 1 or -1: the view's term, as a view of a variable that has the view's value."""
    return View(value, view.scale, -view.scale * view.offset)


def _common(a: Sequence[int], b: Sequence[int]) -> Sequence[int]:
    """The values that are in both domains; or none, if it would take long to find them."""
    if all(values[-1] - values[0] < len(values) for values in (a, b)):
        return range(max(a[0], b[0]), min(a[-1], b[-1]) + 1)
    short, long = sorted([a, b], key=len)
    if len(short) > MAX_LISTED:
        return ()
    members = long if isinstance(long, range) else set(long)
    common = [value for value in short if value in members]
    return common and as_domain(common, "")
