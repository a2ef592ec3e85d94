"""Finds the FlatZinc variables that are functions of other variables, and the bounds of those that have none."""

import math
from collections.abc import Iterator, Mapping, Sequence

from cp_queens.inputs.minizinc.arithmetic import new_bounds
from cp_queens.inputs.minizinc.cases import Cases
from cp_queens.inputs.minizinc.flatzinc import Call, Var
from cp_queens.inputs.minizinc.notation import HELPER
from cp_queens.inputs.minizinc.statements import Statement, solved_for
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import BoolVariable, Expression, Variable

Definitions = dict[Var, Statement]
Spans = dict[Var, list[float]]
"""The two ends of each variable that has no domain yet. An open end is infinite."""


class UnboundedError(ModelError):
    def __init__(self, message: str, spans: Mapping[Var, Sequence[float]] = {}) -> None:
        super().__init__(message)
        self.spans = spans
        """The variables that have an open end, and no definition that could close it."""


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
        path = {} if root in seen else {root: iter(found[root].inputs)}
        circular: set[Var] = set()
        while path:
            seen.add(x := next(reversed(path)))
            if (needed := next(path[x], None)) is None:
                path.popitem()
                ordered.update({} if x in circular else {x: found[x]})
            elif needed in path:
                circular.add(x)
            elif needed in found and needed not in seen:
                path[needed] = iter(found[needed].inputs)
    return ordered


def fill_in_domains(
    variables: Sequence[Var], statements: Sequence[Statement], definitions: Definitions, names: Mapping[Var, str]
) -> None:
    """Give each `var int` the bounds that follow from its definition, or from the linear constraints on it."""
    spans: Spans = {x: [-math.inf, math.inf] for x in variables if x.domain is None}
    limits = [each for statement in statements if spans for each in _upper_limits(statement.call)]
    is_growing, cases = True, None
    while is_growing and spans:
        is_growing = False
        for x, statement in definitions.items():
            if x in spans and all(each.domain is not None for each in statement.inputs):
                bounds = new_bounds()
                terms: dict[Var, Expression] = {each: _stand_in(each) for each in statement.inputs}
                low, high = bounds[statement.expression(terms, bounds)]
                x.domain, is_growing = range(low, high + 1), True
                del spans[x]
        for terms_and_limit in limits if spans else ():
            is_growing |= _bound(*terms_and_limit, spans)
        if spans and not is_growing:
            cases = cases or Cases([statement.call for statement in statements])
            for x in (x for x in spans if x not in definitions):
                is_growing |= _bound_by_cases(x, cases, spans)
        for x, (least, most) in list(spans.items()):
            if -math.inf < least and most < math.inf:  # if they cross, the constraints have no solution anyway
                x.domain, is_growing = range(int(least), int(max(least, most)) + 1), True
                del spans[x]
    if spans:
        raise UnboundedError(
            _no_bounds(spans, definitions, names), {x: spans[x] for x in spans if x not in definitions}
        )


def _no_bounds(spans: Spans, definitions: Definitions, names: Mapping[Var, str]) -> str:
    """The message names a variable that the user wrote, and never a helper of MiniZinc's."""
    written = [x for x in spans if x in names or not x.name.startswith(HELPER)]
    if not written:
        return "a variable in a `let` or a function has no bounds; give it a domain, as in `var 0..100`"
    x = min(written, key=lambda x: (x in definitions, x not in names))
    name = names.get(x, x.name)
    return f"the variable {name!r} has no bounds; give it a domain, as in `var 0..100: {name}`"


def _upper_limits(call: Call) -> Iterator[tuple[list[tuple[int, Var | int]], int]]:
    """A linear statement that must hold, as weighted terms whose sum is at most a number."""
    match call:
        case Call("int_le" | "int_lt" | "int_eq" as name, [a, b]):
            terms = [(1, a), (-1, b)]
        case Call("int_lin_le" | "int_lin_eq" as name, [weights, xs, total]):
            terms = [*zip(weights, xs), (-1, total)]
        case _:
            return
    if any(isinstance(x, Var) and x.domain is None for _, x in terms):
        yield [each for each in terms if each[0]], -1 if name.endswith("lt") else 0
        if name.endswith("eq"):
            yield [(-weight, x) for weight, x in terms if weight], 0


def _bound(terms: Sequence[tuple[int, Var | int]], limit: int, spans: Spans) -> bool:
    """Give an open end of a variable the bound that the other terms leave. Returns whether there was one."""

    def least(weight: int, x: Var | int) -> float:
        values = x.domain or spans[x] if isinstance(x, Var) else [x]
        return weight * (values[-1] if weight < 0 else values[0])

    lows, found = [least(*each) for each in terms], False
    total, unknown = sum(low for low in lows if low > -math.inf), lows.count(-math.inf)
    for (weight, x), low in zip(terms, lows):
        end = 1 if weight > 0 else 0  # a positive weight gives an upper bound
        others_are_bounded = unknown == (1 if low == -math.inf else 0)
        if x in spans and math.isinf(spans[x][end]) and others_are_bounded:
            room = limit - total + (0 if unknown else low)
            spans[x][end], found = room // weight if weight > 0 else -(room // -weight), True
    return found


def _bound_by_cases(x: Var, cases: Cases, spans: Spans) -> bool:
    """Give an open end the bound that it has in both cases of some boolean. Returns whether there was one."""

    def ends(calls: Sequence[Call]) -> list[float]:
        limits = [each for call in calls for each in _upper_limits(call)]
        trial = {y: list(spans[y]) for terms, _ in limits for _, y in terms if y in spans} | {x: list(spans[x])}
        for terms_and_limit in limits:
            _bound(*terms_and_limit, trial)
        return trial[x]

    before = list(spans[x])
    for split in filter(None, cases.splits(x)):
        lows, highs = zip(*map(ends, split))
        spans[x] = [min(lows), max(highs)]
    return spans[x] != before


def _stand_in(x: Var) -> Variable:
    """A variable of no model, which has the same domain."""
    return (BoolVariable if x.boolean else Variable)(x.name, x.domain or (), -1)
