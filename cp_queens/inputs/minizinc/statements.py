"""A FlatZinc constraint as a statement: an expression that holds, or one that equals a result."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from cp_queens.inputs.minizinc.arithmetic import Bounds, weighted
from cp_queens.inputs.minizinc.flatzinc import ONLY_INTEGERS, Call, Var
from cp_queens.inputs.minizinc.predicates import FUNCTIONS, NEED_BOUNDS, REIFIED, RELATIONS, SYNONYMS
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import Constant, Expression, as_constraint

_KINDS = {"n": "an integer", "b": "a boolean", "k": "a constant", "s": "a constant set"}
_TYPES: dict[str, set[type]] = {"n": {int, bool, Var}, "b": {bool, Var}, "k": {int, bool}, "s": {range, frozenset}}


@dataclass(slots=True)
class Statement:
    call: Call
    signature: str
    build: Callable[..., Expression]
    arguments: Sequence[Any]
    result: Var | int = True
    inputs: list[Var] = field(init=False)

    def __post_init__(self) -> None:
        self.inputs = [x for each in self.arguments for x in (each if type(each) is list else [each]) if type(x) is Var]

    def expression(self, terms: Mapping[Var, Expression], bounds: Bounds) -> Expression:
        arguments = [_converted(code, each, terms) for code, each in zip(self.signature, self.arguments)]
        try:
            if self.build in NEED_BOUNDS:
                arguments.append(bounds)
            return self.build(*arguments)
        except ValueError as error:
            cause = "its arrays differ in length" if "zip()" in str(error) else error
            raise (LimitError if isinstance(error, LimitError) else ModelError)(f"{self.call.name}: {cause}") from None


def statement_of(call: Call) -> Statement:
    (name, ending), arguments = _name_and_ending(call.name), list(call.arguments)
    if name in FUNCTIONS and not ending:
        signature, build = FUNCTIONS[name]
        _require_types(call, signature.replace("=", "n"))
        result = arguments.pop(signature.index("="))
        return Statement(call, signature.replace("=", ""), build, arguments, result)
    if name not in RELATIONS:
        kind = re.search(r"float|(?<!off)set", name)
        why = f"is about {kind[0]}s; {ONLY_INTEGERS}" if kind else "is not supported"
        advice = "" if kind else "; give it a definition in the model, and give the model as a .mzn file"
        raise ModelError(f"the constraint {call.name!r} {why}{advice}")
    signature, build = RELATIONS[name]
    if not (ending or (name in REIFIED and len(arguments) > len(signature))):
        _require_types(call, signature)
        return Statement(call, signature, build, arguments)
    _require_types(call, signature + "b")
    if ending == "_imp":
        return Statement(call, signature + "b", lambda *terms: terms[-1].implies(build(*terms[:-1])), arguments)
    return Statement(call, signature, build, arguments[:-1], arguments[-1])


@cache
def _name_and_ending(written: str) -> tuple[str, str | None]:
    parts = re.fullmatch(r"(?:fzn_|gecode_|cp_queens_)?(.*?)(_reif|_imp)?", written)
    assert parts is not None  # every name matches
    return SYNONYMS.get(parts[1], parts[1]), parts[2]


def solved_for(statement: Statement, x: Var) -> Statement | None:
    """The same statement with `x` as its result, if it can be written so."""
    if statement.result is x:
        return statement
    if statement.call.name != "int_lin_eq":
        return None
    weights, terms, total = statement.arguments
    places = [i for i, term in enumerate(terms) if term is x]
    if len(places) != 1 or len(weights) != len(terms) or (sign := weights[places[0]]) not in (1, -1):
        return None
    others = [i for i in range(len(terms)) if i not in places]
    arguments = [[*(-sign * weights[i] for i in others), sign], [*(terms[i] for i in others), total]]
    return Statement(statement.call, "KN", weighted, arguments, x)


def _require_types(call: Call, signature: str) -> None:
    if len(call.arguments) != len(signature):
        raise ModelError(f"{call.name} takes {len(signature)} arguments, not {len(call.arguments)}")
    for place, (code, argument) in enumerate(zip(signature, call.arguments), 1):
        kind, values = code.lower(), argument if isinstance(argument, list) else [argument]
        if code.isupper() == isinstance(argument, list) and _fit(kind, values):
            continue
        for unknown in (each for each in values if isinstance(each, Call)):
            raise ModelError(f"{call.name} uses {unknown.name!r}, which is not declared")
        wanted = f"an array, with {_KINDS[kind]} in each place" if code.isupper() else _KINDS[kind]
        raise ModelError(f"argument {place} of {call.name} must be {wanted}")


def _fit(kind: str, values: Sequence[object]) -> bool:
    return _TYPES[kind].issuperset(map(type, values)) and (kind != "b" or all(getattr(x, "boolean", 1) for x in values))


def _converted(code: str, value: Any, terms: Mapping[Var, Expression]) -> object:
    if code.isupper():
        if code in "KS":
            return value
        return [terms[each] if type(each) is Var else _converted(code.lower(), each, terms) for each in value]
    if code in "ks":
        return value
    if isinstance(value, Var):
        return terms[value]
    return as_constraint(Constant(value)) if code == "b" else Constant(int(value))
