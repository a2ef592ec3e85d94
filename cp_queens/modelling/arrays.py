"""Arrays of expressions, indexed and combined element by element as in NumPy."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.containers import is_container, items_of, unpaired
from cp_queens.modelling.errors import ModelError, OperandError
from cp_queens.modelling.expressions import (
    AllOf,
    AnyOf,
    Assignment,
    Constraint,
    Elementwise,
    Expression,
    Sum,
    Variable,
    as_constraint,
    as_expression,
    as_expressions,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.notation import listing, polynomial
from cp_queens.modelling.series import is_frame, is_series, require_numbered
from cp_queens.modelling.solution import Solution, nest
from cp_queens.modelling.variables import Declaration

Ints = NDArray[np.int64]
Operation = Callable[[Any, Any], Any]


def _elementwise(operation: Operation, *, swap: bool = False) -> Any:
    def method(self: Array, other: object) -> Array:
        return self._combine(other, operation, swap)

    return method


def _reduction(function: Callable[..., Expression]) -> Any:
    def method(self: Array, axis: int | None = None, dtype: None = None, out: None = None) -> Any:
        """NumPy's function of the same name calls this, and passes None for the last two arguments."""
        return function(self) if axis is None else self._reduce(function, axis)

    return method


def _pairwise(function: Callable[..., Expression]) -> Callable[[Any, Any], Array]:
    return lambda a, b: Array(a)._combine(b, function)


_UFUNCS: dict[np.ufunc, Callable[..., Any]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.matmul: operator.matmul,
    np.floor_divide: operator.floordiv,
    np.remainder: operator.mod,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.square: lambda a: a * a,
    np.negative: operator.neg,
    np.absolute: abs,
    np.equal: operator.eq,
    np.less: operator.lt,
    np.greater: operator.gt,
    np.not_equal: operator.ne,
    np.less_equal: operator.le,
    np.greater_equal: operator.ge,
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.logical_and: operator.and_,
    np.logical_or: operator.or_,
    np.logical_xor: operator.xor,
    np.invert: operator.invert,
    np.logical_not: operator.invert,
    np.minimum: _pairwise(Min),
    np.maximum: _pairwise(Max),
}

_GIVING_TERMS = {np.stack, np.hstack, np.vstack, np.append, np.diff, np.roll, np.flip, np.tile}


def _chosen(condition: Any, a: Any, b: Any) -> Any:
    return Element([b, a], as_constraint(condition)) if isinstance(condition, Expression) else a if condition else b


class Array(Elementwise):
    """An array of expressions."""

    __hash__ = object.__hash__

    def __init__(self, items: Any) -> None:
        given = as_objects(items)
        terms = (item if isinstance(item, Expression) else as_expression(item) for item in given.flat)
        self.items: NDArray[Any] = _packed(terms, given.shape)
        self.shape: tuple[int, ...] = self.items.shape

    def _rearrange(self, how: Callable[[NDArray[Any]], Any]) -> Any:
        """Apply a NumPy operation that only picks and moves elements."""
        picked = how(self.items)
        return Array(picked) if isinstance(picked, np.ndarray) else picked

    def _combine(self, other: object, operation: Operation, swap: bool = False) -> Array:
        others = as_objects(other)
        try:
            left, right = np.broadcast_arrays(self.items, others)
        except ValueError:
            raise ModelError(f"arrays of shapes {self.shape} and {others.shape} do not match") from None
        if swap:
            left, right = right, left
        return Array(_packed(map(operation, left.flat, right.flat), left.shape))

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if not isinstance(key, int) and any(is_series(each) or is_frame(each) for each in keys):
            return self[_without_labels(keys)]
        for axis, index in enumerate(keys):
            if isinstance(index, Array) or (isinstance(index, list) and any(isinstance(i, Expression) for i in index)):
                return self._gathered(keys)
            if isinstance(index, Expression):
                options = [self[(*keys[:axis], i, *keys[axis + 1 :])] for i in range(self._length_at(keys, axis))]
                return Array(options)._reduce(lambda items, index=index: Element(items, index), 0)
        return self._rearrange(lambda elements: elements[key])

    def _length_at(self, keys: tuple[Any, ...], place: int) -> int:
        """The length of the axis that a key indexes. `None` takes no axis, and `...` takes all that are left."""
        if any(key is ... for key in keys[:place]):
            return self.shape[-sum(map(_axes_taken, keys[place:]))]
        return self.shape[sum(map(_axes_taken, keys[:place]))]

    def _gathered(self, keys: tuple[Any, ...]) -> Array:
        """`x[indices]` has `x[index]` for each index. Several arrays of indices go together, as in NumPy."""
        if not all(isinstance(key, Expression | Integral) or is_container(key) for key in keys):
            raise ModelError("an array of terms as an index does not go with a slice: index in two steps")
        columns = np.broadcast_arrays(*map(as_objects, keys))
        if any(column.size and all(isinstance(i, Constraint) for i in column.flat) for column in columns):
            raise ModelError(
                "constraints cannot be a mask, because they have no values yet. For x[x > 0].sum(), write "
                "(x * (x > 0)).sum(); to use them as the indices 0 and 1, write x[1 * b]"
            )
        picked = Array([self[at] for at in zip(*(column.flat for column in columns))])
        return picked.reshape(columns[0].shape + picked.shape[1:])  # type: ignore[no-any-return]

    # Moving the elements

    def reshape(self, *shape: Any, order: Any = "C") -> Any:
        return self._rearrange(lambda elements: elements.reshape(*shape, order=order))

    def flatten(self, order: Any = "C") -> Any:
        return self if len(self.shape) == 1 else self.reshape(-1, order=order)

    def transpose(self, *axes: Any) -> Any:
        return self._rearrange(lambda elements: elements.transpose(*axes))

    def diagonal(self, k: int = 0) -> Any:
        return self._rearrange(lambda elements: elements.diagonal(k))

    def tolist(self) -> Any:
        return self.items.tolist()

    ravel, flat, T = flatten, property(flatten), property(transpose)
    ndim, size = property(lambda self: len(self.shape)), property(lambda self: math.prod(self.shape))

    # Combining the elements

    sum, min, max, any, all = map(_reduction, (Sum, Min, Max, AnyOf, AllOf))

    def _reduce(self, function: Callable[..., Expression], axis: int) -> Any:
        lines = np.moveaxis(self.items, axis, -1)
        results = _packed((function(lines[at]) for at in np.ndindex(lines.shape[:-1])), lines.shape[:-1])
        return Array(results) if results.ndim else results[()]

    def __matmul__(self, other: object) -> Any:
        right = other if isinstance(other, Array) else Array(other)
        if not {self.ndim, right.ndim} <= {1, 2} or self.shape[-1] != right.shape[0]:
            raise ModelError(f"@ cannot multiply arrays of shapes {self.shape} and {right.shape}")
        return (self * right).sum(-1) if right.ndim == 1 else (self[..., None, :] * right.T).sum(-1)

    def __rmatmul__(self, other: object) -> Any:
        return Array(other) @ self

    dot = __matmul__

    def cumsum(self, axis: int | None = None, dtype: None = None, out: None = None) -> Array:
        return Array(np.cumsum(self.items, axis))

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        """NumPy calls this for its other functions. Most of them work on an array of objects, and give one."""
        _require_numbered_arguments([*arguments, *options.values()])
        if function is np.where and len(arguments) == 3:
            cases = np.broadcast_arrays(*map(as_objects, arguments))
            return Array(_packed(map(_chosen, *(each.flat for each in cases)), cases[0].shape))
        if function is np.dot and not options:
            return Array(arguments[0]) @ arguments[1]
        if function is np.concatenate:
            return Array(np.concatenate(list(map(as_objects, arguments[0])), *arguments[1:], **options))
        result = function._implementation(*arguments, **options)
        return Array(result) if function in _GIVING_TERMS and isinstance(result, np.ndarray) else result

    def isin(self, values: Iterable[Any]) -> Array:
        choices = unpaired(values, "x.isin")
        return Array(_packed((item.isin(choices) for item in self.items.flat), self.shape))

    def __array_ufunc__(self, function: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        """NumPy calls this for `np.abs(x)`, and for an operator with a NumPy array on its left."""
        if method != "__call__" or options or function not in _UFUNCS:
            raise OperandError(f"np.{function.__name__}{'' if method == '__call__' else f'.{method}'} takes no terms")
        return _UFUNCS[function](
            *(
                as_objects(np.asarray(each)).tolist() if isinstance(each, np.ndarray | np.generic) else each
                for each in operands
            )
        )

    def flat_values(self, assignment: Assignment) -> list[Any]:
        return [item.evaluate(assignment) for item in self.items.flat]

    def evaluate(self, assignment: Assignment) -> tuple[Any, ...]:
        return nest(self.flat_values(assignment), self.shape)

    def values_in(self, solution: Solution) -> tuple[Any, ...]:
        """The same, with labels for labelled terms."""
        return nest([solution[item] for item in self.items.flat], self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items) if len(self.shape) == 1 else (self[i] for i in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        caller = sys._getframe(1)
        if caller.f_code.co_name == "dot" and caller.f_globals["__name__"].startswith("pandas."):
            # For `weights @ x`, pandas does not leave the operator to us. It asks for this array, and drops its labels.
            _require_numbered_columns(caller.f_locals["self"])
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

    def numbers(self, assignment: Assignment) -> Ints | None:
        """The terms' values as one flat array, if the assignment is a whole solution and they fit."""
        declaration, domain = self.declaration, self.declaration.domain
        if not isinstance(assignment, Solution) or max(-domain[0], domain[-1]) > 2**62:
            return None
        values = np.fromiter(assignment.part(declaration.name), np.int64, declaration.size)
        shifted: Ints = values[self.positions] * self.scale + self.offset
        return shifted.ravel()

    def flat_values(self, assignment: Assignment) -> list[Any]:
        return super().flat_values(assignment) if (numbers := self.numbers(assignment)) is None else numbers.tolist()

    def values_in(self, solution: Solution) -> tuple[Any, ...]:
        return self.evaluate(solution)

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


def _without_labels(keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """A Series of indices names the positions itself. A mask, or one of several keys, is matched by position."""
    if len(keys) == 1 and is_series(keys[0]) and np.asarray(list(keys[0])).dtype != bool:
        return (list(keys[0]),)
    return tuple(list(items_of(key, numbered=True)) if is_series(key) or is_frame(key) else key for key in keys)


def _require_numbered_arguments(arguments: Iterable[Any]) -> None:
    for each in arguments:
        if isinstance(each, list | tuple):
            _require_numbered_arguments(each)
        elif is_series(each) or is_frame(each):
            items_of(each, numbered=True)


def _require_numbered_columns(table: Any) -> None:
    """The product of a data frame and an array keeps the labels of the rows, so only the columns are matched."""
    require_numbered(table.dtypes if is_frame(table) else table)


def _axes_taken(key: Any) -> int:
    is_mask = isinstance(key, np.ndarray) and key.dtype == bool
    return int(key.ndim if is_mask else key is not None)


def _largest(numbers: Ints) -> int:
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))


def compact(terms: Iterable[Any]) -> Array:
    """The terms as a flat array: as `Views`, if each is `scale * x + offset` within one declaration."""
    if isinstance(terms, Views):
        return terms.flat  # type: ignore[no-any-return]
    items = as_expressions(terms, numbered=True)
    sums = [Sum([item]) for item in items]
    if all(len(term.operands) == 1 and isinstance(term.operands[0], Variable) for term in sums):
        variables: list[Any] = [term.operands[0] for term in sums]
        if len(declarations := {variable.declaration for variable in variables}) == 1 and not variables[0].labels:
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
    return np.fromiter(items, dtype=object, count=math.prod(shape)).reshape(shape)


def as_objects(value: Any) -> NDArray[Any]:
    """Anything nested, as a NumPy array of objects."""
    if isinstance(value, Array):
        return value.items
    if isinstance(value, np.ndarray):
        return _packed(value.flat, value.shape) if value.dtype == bool else value.astype(object)
    if not is_container(value):
        return _packed([value], ())
    items = list(items_of(value, numbered=True))
    if all(isinstance(item, int | Expression) for item in items):
        return _packed(items, (len(items),))
    rows = list(map(as_objects, items))
    if len({row.shape for row in rows}) > 1:
        raise ModelError("the rows of an array must all have the same length")
    return np.stack(rows)
