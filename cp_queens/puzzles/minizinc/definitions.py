"""Finds the FlatZinc variables that are functions of other variables, and the bounds of those that have none."""

from collections.abc import Iterator, Sequence

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import BoolVariable, Expression, Variable
from cp_queens.puzzles.minizinc.arithmetic import new_bounds
from cp_queens.puzzles.minizinc.flatzinc import Var
from cp_queens.puzzles.minizinc.statements import Statement, solved_for

Definitions = dict[Var, Statement]


def find_definitions(statements: Sequence[Statement], kept: set[Var]) -> Definitions:
    """The statement that defines each variable, after the definitions of its inputs.

    A variable in `kept` stays a variable, so it needs a definition only to get its bounds.
    """
    found: Definitions = {}
    used: set[int] = set()
    for candidates in (_annotated, _other_results):
        for number, statement in enumerate(statements):
            for x in candidates(statement):
                wanted = isinstance(x, Var) and x not in found and (x not in kept or x.domain is None)
                if wanted and number not in used and (solved := solved_for(statement, x)):
                    found[x] = solved
                    used.add(number)
    return _in_order(found)


def _annotated(statement: Statement) -> Iterator[Var]:
    yield statement.call.notes.get("defines_var")  # type: ignore[misc]


def _other_results(statement: Statement) -> Iterator[Var]:
    if isinstance(statement.result, Var) and (statement.result.introduced or statement.result.domain is None):
        yield statement.result
    yield from (x for x in statement.inputs if x.domain is None)


def _in_order(found: Definitions) -> Definitions:
    """A depth-first walk. A definition that closes a circle is left out, and so stays a plain constraint."""
    ordered: Definitions = {}
    seen: set[Var] = set()
    for root in found:
        path = {} if root in seen else {root: found[root].inputs}
        circular: set[Var] = set()
        while path:
            seen.add(x := next(reversed(path)))
            if (needed := next(path[x], None)) is None:
                path.popitem()
                ordered.update({} if x in circular else {x: found[x]})
            elif needed in path:
                circular.add(x)
            elif needed in found and needed not in seen:
                path[needed] = found[needed].inputs
    return ordered


def fill_in_domains(variables: Sequence[Var], definitions: Definitions) -> None:
    """Give each `var int` the bounds of its definition."""
    for x in variables:
        if x.domain is None and x not in definitions:
            raise ModelError(f"the variable {x.name!r} has no bounds; give it a domain, as in `var 0..100: {x.name}`")
    for x, statement in definitions.items():
        if x.domain is None:
            bounds = new_bounds()
            terms: dict[Var, Expression] = {each: _stand_in(each) for each in statement.inputs}
            low, high = bounds[statement.expression(terms, bounds)]
            x.domain = range(low, high + 1)


def _stand_in(x: Var) -> Variable:
    """A variable of no model, which has the same domain."""
    return (BoolVariable if x.boolean else Variable)(x.name, x.domain or (), -1)
