"""Constraints typed as text. The text is parsed and interpreted on a budget; it never reaches `eval`."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from itertools import zip_longest
from types import EllipsisType
from typing import Any

import numpy as np

from cp_queens.inputs.minizinc.mzn_model import MznModel
from cp_queens.modelling.alignment import broadcast
from cp_queens.modelling.arrays import Array, Views, as_objects
from cp_queens.modelling.board import Board
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import Expression, Sum
from cp_queens.modelling.globals import GLOBALS
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten

MAX_LENGTH = 100_000
MAX_STEPS = 1_000_000
MAX_BITS = 1024


def _sum(terms: Any, start: Any = 0) -> Any:
    """Python's `sum`, in linear time. An empty one stays an expression."""
    terms = list(terms)
    plain = terms and all(isinstance(term, int | Array) for term in terms)
    return sum(terms, start) if plain else Sum([terms, start])


def _is_in(item: Any, items: Any) -> bool:
    """Python's `in`, except that a set or a dict compares too, so that a variable is refused there as in a list."""
    return item in items if isinstance(items, str) else any(item == each for each in items)


FUNCTIONS: dict[str, Callable[..., object]] = {
    **{f.__name__: f for f in GLOBALS},
    **{f.__name__: f for f in (abs, all, any, len, list, max, min, range, slice, tuple)},
    "sum": _sum,
    "enumerate": lambda *arguments: list(enumerate(*arguments)),
    "reversed": lambda items: list(reversed(items)),
    "zip": lambda *columns: list(zip(*columns)),
}
ATTRIBUTES: dict[type, tuple[str, ...]] = {
    Array: (
        *("T", "diagonal", "flat", "flatten", "implies", "isin", "reshape", "shape"),
        *("all", "any", "max", "min", "sum"),
        *("coords", "dims", "isel", "map", "reduce", "rename", "sel", "transpose"),
    ),
    Expression: ("implies", "isin"),
    Board: ("at", "columns", "rows"),
    Model: ("board",),
}
OPERATORS: dict[type, Callable[..., object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.matmul,
    ast.Pow: operator.pow,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Div: operator.truediv,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: _is_in,
    ast.NotIn: lambda item, items: not _is_in(item, items),
}

Names = Mapping[str, object]


def add_where(model: Model, text: str, n: int | None) -> None:
    """Add the constraint (or the list or generator of them) that `text` states, under that text as its name."""
    names = {**FUNCTIONS, "model": model, **({"n": n} if n else {}), **({"board": model.board} if model.board else {})}
    with _reading("--where", text):
        model.add(_value(text, model, names), name=text.strip())


def elements(model: Model, text: str) -> object:
    """The part of an array that a text such as "q[0]" or "x[0, :2]" names."""
    with _reading("over", text):
        return _value(text, model, {})


def _value(text: str, model: Model, names: Names) -> Any:
    if len(text) > MAX_LENGTH:
        raise LimitError(f"it is longer than the limit of {MAX_LENGTH:,} characters")
    if isinstance(model, MznModel):
        model.declare_refuted()
    interpreter = Interpreter()
    text, printed = _printed_names(text, model)
    value = interpreter.value(_parse(text), {**names, **{name: model[name] for name in model.declarations}, **printed})
    interpreter.spend(interpreter.size(value))
    return value


def _printed_names(text: str, model: Model) -> tuple[str, Names]:
    """A variable can be typed as it is printed, as in `works[Ann, 3, N]`. Each such name becomes a name of Python.

    `works[0, 3, 1]` has only numbers, which are positions. It is refused where it is the name of another variable.
    """
    printed: dict[str, object] = {}
    for name in (name for name, array in model.declarations.items() if array.axes and f"{name}[" in text):
        array = model[name]
        for x in (x for x in array.flat if x.name in text):
            subscripts = x.name[len(name) + 1 : -1].split(", ")
            if not all(re.fullmatch(r"-?[0-9]+", each) for each in subscripts):
                printed[f"_{len(printed)}_"] = x
                text = re.sub(rf"(?<!\w){re.escape(x.name)}", f"_{len(printed) - 1}_", text)
            elif np.unravel_index(x.index - x.declaration.start, array.shape) != tuple(map(int, subscripts)):
                raise ModelError(f"{x.name} can mean positions or labels; write {name}.isel(...) or {name}.sel(...)")
    return text, printed


@contextmanager
def _reading(option: str, text: str) -> Iterator[None]:
    """Errors name the option and its text."""
    place = f"{option} {shorten(text, 60)!r}"
    try:
        yield
    except SyntaxError as error:
        raise ModelError(f"{place}: syntax error: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise LimitError(f"{place}: it is nested too deeply; use Sum or AllOf") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise (LimitError if isinstance(error, LimitError) else ModelError)(f"{place}: {error}") from None


def _parse(text: str) -> ast.expr:
    try:
        return ast.parse(text.strip(), mode="eval").body
    except SyntaxError:
        if " for " not in text:
            raise
        return ast.parse(f"({text}\n)", mode="eval").body  # a bare generator, as model.add(...) takes it


class Interpreter:
    """Works out the small part of Python that states constraints."""

    def __init__(self) -> None:
        self.steps = 0
        self._sizes: dict[int, tuple[object, int]] = {}

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise LimitError(f"it is too large: building it passes the limit of {MAX_STEPS:,} steps")

    def size(self, value: object) -> int:
        """How large a value is when written out in full, with shared parts counted each time."""
        if isinstance(value, range):
            return len(value[: MAX_STEPS + 1])
        if isinstance(value, Views):
            return value.positions.size
        if not isinstance(value, Expression | Array | list | tuple | set):
            return len(value) if isinstance(value, str | dict) else 1
        if id(value) not in self._sizes:
            if isinstance(value, Expression):
                size = 1 + max(self.size(value.terms), 1)
            else:
                size = max(sum(map(self.size, value)), 1)
            self._sizes[id(value)] = value, size
        return self._sizes[id(value)][1]

    def apply(self, function: Callable[..., object], *arguments: Any, **keywords: object) -> Any:
        """Call a function or an operator, having first paid for all that it could touch."""
        sizes = [self.size(argument) for argument in (*arguments, *keywords.values())]
        self.spend(sum(sizes) if function is not len else 1)
        numbers = [argument for argument in arguments if isinstance(argument, int)]
        if function is operator.mul and numbers and any(isinstance(a, list | tuple | str) for a in arguments):
            self.spend(max(sizes) * abs(numbers[0]))
        if function is operator.pow and numbers and numbers[-1] > MAX_BITS and numbers[:-1] not in ([0], [1], [-1]):
            raise LimitError(f"a number in it passes the limit of {MAX_BITS} bits")
        if function is operator.mod and isinstance(arguments[0], str):
            raise ModelError("text cannot be formatted here")
        if isinstance(owner := getattr(function, "__self__", None), Array) and function.__name__ == "map":
            self.spend(owner.size * sum(sizes))
        if function is operator.matmul:
            self.spend(sizes[0] * sizes[1] // max(len(arguments[1]), 1))
        elif any(isinstance(argument, Array) for argument in arguments) and function in OPERATORS.values():
            self.spend(_broadcast_size(arguments))
        result = function(*arguments, **keywords)
        if isinstance(result, int) and result.bit_length() > MAX_BITS:
            raise LimitError(f"a number in it passes the limit of {MAX_BITS} bits")
        return result

    def value(self, node: ast.expr | None, names: Names) -> Any:
        self.spend(1)
        match node:
            case None:
                return None
            case ast.Constant(value=int() | str() | float() | EllipsisType() | None as constant):
                return constant
            case ast.Name(id=name):
                if name not in names:
                    known = [*sorted(names.keys() - FUNCTIONS.keys())[:12], *(f for f in FUNCTIONS if f in names)]
                    raise ModelError(f"unknown name {name!r}; you can use {', '.join(known)}")
                return names[name]
            case ast.List(elts=items):
                return self.values(items, names)
            case ast.Set(elts=items):
                return self.apply(set, self.values(items, names))
            case ast.Dict(keys=keys, values=values) if None not in keys:
                return {self.value(key, names): self.value(value, names) for key, value in zip(keys, values)}
            case ast.DictComp(key=key, value=value, generators=loops):
                return {self.value(key, inner): self.value(value, inner) for inner in self.loop(loops, names)}
            case ast.Tuple(elts=items):
                return tuple(self.values(items, names))
            case ast.UnaryOp(op=op, operand=operand):
                return self.apply(_operator(op), self.value(operand, names))
            case ast.BinOp(left=left, op=op, right=right):
                return self.apply(_operator(op), self.value(left, names), self.value(right, names))
            case ast.Compare(left=left, ops=ops, comparators=others):
                sides = self.values([left, *others], names)
                *earlier, last = (self.apply(_operator(op), a, b) for op, a, b in zip(ops, sides, sides[1:]))
                return last if all(earlier) else False
            case ast.BoolOp(op=op, values=[*earlier, last]):
                for operand in earlier:
                    if bool(result := self.value(operand, names)) == isinstance(op, ast.Or):
                        return result
                return self.value(last, names)
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return self.value(body if self.value(test, names) else orelse, names)
            case ast.Slice(lower=lower, upper=upper, step=step):
                return slice(*(self.value(bound, names) for bound in (lower, upper, step)))
            case ast.Subscript(value=container, slice=key):
                return self.subscript(self.value(container, names), self.value(key, names))
            case ast.Attribute(value=owner, attr=name):
                return _attribute(self.value(owner, names), name)
            case ast.Call(func=ast.Name(id="Predicate"), args=[ast.Lambda(args=signature, body=body), terms]):
                parameters, rest = [each.arg for each in signature.args], signature.vararg
                function = _function(parameters, rest.arg if rest else None, body, names)
                return self.apply(Predicate, function, self.value(terms, names))
            case ast.Call(func=callee, args=arguments, keywords=keywords):
                called = self.value(callee, names)
                self.spend(self.size(getattr(called, "__self__", None)))
                named = {str(keyword.arg): self.value(keyword.value, names) for keyword in keywords}
                return self.apply(called, *self.values(arguments, names), **named)
            case ast.GeneratorExp(elt=item, generators=loops) | ast.ListComp(elt=item, generators=loops):
                return [self.value(item, inner) for inner in self.loop(loops, names)]
        raise ModelError(f"{ast.unparse(node):.40} is not allowed in a constraint")

    def values(self, nodes: list[ast.expr], names: Names) -> list[object]:
        values: list[object] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += self.apply(list, self.value(node.value, names))
            else:
                values.append(self.value(node, names))
        return values

    def subscript(self, container: Any, key: Any) -> Any:
        if any(isinstance(index, Expression | list | range) for index in (key if isinstance(key, tuple) else [key])):
            self.spend(self.size(container) * self.size(key))
        picked = container[key]
        self.spend(len(picked) if isinstance(key, slice) and isinstance(picked, list | tuple) else 0)
        return picked

    def loop(self, loops: list[ast.comprehension], names: Names) -> Iterator[Names]:
        """The names in force at each turn of nested `for ... if ...` clauses."""
        if not loops:
            yield names
            return
        items = self.value(loops[0].iter, names)
        self.spend(self.size(items) if isinstance(items, range) else len(items))
        inner = dict(names)
        for item in items:
            inner.update(_bind(loops[0].target, item))
            if all(self.value(condition, inner) for condition in loops[0].ifs):
                yield from self.loop(loops[1:], inner)


def _function(parameters: list[str], rest: str | None, body: ast.expr, names: Names) -> Callable[..., object]:
    """A typed `lambda`, for a `Predicate`. Each call has a budget of its own."""
    closure = {node.id: names[node.id] for node in ast.walk(body) if isinstance(node, ast.Name) and node.id in names}

    def function(*values: int) -> object:
        if len(values) < len(parameters) or (rest is None and len(values) > len(parameters)):
            raise ModelError(f"the lambda takes {len(parameters)} values, but its Predicate has {len(values)} terms")
        given = {**dict(zip(parameters, values)), str(rest): values[len(parameters) :]}
        return Interpreter().value(body, {**closure, **given})

    return function


def _operator(op: ast.AST) -> Callable[..., object]:
    if type(op) not in OPERATORS:
        raise ModelError(f"the operator {type(op).__name__} is not allowed in a constraint")
    return OPERATORS[type(op)]


def _attribute(owner: object, name: str) -> object:
    if not any(isinstance(owner, kind) and name in allowed for kind, allowed in ATTRIBUTES.items()):
        raise ModelError(f".{name} is not allowed in a constraint")
    return getattr(owner, name)


def _bind(target: ast.expr, value: object) -> dict[str, object]:
    match target:
        case ast.Name(id=name):
            return {name: value}
        case ast.Tuple(elts=targets) if isinstance(value, Sized) and len(value) == len(targets):
            return {name: part for pair in zip(targets, value) for name, part in _bind(*pair).items()}  # type: ignore[call-overload]
    raise ModelError(f"cannot unpack a value into {ast.unparse(target)}")


def _broadcast_size(operands: Sequence[object]) -> int:
    """An upper bound on the size of an element-wise result. A column against a row makes a whole grid."""
    operands, _ = broadcast(*operands)
    shapes = [operand.shape if isinstance(operand, Array) else as_objects(operand).shape for operand in operands]
    longest = [max(lengths) for lengths in zip_longest(*(reversed(shape) for shape in shapes), fillvalue=1)]
    return math.prod(longest)
