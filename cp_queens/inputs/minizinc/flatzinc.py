"""Parses FlatZinc: variables, a list of calls of built-in constraints, and a goal."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cp_queens.modelling.errors import ModelError

MAX_BYTES = 100_000_000
ONLY_INTEGERS = "only integer and boolean variables are supported"

GRAMMAR = r"""
start: _item* solve
_item: PREDICATE | variable | parameter | constraint
variable: "var" type ":" NAME annotations ["=" expression] ";"
parameter: ["array" "[" expression "]" "of" [VAR]] type ":" NAME annotations "=" expression ";"
constraint: "constraint" NAME "(" items ")" annotations ";"
solve: "solve" annotations (SATISFY | OPTIMIZE expression) ";"
?type: KIND | values | "set" "of" type -> set_type
annotations: ("::" expression)*
?expression: INTEGER -> integer
    | FLOAT -> real
    | STRING -> string
    | NAME -> name
    | NAME "(" items ")" -> call
    | NAME "[" INTEGER "]" -> element
    | "[" items "]" -> array
    | values
values: INTEGER ".." INTEGER -> span | FLOAT ".." FLOAT -> real_span | "{" items "}" -> listed
items: (expression ("," expression)* ","?)?

VAR: "var"
SATISFY: "satisfy"
OPTIMIZE: "minimize" | "maximize"
KIND: "int" | "bool" | "float"
PREDICATE.2: /predicate\s[^;]*;/
NAME: /[A-Za-z_][A-Za-z0-9_]*/
FLOAT.2: /[-+]?[0-9]+(\.[0-9]+([eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)/
INTEGER: /[-+]?(0x[0-9A-Fa-f]{1,40}|0o[0-7]{1,40}|[0-9]{1,40})/
STRING: /"([^"\\\n]|\\.)*"/
%ignore /\s+|%[^\r\n]*/
"""


@dataclass(eq=False)
class Var:
    name: str
    boolean: bool
    domain: Sequence[int] | None
    """None if it has no bounds."""
    introduced: bool = False


class Call(NamedTuple):
    """A constraint or an annotation. An argument is a number, a `Var`, a `range` or `frozenset`, text, or a list."""

    name: str
    arguments: Sequence[Any] = ()
    notes: Mapping[str, Any] = {}
    """The first argument of each of its annotations."""


class Named(NamedTuple):
    """A variable or an array that has a name in the MiniZinc model."""

    shape: tuple[int, ...]
    boolean: bool
    elements: Sequence[Var | int]


@dataclass
class FlatZinc:
    variables: list[Var] = field(default_factory=list)
    constraints: list[Call] = field(default_factory=list)
    outputs: dict[str, Named] = field(default_factory=dict)
    declared: dict[str, Named] = field(default_factory=dict)
    """The decision variables of a .mzn file, whether they are output or not."""
    members: dict[str, Sequence[int]] = field(default_factory=dict)
    """For each of those that is a set, the values that it may hold."""
    goal: str = "satisfy"
    objective: Any = None
    search: Sequence[Any] = ()


def parse(text: str) -> FlatZinc:
    import lark

    reader = _Reader()
    try:
        lark.Lark(GRAMMAR, parser="lalr", transformer=reader).parse(text)
    except lark.UnexpectedInput as error:
        token = getattr(error, "token", None)
        if token is not None and token.type == "$END":
            raise ModelError("this is not whole FlatZinc: it ends before its `solve` item does") from None
        found = text[error.pos_in_stream :][:30].splitlines()[0]
        raise ModelError(f"line {error.line}, column {error.column}: this is not FlatZinc: {found!r}") from None
    return reader.flat


class _Reader:
    """The parser calls the method of each rule with the values of the rule's parts."""

    def __init__(self) -> None:
        self.flat = FlatZinc()
        self._values: dict[str, Any] = {"true": True, "false": False}

    def variable(self, parts: list[Any]) -> None:
        kind, name, annotations, value = parts
        if kind in ("float", "set"):
            raise ModelError(f"{str(name)!r} is a {kind} variable; {ONLY_INTEGERS}")
        notes = _notes(annotations)
        x = Var(str(name), kind == "bool", _domain(kind), "var_is_introduced" in notes)
        self._define(name, x)
        self.flat.variables.append(x)
        if x.domain is not None and not x.domain:
            x.domain = range(1)
            self.flat.constraints.append(Call("bool_clause", [[], []]))
        if value is not None:
            self.flat.constraints.append(Call("bool_eq" if x.boolean else "int_eq", [value, x], {"defines_var": x}))
        if "output_var" in notes:
            self.flat.outputs[x.name] = Named((), x.boolean, [x])

    def parameter(self, parts: list[Any]) -> None:
        indices, is_variable, kind, name, annotations, value = parts
        if is_variable and kind in ("float", "set"):
            raise ModelError(f"{str(name)!r} is an array of {kind} variables; {ONLY_INTEGERS}")
        if indices is not None and not (isinstance(value, list) and indices == range(1, len(value) + 1)):
            raise ModelError(f"line {name.line}: the array {str(name)!r} needs one element for each index, from 1")
        self._define(name, value)
        if is_variable and not isinstance(kind, str):
            self.flat.constraints += [Call("set_in", [x, kind]) for x in value]
        if (axes := _notes(annotations).get("output_array")) is not None:
            if not (isinstance(axes, list) and all(isinstance(axis, range | frozenset) for axis in axes)):
                raise ModelError(f"line {name.line}: output_array takes a list of ranges")
            self.flat.outputs[str(name)] = _named(name, [len(axis) for axis in axes], kind == "bool", value)

    def constraint(self, parts: list[Any]) -> None:
        match parts:
            case ["cp_queens_ints" | "cp_queens_bools" as kind, [str(name), list(shape), list(elements)], _]:
                self.flat.declared[name] = _named(name, shape, kind == "cp_queens_bools", elements)
            case ["cp_queens_members", [str(name), list(members)], _]:
                self.flat.members[name] = members
            case [name, arguments, annotations]:
                self.flat.constraints.append(Call(str(name), arguments, _notes(annotations)))

    def solve(self, parts: list[Any]) -> None:
        self.flat.search, self.flat.goal, self.flat.objective = parts[0], str(parts[1]), [*parts, None][2]

    def _define(self, name: Any, value: Any) -> None:
        if name in self._values:
            raise ModelError(f"line {name.line}: {str(name)!r} is declared twice")
        self._values[str(name)] = value

    def name(self, parts: list[Any]) -> Any:
        """A name that is not declared may be an annotation."""
        return self._values[parts[0]] if parts[0] in self._values else Call(str(parts[0]))

    def call(self, parts: list[Any]) -> Call:
        return Call(str(parts[0]), parts[1])

    def element(self, parts: list[Any]) -> Any:
        array, index = self._values.get(parts[0]), self.integer(parts[1:])
        if not (isinstance(array, list) and 1 <= index <= len(array)):
            raise ModelError(f"line {parts[0].line}: there is no element {parts[0]}[{index}]")
        return array[index - 1]

    def integer(self, parts: list[Any]) -> int:
        return int(parts[0], 0 if "x" in parts[0] or "o" in parts[0] else 10)

    def real(self, parts: list[Any]) -> float:
        return float(parts[0])

    def string(self, parts: list[Any]) -> str:
        return re.sub(r"\\(.)", lambda found: " " if found[1] in "nt" else found[1], parts[0][1:-1])

    def span(self, parts: list[Any]) -> range:
        return range(self.integer(parts), self.integer(parts[1:]) + 1)

    def real_span(self, parts: list[Any]) -> str:
        return "float"

    def listed(self, parts: list[Any]) -> frozenset[int] | str:
        if any(type(value) not in (int, float) for value in parts[0]):
            raise ModelError("a set may hold only numbers")
        return "float" if float in map(type, parts[0]) else frozenset(parts[0])

    def set_type(self, parts: list[Any]) -> str:
        return "set"

    def array(self, parts: list[Any]) -> Any:
        return parts[0]

    items = annotations = list


def _domain(kind: Any) -> Sequence[int] | None:
    if isinstance(kind, str):
        return range(2) if kind == "bool" else None
    return kind if isinstance(kind, range) else sorted(kind)


def _notes(annotations: list[Any]) -> dict[str, Any]:
    return {each.name: next(iter(each.arguments), None) for each in annotations if isinstance(each, Call)}


def _named(name: str, shape: list[int], boolean: bool, elements: Any) -> Named:
    fitting = isinstance(elements, list) and math.prod(shape) == len(elements)
    if not (fitting and all(isinstance(x, Var | int) for x in elements)):
        raise ModelError(f"the array {str(name)!r} must hold integers or variables, in the shape {shape}")
    return Named(tuple(shape), boolean, elements)
