"""Works out a core expression for whole grids of values at once, with NumPy."""

import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.constraints import AllDifferent, Table
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Expression,
    Not,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
    Xor,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.solvers.bounds import magnitude

_COMPARE = {"==": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal, ">": np.greater}
_COMPARE[">="] = np.greater_equal


def tabulate(expression: Expression, domains: Mapping[Variable, Sequence[int]]) -> NDArray[Any]:
    """The expression's value for every combination of values, with one axis for each key of `domains`."""
    kind = np.int64 if magnitude(expression) < 2**62 else object  # Python's integers never overflow
    shape = tuple(map(len, domains.values()))
    grids = {}
    for axis, (variable, domain) in enumerate(domains.items()):
        lengths = [length if other == axis else 1 for other, length in enumerate(shape)]
        grids[variable] = as_array(domain, kind).reshape(lengths)
    return np.broadcast_to(_value(expression, grids, kind), shape or (1,)).reshape(shape)


def as_array(domain: Sequence[int], kind: Any = np.int64) -> NDArray[Any]:
    if isinstance(domain, range) and max(abs(domain.start), abs(domain.stop), domain.step) < 2**52:
        return np.arange(domain.start, domain.stop, domain.step).astype(kind, copy=False)
    return np.array(list(domain), dtype=kind)


def _value(node: Expression, grids: Mapping[Variable, NDArray[Any]], kind: Any) -> Any:
    def number(value: Any) -> Any:
        return np.array(value, ndmin=1).astype(np.int64).astype(kind, copy=False)

    if isinstance(node, Variable):
        return grids[node]
    if isinstance(node, Constant):
        return np.array([node.value], dtype=kind)
    terms = [_value(term, grids, kind) for term in node.operands]
    match node:
        case Sum(weights=weights, constant=constant):
            return sum(map(operator.mul, terms, weights), np.array([constant], dtype=kind))
        case Comparison(symbol=symbol):
            return number(_COMPARE[symbol](*terms))
        case Abs():
            return abs(terms[0])
        case Product():
            return terms[0] * terms[1]
        case Quotient():
            return terms[0] // terms[1]
        case Remainder():
            return terms[0] % terms[1]
        case Not():
            return 1 - terms[0]
        case AllOf() | Min():
            return reduce(np.minimum, terms or [number(1)])
        case AnyOf() | Max():
            return reduce(np.maximum, terms or [number(0)])
        case Xor():
            return sum(terms) % 2
        case Element():
            return sum(item * number(terms[-1] == i) for i, item in enumerate(terms[:-1]))
        case AllDifferent():
            return number(reduce(np.logical_and, (a != b for a, b in combinations(terms, 2)), True))
        case Table(rows=rows) if terms:
            columns = np.broadcast_arrays(*terms)
            found = [row in rows for row in zip(*(column.ravel().tolist() for column in columns))]
            return number(found).reshape(columns[0].shape)
        case Table(rows=rows):
            return number(bool(rows))
    raise AssertionError(f"{type(node).__name__} is not in the core language")
