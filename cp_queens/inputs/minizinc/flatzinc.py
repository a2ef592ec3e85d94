"""Parses FlatZinc: variables, a list of calls of built-in constraints, and a goal."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, Union

from cp_queens.modelling.errors import ModelError

MAX_BYTES = 100_000_000
ONLY_INTEGERS = "only integer and boolean variables are supported"

TOKEN = re.compile(
    r"""(?:\s|%[^\r\n]*)*+ (
        \[ [\w,\ +-]* \]                     # a list of names and numbers, as one token: most of a file is such lists
      | predicate\s[^;]*;
      | [-+]?\d+ (?:\.\d+)? [eE][-+]?\d+ | [-+]?\d+\.\d+
      | [-+]?\w+ | :: | \.\. | "(?:[^"\\\n]|\\.)*" | \S | $ )""",
    re.VERBOSE | re.ASCII,
)
NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
INTEGER = re.compile(r"[-+]?(0x[0-9A-Fa-f]{1,40}|0o[0-7]{1,40}|[0-9]{1,40})")


@dataclass(eq=False)
class Var:
    name: str
    boolean: bool
    domain: Sequence[int] | None
    """None if the variable has no bounds."""
    introduced: bool = False


Argument = Union[int, float, str, range, frozenset[int], Var, "Call", list["Argument"]]
"""What an expression of FlatZinc stands for."""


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
    search: Sequence[Argument] = ()


def parse(text: str) -> FlatZinc:
    """A parser from a library took ten times as long, and FlatZinc files are large."""
    parser = _Parser(text)
    try:
        return parser.file()
    except _Unexpected:
        line, column, rest = parser.place()
        if not rest:
            raise ModelError("this is not whole FlatZinc: it ends before its `solve` item does") from None
        raise ModelError(f"line {line}, column {column}: this is not FlatZinc: {rest!r}") from None
    except RecursionError:
        raise ModelError(f"line {parser.place()[0]}: the brackets are nested too deeply") from None


class _Unexpected(Exception):
    """The present token cannot stand here."""


class _Atoms(dict[str, Argument]):
    """The value of each name and number. A name that is not declared may be an annotation."""

    def __missing__(self, token: str) -> Argument:
        if (word := token.strip()) != token:
            return self[word]
        if NAME.fullmatch(token):
            return Call(token)
        if INTEGER.fullmatch(token):
            return self.setdefault(token, int(token, 0 if "x" in token or "o" in token else 10))
        try:
            return float(token)
        except ValueError:
            raise _Unexpected from None


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._flat, self._atoms = text, FlatZinc(), _Atoms(true=True, false=False)
        self._tokens, self._at = [*TOKEN.findall(text), ""], 0

    def place(self) -> tuple[int, int, str]:
        """The line and the column of the present token, and the text from there."""
        start = [*islice(TOKEN.finditer(self._text), self._at + 1)][-1].start(1)
        before, rest = self._text[:start], self._text[start : start + 30]
        return before.count("\n") + 1, start - before.rfind("\n"), "".join(rest.splitlines()[:1])

    def _skip(self, token: str) -> bool:
        if found := self._tokens[self._at] == token:
            self._at += 1
        return found

    def _expect(self, token: str) -> None:
        if not self._skip(token):
            raise _Unexpected

    def _name(self) -> str:
        if not NAME.fullmatch(name := self._tokens[self._at]):
            raise _Unexpected
        self._at += 1
        return name

    def _error(self, cause: str) -> ModelError:
        return ModelError(f"line {self.place()[0]}: {cause}")

    # Items

    def file(self) -> FlatZinc:
        while not self._skip("solve"):
            if (token := self._tokens[self._at]).startswith("predicate") and token.endswith(";"):
                self._at += 1
                continue
            if self._skip("constraint"):
                self._constraint()
            elif self._skip("var"):
                self._variable()
            else:
                self._parameter()
            self._expect(";")
        self._flat.search = self._annotations()
        if not self._skip("satisfy"):
            self._flat.goal = "minimize" if self._skip("minimize") else "maximize"
            if self._flat.goal == "maximize":
                self._expect("maximize")
            self._flat.objective = self._expression()
        self._expect(";")
        self._expect("")
        return self._flat

    def _constraint(self) -> None:
        name = self._name()
        self._expect("(")
        arguments, notes = self._items(")"), _notes(self._annotations())
        match name.startswith("cp_queens_") and (name, arguments):
            case "cp_queens_ints" | "cp_queens_bools", [str(declared), list(shape), list(elements)]:
                self._flat.declared[declared] = _named(declared, shape, name == "cp_queens_bools", elements)
            case "cp_queens_members", [str(declared), list(members)]:
                self._flat.members[declared] = members
            case _:
                self._flat.constraints.append(Call(name, arguments, notes))

    def _variable(self) -> None:
        kind, name, notes = self._declaration()
        if kind in ("float", "set"):
            raise ModelError(f"{name!r} is a {kind} variable; {ONLY_INTEGERS}")
        x, constraints = Var(name, kind == "bool", _domain(kind), "var_is_introduced" in notes), self._flat.constraints
        self._atoms[name] = x
        self._flat.variables.append(x)
        if x.domain is not None and not x.domain:
            x.domain = range(1)
            constraints.append(Call("bool_clause", [[], []]))
        if self._skip("="):
            constraints.append(Call("bool_eq" if x.boolean else "int_eq", [self._expression(), x], {"defines_var": x}))
            self._annotations()  # see `_items`
        if "output_var" in notes:
            self._flat.outputs[name] = Named((), x.boolean, [x])

    def _parameter(self) -> None:
        """A constant, or an array."""
        indices = None
        if self._skip("array"):
            indices = self._expression()
            self._expect("of")
        is_variable = indices is not None and self._skip("var")
        kind, name, notes = self._declaration()
        self._expect("=")
        value = self._atoms[name] = self._expression()
        if is_variable and kind in ("float", "set") and value:
            raise ModelError(f"{name!r} is an array of {kind} variables; {ONLY_INTEGERS}")
        if indices is not None and not (isinstance(value, list) and indices == [range(1, len(value) + 1)]):
            raise self._error(f"the array {name!r} needs one element for each index, from 1")
        if is_variable and not isinstance(kind, str):
            self._flat.constraints += [Call("set_in", [x, kind]) for x in value]
        if (axes := notes.get("output_array")) is not None:
            shape = (
                [len(axis) for axis in axes if isinstance(axis, range | frozenset)] if isinstance(axes, list) else []
            )
            if not isinstance(axes, list) or len(shape) < len(axes):
                raise self._error("output_array takes a list of ranges")
            self._flat.outputs[name] = _named(name, shape, kind == "bool", value)

    def _declaration(self) -> tuple[str | range | frozenset[int], str, dict[str, Argument | None]]:
        kind = self._type()
        self._expect(":")
        if (name := self._name()) in self._atoms:
            raise self._error(f"{name!r} is declared twice")
        return kind, name, _notes(self._annotations())

    def _type(self) -> str | range | frozenset[int]:
        """The word for a type, or its values."""
        if self._tokens[self._at] in ("int", "bool", "float"):
            return self._name()
        if self._skip("set"):
            self._expect("of")
            self._type()
            return "set"
        if isinstance(values := self._expression(), range | frozenset):
            return values
        if values != "float":
            raise _Unexpected
        return "float"

    # Expressions

    def _annotations(self) -> list[Argument]:
        found = []
        while self._skip("::"):
            found.append(self._expression())
        return found

    def _items(self, closing: str) -> list[Any]:
        items = []
        while not self._skip(closing):
            items.append(self._expression())
            if self._tokens[self._at] == "::":  # after `constraint :: "a" true`, MiniZinc 2.6 names each `true`
                self._annotations()
            if self._tokens[self._at] != closing:
                self._expect(",")
        return items

    def _expression(self) -> Any:
        first = (token := self._tokens[self._at])[:1]
        if first not in '[{"' or not first:
            value = self._atoms[token]
            self._at += 1
            return value if self._tokens[self._at] in ",);" else self._continued(token, value)
        if first == "[" and token != "[":
            items = (
                list(map(self._atoms.__getitem__, inside.split(","))) if (inside := token[1:-1].rstrip(" ,")) else []
            )
            self._at += 1
            return items
        if token == '"':
            raise _Unexpected
        self._at += 1
        if first == '"':
            return re.sub(r"\\(.)", lambda found: " " if found[1] in "nt" else found[1], token[1:-1])
        values = self._items("]" if first == "[" else "}")
        if first == "{" and any(type(value) not in (int, float) for value in values):
            raise self._error("a set may hold only numbers")
        return values if first == "[" else "float" if float in map(type, values) else frozenset(values)

    def _continued(self, token: str, value: Any) -> Any:
        """What begins with this name or number: a range, a call, an element, or nothing more."""
        if type(value) in (int, float) and self._skip(".."):
            if type(last := self._expression()) is not type(value):
                raise _Unexpected
            return "float" if type(value) is float else range(value, last + 1)
        if NAME.fullmatch(token) and self._skip("("):
            return Call(token, self._items(")"))
        if self._tokens[self._at][:1] == "[":
            match self._expression():
                case [int(index)] if isinstance(value, list) and 1 <= index <= len(value):
                    return value[index - 1]
                case indices:
                    raise self._error(f"there is no element {token}{indices}")
        return value


def _domain(kind: str | range | frozenset[int]) -> Sequence[int] | None:
    if isinstance(kind, str):
        return range(2) if kind == "bool" else None
    return kind if isinstance(kind, range) else sorted(kind)


def _notes(annotations: list[Argument]) -> dict[str, Argument | None]:
    return {each.name: next(iter(each.arguments), None) for each in annotations if isinstance(each, Call)}


def _named(name: str, shape: list[int], boolean: bool, elements: Any) -> Named:
    fitting = isinstance(elements, list) and math.prod(shape) == len(elements)
    if not (fitting and all(isinstance(x, Var | int) for x in elements)):
        raise ModelError(f"the array {str(name)!r} must hold integers or variables, in the shape {shape}")
    return Named(tuple(shape), boolean, elements)
