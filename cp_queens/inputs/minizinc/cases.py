"""Bounds that follow from the two cases of a boolean. An optional variable has such bounds: it is absent, or not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cp_queens.inputs.minizinc.flatzinc import Call, Var

Literal = tuple[Var | int, bool]
"""A boolean variable or constant, and the value that it must have."""


class Cases:
    def __init__(self, calls: Sequence[Call]) -> None:
        self._clauses_with = defaultdict[Literal, list[list[Literal]]](list)
        self._conditional = defaultdict[Var, list[tuple[Literal, Call]]](list)
        """For each variable without bounds, the linear constraints on it that hold if a literal does."""
        units = []
        for call in calls:
            for clause in _clauses(call):
                if not any(x is value for x, value in clause):
                    clause = [(x, value) for x, value in clause if isinstance(x, Var)]
                    units += clause if len(clause) == 1 else []
                    for literal in clause:
                        self._clauses_with[literal].append(clause)
            for literal, linear in _conditionals(call):
                terms = [x for each in linear.arguments for x in (each if isinstance(each, list) else [each])]
                for x in {x for x in terms if isinstance(x, Var) and x.domain is None}:
                    self._conditional[x].append((literal, linear))
        self._facts = self._implied(units, set()) or set()

    def splits(self, x: Var) -> Iterator[list[list[Call]]]:
        """For each boolean near `x`, and each value that it can have: the constraints on `x` that then hold."""
        conditions = [(b, value) for (b, _), _ in self._conditional[x] for value in (False, True)]
        near = (b for each in conditions for clause in self._clauses_with[each] for b, _ in clause)
        for b in dict.fromkeys(near):
            cases = (self._implied([(b, value)], self._facts) for value in (False, True))
            yield [
                [call for literal, call in self._conditional[x] if literal in true or literal in self._facts]
                for true in cases
                if true is not None
            ]

    def _implied(self, assumed: list[Literal], facts: set[Literal]) -> set[Literal] | None:
        """Unit propagation: what follows besides the facts, or None if the assumptions cannot hold."""
        true, waiting = set[Literal](), list(assumed)

        def is_false(x: Var | int, value: bool) -> bool:
            return (x, not value) in true or (x, not value) in facts

        while waiting:
            x, value = literal = waiting.pop()
            if is_false(x, value):
                return None
            if literal not in true and literal not in facts:
                true.add(literal)
                for clause in self._clauses_with[x, not value]:
                    if len(left := [each for each in clause if not is_false(*each)]) <= 1:
                        waiting += left or clause[:1]
        return true


def _clauses(call: Call) -> list[list[Literal]]:
    match call:
        case Call("bool_clause", [true, false]):
            return [[*((x, True) for x in true), *((x, False) for x in false)]]
        case Call("bool_clause_reif", [true, false, result]):
            return _either([*((x, True) for x in true), *((x, False) for x in false)], (result, True))
        case Call("array_bool_or", [terms, result]):
            return _either([(x, True) for x in terms], (result, True))
        case Call("array_bool_and", [terms, result]):
            return _either([(x, False) for x in terms], (result, False))
        case Call("bool_not" | "bool_eq", [a, b]):
            return _either([(a, call.name == "bool_eq")], (b, True))
    return []


def _either(literals: list[Literal], result: Literal) -> list[list[Literal]]:
    """The result holds exactly when one of the literals does."""
    return [[*literals, (result[0], not result[1])], *([(x, not value), result] for x, value in literals)]


def _conditionals(call: Call) -> Iterator[tuple[Literal, Call]]:
    match call:
        case Call("int_eq_reif" | "int_le_reif" | "int_lt_reif" | "int_lin_eq_reif" | "int_lin_le_reif", [*terms, b]):
            yield (b, True), Call(call.name.removesuffix("_reif"), terms)
        case Call("int_ne_reif", [*terms, b]):
            yield (b, False), Call("int_eq", terms)
        case Call("set_in_reif", [x, range() | frozenset() as values, b]) if values:
            low, high = (values[0], values[-1]) if isinstance(values, range) else (min(values), max(values))
            yield from [((b, True), Call("int_le", [low, x])), ((b, True), Call("int_le", [x, high]))]
