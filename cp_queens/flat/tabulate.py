"""Works out a core expression for whole grids of values at once, with NumPy."""

import operator
from collections.abc import Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.expressions import (
    RELATIONS,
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
from cp_queens.modelling.graph import Fold


def tabulate(expression: Expression, domains: Mapping[Variable, Sequence[int]], bounds: Bounds) -> NDArray[Any]:
    """The expression's value for every combination of values, with one axis for each key of `domains`."""
    kind = np.int64 if bounds.magnitude[expression] < 2**62 else object  # Python's integers never overflow
    shape = tuple(map(len, domains.values()))
    grids = {}
    for axis, (variable, domain) in enumerate(domains.items()):
        lengths = [length if other == axis else 1 for other, length in enumerate(shape)]
        grids[variable] = as_array(domain, kind).reshape(lengths)
    return np.broadcast_to(Fold(partial(_value, grids, kind))[expression], shape or (1,)).reshape(shape)


def as_array(domain: Sequence[int], kind: Any = np.int64) -> NDArray[Any]:
    if isinstance(domain, range) and max(abs(domain.start), abs(domain.stop), domain.step) < 2**52:
        return np.arange(domain.start, domain.stop, domain.step).astype(kind, copy=False)
    return np.array(list(domain), dtype=kind)


def _value(grids: Mapping[Variable, NDArray[Any]], kind: Any, node: Expression, terms: list[Any]) -> Any:
    def number(value: Any) -> Any:
        return np.array(value, ndmin=1).astype(np.int64).astype(kind, copy=False)

    if isinstance(node, Variable):
        return grids[node]
    if isinstance(node, Constant):
        return np.array([node.value], dtype=kind)
    match node:
        case Sum(weights=weights, constant=constant):
            return sum(map(operator.mul, terms, weights), np.array([constant], dtype=kind))
        case Comparison(symbol=symbol):
            return number(RELATIONS[symbol](*terms))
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
            return sum(terms, number(0)) % 2
        case Element():
            return sum(item * number(terms[-1] == i) for i, item in enumerate(terms[:-1]))
    columns = np.broadcast_arrays(number(0), *terms)  # a table or a native constraint, row by row
    rows = zip(*(column.ravel().tolist() for column in columns))
    return number([node.value_given(row[1:]) for row in rows]).reshape(columns[0].shape)
