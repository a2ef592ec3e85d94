"""Each built-in kind of node as plain data, and the way back.

The way back checks the type of the data, and then calls the constructor that a user would call. So no data can make a
node that a user could not make.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from cp_queens.modelling.board import Occupied
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Expression,
    Implication,
    Not,
    Product,
    Quotient,
    Remainder,
    Sum,
    Xor,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.all_different_rows import AllDifferentRows
from cp_queens.modelling.globals.all_equal import AllEqual
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.globals.if_then_else import IfThenElse
from cp_queens.modelling.globals.increasing import Increasing
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.lex_chain import LexChain
from cp_queens.modelling.globals.n_values import NValues
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.globals.value_precedence import ValuePrecedence

Terms = Sequence[Expression]
Symbol = Literal["==", "!=", "<", "<=", ">", ">="]
Range = tuple[int, int, int]
METHODS = ("holds", "apply", "value_given", "evaluate", "decompose", "propagate")
"""A subclass that changes none of these is sent as its built-in parent."""


class Form(NamedTuple):
    make: Callable[..., Expression]
    """The constructor. It takes the terms, and then each item of the data."""
    data: Callable[[Any], Sequence[object]] = lambda node: ()
    types: Any = tuple[()]


def as_range(values: range) -> Range:
    return values.start, values.stop, values.step


def _with_arity(kind: type[Expression], arity: int) -> Form:
    def make(terms: Terms) -> Expression:
        if len(terms) != arity:
            raise ModelError(f"{kind.__name__} cannot have {len(terms)} terms")
        return kind(terms)

    return Form(make)


def _comparison(terms: Terms, symbol: str) -> Expression:
    left, right = terms
    return Comparison(left, symbol, right)


def _occupied(terms: Terms, symbol: str, square: tuple[int, int]) -> Expression:
    cell, value = terms
    occupied = Occupied(cell, symbol, value)
    occupied.square = square
    return occupied


def _columns(terms: Terms, count: int) -> list[Terms]:
    """So many lists of one length."""
    length = len(terms) // count
    return [terms[i * length : (i + 1) * length] for i in range(count)]


def _cut(terms: Terms, ends: list[int]) -> list[Terms]:
    return [terms[start:end] for start, end in pairwise(ends)]


def _cumulative(terms: Terms, is_optional: bool) -> Expression:
    starts, durations, demands, *flags = _columns(terms[:-1], 4 if is_optional else 3)
    return Cumulative(starts, durations, demands, terms[-1], present=flags[0] if flags else None)


def _no_overlap(terms: Terms, is_optional: bool, setups: list[list[int]] | None) -> Expression:
    starts, durations, *flags = _columns(terms, 3 if is_optional else 2)
    return NoOverlap(starts, durations, present=flags[0] if flags else None, setups=setups)


def _no_overlap_2d(terms: Terms, is_optional: bool) -> Expression:
    xs, ys, widths, heights, *flags = _columns(terms, 5 if is_optional else 4)
    return NoOverlap2D(xs, ys, widths, heights, present=flags[0] if flags else None)


def _cardinality(terms: Terms, exact: list[int], ranges: list[tuple[int, Range]]) -> Expression:
    length = len(terms) - len(exact)
    counts: dict[int, Expression | range] = dict(zip(exact, terms[length:]))
    return GlobalCardinality(terms[:length], counts | {value: range(*ends) for value, ends in ranges})


def _lex(terms: Terms, length: int, is_padded: bool) -> Expression:
    a, b = terms[:length], terms[length:]
    return LexLessEq(a[:-1], b[:-1], strict=True) if is_padded else LexLessEq(a, b)


def _routes(terms: Terms, nodes: int) -> Expression:
    *arcs, demands = _columns(terms[:-1], nodes + 1)
    return Routes(arcs, demands, terms[-1])


def _table(terms: Terms, rows: list[list[int | None]]) -> Expression:
    return Table(terms, [[... if value is None else value for value in row] for row in rows])


def _rows(table: Table) -> Sequence[object]:
    return [[*table.rows, *([None if value is ... else value for value in row] for row in table.patterns)]]


FORMS: dict[type[Expression], Form] = {
    **{kind: Form(kind) for kind in (AllOf, AnyOf, Xor, Defined)},
    **{kind: Form(kind) for kind in (Min, Max, AllEqual, NValues)},
    **{kind: _with_arity(kind, 1) for kind in (Abs, Not)},
    **{kind: _with_arity(kind, 2) for kind in (Product, Quotient, Remainder, Implication)},
    Constant: Form(
        lambda terms, value, label: Constant(value, label),
        lambda node: (node.value, node.label),
        tuple[int | bool, str | None],
    ),
    Sum: Form(
        lambda terms, weights, constant: Sum.weighted(zip(weights, terms), constant),
        lambda node: (node.weights, node.constant),
        tuple[list[int], int],
    ),
    Comparison: Form(_comparison, lambda node: [node.symbol], tuple[Symbol]),
    Occupied: Form(_occupied, lambda node: (node.symbol, node.square), tuple[Symbol, tuple[int, int]]),
    AllDifferent: Form(
        lambda terms, spare: AllDifferent(terms, except_=spare), lambda node: [node.except_], tuple[int | None]
    ),
    AllDifferentRows: Form(
        lambda terms, ends: AllDifferentRows(_cut(terms, ends)), lambda node: [node._ends], tuple[list[int]]
    ),
    Circuit: Form(lambda terms, optional: Circuit(terms, optional=optional), lambda node: [node.optional], tuple[bool]),
    Count: Form(lambda terms: Count(terms[:-1], terms[-1])),
    Cumulative: Form(_cumulative, lambda node: [node.is_optional], tuple[bool]),
    Element: Form(lambda terms: Element(terms[:-1], terms[-1])),
    GlobalCardinality: Form(
        _cardinality,
        lambda node: (node._values, [(value, as_range(allowed)) for value, allowed in node._ranges]),
        tuple[list[int], list[tuple[int, Range]]],
    ),
    IfThenElse: Form(lambda terms: IfThenElse(*reversed(terms))),
    Increasing: Form(Increasing, lambda node: [node.strict], tuple[bool]),
    Inverse: Form(
        lambda terms, length: Inverse(terms[:length], terms[length:]), lambda node: [len(node.a)], tuple[int]
    ),
    LexChain: Form(
        lambda terms, ends, strict: LexChain(_cut(terms, ends), strict),
        lambda node: (node._ends, node.strict),
        tuple[list[int], bool],
    ),
    LexLessEq: Form(_lex, lambda node: (len(node.a), node._is_padded), tuple[int, bool]),
    NoOverlap: Form(_no_overlap, lambda node: (node.is_optional, node.setups), tuple[bool, list[list[int]] | None]),
    NoOverlap2D: Form(_no_overlap_2d, lambda node: [node.is_optional], tuple[bool]),
    Regular: Form(
        lambda terms, arcs, final: Regular(terms, arcs, 0, final),
        lambda node: (node.arcs, node.final),
        tuple[list[tuple[int, int, int]], list[int]],
    ),
    Routes: Form(_routes, lambda node: [node.node_count], tuple[int]),
    Table: Form(_table, _rows, tuple[list[list[int | None]]]),
    ValuePrecedence: Form(ValuePrecedence, lambda node: [node.values], tuple[list[int]]),
}
BY_NAME = {kind.__name__: form for kind, form in FORMS.items()}


def built_in_kind(kind: type[Expression]) -> type[Expression] | None:
    """The class whose form says all about a node of this class. None for a class that has code of its own."""
    parent = next((each for each in kind.__mro__ if each in FORMS), None)
    is_same = all(getattr(kind, name, None) is getattr(parent, name, None) for name in METHODS)
    return parent if is_same else None
