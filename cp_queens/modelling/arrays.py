"""Arrays of expressions, indexed and combined element by element as in NumPy."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError, OperandError
from cp_queens.modelling.expressions import (
    Assignment,
    Elementwise,
    Expression,
    Sum,
    Variable,
    as_expression,
    as_expressions,
)
from cp_queens.modelling.functions import Element
from cp_queens.modelling.notation import NO_TRUTH_VALUE, listing, polynomial
from cp_queens.modelling.solution import Solution, nest
from cp_queens.modelling.variables import Declaration

Ints = NDArray[np.int64]
Operation = Callable[[Any, Any], Any]


def _elementwise(operation: Operation, *, swap: bool = False) -> Any:
    def method(self: Array, other: object) -> Array:
        return self._combine(other, operation, swap)

    return method


class Array(Elementwise):
    """An array of expressions."""

    __array_ufunc__ = None
    __hash__ = object.__hash__

    def __init__(self, items: Any) -> None:
        self.items: NDArray[Any] = _objects(items)
        self.shape: tuple[int, ...] = self.items.shape

    def _rearrange(self, how: Callable[[NDArray[Any]], Any]) -> Any:
        """Apply a NumPy operation that only picks and moves elements."""
        picked = how(self.items)
        return Array(picked) if isinstance(picked, np.ndarray) else picked

    def _combine(self, other: object, operation: Operation, swap: bool = False) -> Array:
        others = _objects(other)
        try:
            left, right = np.broadcast_arrays(self.items, others)
        except ValueError:
            raise ModelError(f"arrays of shapes {self.shape} and {others.shape} do not match") from None
        if swap:
            left, right = right, left
        return Array(_packed(map(operation, left.flat, right.flat), left.shape))

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        for axis, index in enumerate(keys):
            if isinstance(index, Expression):
                options = [self[(*keys[:axis], i, *keys[axis + 1 :])] for i in range(self.shape[axis])]
                return Array(options)._reduce(0, lambda items, index=index: Element(items, index))
        return self._rearrange(lambda elements: elements[key])

    @property
    def flat(self) -> Any:
        return self if len(self.shape) == 1 else self._rearrange(np.ravel)

    @property
    def T(self) -> Any:
        return self._rearrange(np.transpose)

    def diagonal(self, k: int = 0) -> Any:
        return self._rearrange(lambda elements: elements.diagonal(k))

    def sum(self, axis: int | None = None) -> Any:
        return Sum(self) if axis is None else self._reduce(axis, Sum)

    def _reduce(self, axis: int, function: Callable[..., Expression]) -> Any:
        lines = np.moveaxis(self.items, axis, -1)
        results = _packed((function(lines[at]) for at in np.ndindex(lines.shape[:-1])), lines.shape[:-1])
        return Array(results) if results.ndim else results[()]

    def flat_values(self, assignment: Assignment) -> list[Any]:
        return [item.evaluate(assignment) for item in self.items.flat]

    def evaluate(self, assignment: Assignment) -> tuple[Any, ...]:
        return nest(self.flat_values(assignment), self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items) if len(self.shape) == 1 else (self[i] for i in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.items.copy()

    __add__, __radd__ = _elementwise(operator.add), _elementwise(operator.add, swap=True)
    __sub__, __rsub__ = _elementwise(operator.sub), _elementwise(operator.sub, swap=True)
    __mul__, __rmul__ = _elementwise(operator.mul), _elementwise(operator.mul, swap=True)
    __floordiv__, __rfloordiv__ = _elementwise(operator.floordiv), _elementwise(operator.floordiv, swap=True)
    __truediv__, __pow__ = _elementwise(operator.truediv), _elementwise(operator.pow)
    __mod__, __rmod__ = _elementwise(operator.mod), _elementwise(operator.mod, swap=True)
    __and__, __rand__ = _elementwise(operator.and_), _elementwise(operator.and_, swap=True)
    __or__, __ror__ = _elementwise(operator.or_), _elementwise(operator.or_, swap=True)
    __xor__, __rxor__ = _elementwise(operator.xor), _elementwise(operator.xor, swap=True)
    __eq__, __ne__ = _elementwise(operator.eq), _elementwise(operator.ne)
    __lt__, __le__ = _elementwise(operator.lt), _elementwise(operator.le)
    __gt__, __ge__ = _elementwise(operator.gt), _elementwise(operator.ge)
    __rtruediv__, __rpow__ = _elementwise(operator.truediv, swap=True), _elementwise(operator.pow, swap=True)
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _elementwise(operator.lshift)
    implies = _elementwise(Expression.implies)

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Array:
        return self

    def __abs__(self) -> Array:
        return Array(_packed(map(abs, self.items.flat), self.shape))

    def __invert__(self) -> Array:
        return Array(_packed(map(operator.invert, self.items.flat), self.shape))

    def __bool__(self) -> NoReturn:
        raise TypeError(NO_TRUTH_VALUE)

    def __index__(self) -> NoReturn:
        raise OperandError(f"{self!r:.60} is an array of terms, and has no value yet")

    def __setitem__(self, key: object, value: object) -> NoReturn:
        raise OperandError("an array of terms cannot be changed: to fix a value, write model.add(x[i] == value)")

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"an array of terms has no attribute {name!r}")

    def __repr__(self) -> str:
        return listing(self)


class Views(Array):
    """An array of terms `scale * x + offset` over one declaration's variables, with no object per term."""

    def __init__(self, declaration: Declaration, positions: Ints, scale: Any = 1, offset: Any = 0) -> None:
        self.declaration = declaration
        self.positions, self.scale, self.offset = np.broadcast_arrays(positions, scale, offset)
        self.shape = self.positions.shape

    @cached_property
    def items(self) -> NDArray[Any]:  # type: ignore[override]
        columns = (column.ravel().tolist() for column in (self.positions, self.scale, self.offset))
        return _packed(map(self._term, *columns), self.shape)

    def _term(self, position: int, scale: int, offset: int) -> Expression:
        variable = self.declaration.variable(position)
        term: Expression = variable if scale == 1 else scale * variable
        return term + offset if offset else term

    def _rearrange(self, how: Callable[[NDArray[Any]], Any]) -> Any:
        parts = how(self.positions), how(self.scale), how(self.offset)
        return Views(self.declaration, *parts) if np.ndim(parts[0]) else self._term(*map(int, parts))

    def _combine(self, other: object, operation: Operation, swap: bool = False) -> Array:
        numbers = _integers(other)
        if numbers is None or numbers.shape not in ((), self.shape):
            return super()._combine(other, operation, swap)
        domain = self.declaration.domain
        reach = _largest(self.scale) * max(-domain[0], domain[-1], 1) + _largest(self.offset)
        if operation is operator.mul and reach * _largest(numbers) < 2**62:
            return Views(self.declaration, self.positions, self.scale * numbers, self.offset * numbers)
        if operation in (operator.add, operator.sub) and reach + _largest(numbers) < 2**62:
            scale = -self.scale if swap and operation is operator.sub else self.scale
            offset = operation(numbers, self.offset) if swap else operation(self.offset, numbers)
            return Views(self.declaration, self.positions, scale, offset)
        return super()._combine(other, operation, swap)

    def flat_values(self, assignment: Assignment) -> list[Any]:
        domain = self.declaration.domain
        if not isinstance(assignment, Solution) or max(-domain[0], domain[-1]) > 2**62:
            return super().flat_values(assignment)
        values = np.array(assignment.part(self.declaration.name), dtype=np.int64)
        return (values[self.positions] * self.scale + self.offset).ravel().tolist()  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        name, size = self.declaration.name, self.declaration.size
        if self.positions.size == size > 0 and np.array_equal(self.positions.ravel(), np.arange(size)):
            offset, scale = self.offset.ravel(), int(self.scale.flat[0])
            first, slope = int(offset[0]), int(offset[1] - offset[0]) if size > 1 else 0
            if (self.scale == scale).all() and (np.diff(offset) == slope).all():
                name += "" if self.shape == self.declaration.shape else ".flat"
                if not slope:
                    return polynomial([(scale, name)], first)
                if len(self.shape) == 1:
                    return polynomial([(scale, f"{name}[i]"), (slope, "i")], first)
        return super().__repr__()


def _largest(numbers: Ints) -> int:
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))


def compact(terms: Iterable[Any]) -> Array:
    """The terms as a flat array: as `Views`, if each is `scale * x + offset` within one declaration."""
    if isinstance(terms, Views):
        return terms.flat  # type: ignore[no-any-return]
    items = as_expressions(terms, ordered=True)
    sums = [Sum([item]) for item in items]
    if all(len(term.operands) == 1 and isinstance(term.operands[0], Variable) for term in sums):
        variables: list[Any] = [term.operands[0] for term in sums]
        if len(declarations := {variable.declaration for variable in variables}) == 1:
            declaration = declarations.pop()
            plain = Views(declaration, np.array([x.index - declaration.start for x in variables]))
            return plain * [term.weights[0] for term in sums] + [term.constant for term in sums]  # type: ignore[no-any-return]
    return Array(_packed(items, (len(items),)))


def _integers(value: object) -> Ints | None:
    """The value as an int64 array, if it holds nothing but integers of that size."""
    if isinstance(value, range) and max(abs(value.start), abs(value.stop), abs(value.step)) < 2**52:
        return np.arange(value.start, value.stop, value.step, dtype=np.int64)
    if not isinstance(value, int | np.integer | np.ndarray | list | tuple):
        return None
    try:
        numbers = np.asarray(value)
    except ValueError:
        return None
    return numbers.astype(np.int64) if numbers.dtype.kind == "i" else None


def _packed(items: Iterable[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    return np.fromiter(items, dtype=object, count=int(np.prod(shape))).reshape(shape)


def _objects(value: Any) -> NDArray[Any]:
    """Anything nested, as a NumPy array of expressions."""
    if isinstance(value, Array):
        return value.items
    if isinstance(value, np.ndarray):
        return _packed(map(as_expression, value.flat), value.shape)
    if not is_container(value):
        return _packed([as_expression(value)], ())
    rows = [_objects(item) for item in items_of(value, ordered=True)]
    if len({row.shape for row in rows}) > 1:
        raise ModelError("the rows of an array must all have the same length")
    return np.stack(rows) if rows else _packed([], (0,))
