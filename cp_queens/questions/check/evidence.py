"""Says which rules a plan breaks, where, and with which values. It evaluates the constraints, and runs no solver."""

from collections.abc import Iterator, Sequence

from cp_queens.modelling.expressions import Constraint, Evaluation, Expression, Variable, kind_of, shown
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.all_different_rows import AllDifferentRows
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import MAX_ITEMS
from cp_queens.modelling.places import with_places
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.summary import summary

MAX_ALL_SHOWN = 4
"""Of a constraint with more variables than this, the booleans that are 0 are left out."""


def broken_rules(model: Model, plan: Solution) -> Iterator[str]:
    """One sentence for each value outside its domain; or else for each broken constraint that the plan decides."""
    variables = [x for x in model.variables if x.declaration.name in plan.declarations]
    if outside := [x for x in variables if plan[x] not in x.domain]:
        yield from (f"it gives {x} the value {plan[x]}, which is outside its domain" for x in outside)
        return
    value_of, is_whole = Evaluation(plan), len(variables) == len(model.variables)
    for constraint in model.constraints:
        is_decided = is_whole or all(x.declaration.name in plan.declarations for x in constraint.scope)
        if is_decided and not value_of[constraint]:
            name = model.name_of(constraint)
            for culprits in _equal_rows(constraint, value_of) or [list(constraint.scope)]:
                rule = summary(constraint) if name is None else with_places(model.located(name, [constraint]))
                yield f"it breaks {rule}: {_values(culprits, plan)}" if culprits else f"it breaks {rule}"


def _equal_rows(constraint: Constraint, value_of: Evaluation) -> list[list[Variable]]:
    """If the constraint makes terms or rows differ, the variables of each set of them that are equal."""
    rows: Sequence[Sequence[Expression]] = []
    if isinstance(constraint, AllDifferentRows) and kind_of(constraint) is AllDifferentRows:
        rows = constraint.rows(constraint.operands)
    elif isinstance(constraint, AllDifferent) and kind_of(constraint) is AllDifferent:
        rows = [[term] for term in constraint.operands if value_of[term] != constraint.except_]
    by_value: dict[tuple[int | None, ...], list[Sequence[Expression]]] = {}
    for row in rows:
        by_value.setdefault(tuple(value_of[term] for term in row), []).append(row)
    equal = (same for same in by_value.values() if len(same) > 1)
    return [list(dict.fromkeys(x for row in same for term in row for x in term.scope)) for same in equal]


def _values(variables: Sequence[Variable], plan: Solution) -> str:
    if len(variables) > MAX_ALL_SHOWN:
        variables = [x for x in variables if plan[x] or not x.declaration.boolean]
    more = f", and {len(variables) - MAX_ITEMS:,} more" if len(variables) > MAX_ITEMS else ""
    values = ", ".join(f"{x} = {shown(plan[x], x.labels)}" for x in variables[:MAX_ITEMS])
    return values + more or "all its variables are 0"
