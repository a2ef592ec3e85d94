"""Arrays of expressions, indexed and combined element by element as in NumPy."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from numbers import Integral
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Generic, Literal, Never, NoReturn, Protocol, Self, cast, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray
from typing_extensions import TypeVar

from cp_queens.modelling.alignment import arranged, axes_among, broadcast, named_axes, require_one_order
from cp_queens.modelling.axes import Axis, listed
from cp_queens.modelling.containers import is_container, items_of, unpaired
from cp_queens.modelling.errors import ModelError, OperandError
from cp_queens.modelling.expressions import (
    AllOf,
    AnyOf,
    Assignment,
    Constraint,
    Expression,
    Sum,
    Term,
    Terms,
    Variable,
    as_constraint,
    as_expression,
    as_expressions,
    labels_in,
)
from cp_queens.modelling.functions import Element, Max, Min, options_for
from cp_queens.modelling.labels import Label
from cp_queens.modelling.named_axes import Dims, NamedAxes, distinct
from cp_queens.modelling.notation import listing, polynomial
from cp_queens.modelling.series import is_data_array, is_frame, is_series, require_numbered, table_name
from cp_queens.modelling.solution import Solution, nest
from cp_queens.modelling.variables import Declaration

Ints = NDArray[np.int64]
Operation = Callable[[Any, Any], Any]
"""An operator, which works on terms, on arrays and on NumPy's numbers."""

Order = Literal["C", "F"]
"""Whether to read the elements row by row, or column by column."""
Integer = int | np.integer
Index = Integer | Expression
Key = Index | slice | EllipsisType | None | Iterable["Key"]
_KeepingAxes = slice | range | list[int] | tuple[slice, ...]
_OneOfThreeAxes = (
    Integer
    | tuple[Integer, slice]
    | tuple[slice, Integer]
    | tuple[Integer, slice, slice]
    | tuple[slice, Integer, slice]
    | tuple[slice, slice, Integer]
)
_TwoOfThreeAxes = (
    tuple[Integer, Integer]
    | tuple[slice, Integer, Integer]
    | tuple[Integer, slice, Integer]
    | tuple[Integer, Integer, slice]
)

One = Literal[1]
Two = Literal[2]
Three = Literal[3]
Item = TypeVar("Item", bound=Expression, covariant=True, default=Expression)
Axes = TypeVar("Axes", bound=int, covariant=True, default=Any)
"""How many axes an array has: `One`, `Two`, `Three`, or `Any` if that is not known before the program runs.

Only `Any` matches `Never`. So an overload for `Never` comes first, and takes the arrays whose axes are not known.
"""
OtherAxes = TypeVar("OtherAxes", bound=int)


class _BoundOperator(Protocol[Item, Axes]):  # type: ignore[misc]
    """The type of `x.__add__`, for example. As in NumPy, the result has the axes of the side that has more."""

    @overload
    def __call__(self, other: Array[Expression, Never], /) -> Array[Item]: ...
    @overload
    def __call__(self, other: Term | Label | Array[Expression, One] | Sequence[Term], /) -> Array[Item, Axes]: ...
    @overload
    def __call__(self: _BoundOperator[Item, One], other: Array[Expression, OtherAxes], /) -> Array[Item, OtherAxes]: ...
    @overload
    def __call__(self: _BoundOperator[Item, Two | Three], other: Array[Expression, Two], /) -> Array[Item, Axes]: ...
    @overload
    def __call__(self: _BoundOperator[Item, Three], other: Array[Expression, Three], /) -> Array[Item, Three]: ...
    @overload
    def __call__(self, other: Terms, /) -> Array[Item]: ...


class _Operator(Protocol[Item]):
    """The type of `Array.__add__`, for example. `Item` is the type of each element of the result."""

    def __get__(self, array: Array[Expression, OtherAxes], owner: type, /) -> _BoundOperator[Item, OtherAxes]: ...


class _BoundReduction(Protocol[Item, Axes]):  # type: ignore[misc]
    """The type of `x.sum`, for example. The result has one axis less, or none if no axis is given."""

    @overload
    def __call__(self, axis: None = None) -> Item: ...
    @overload
    def __call__(self: _BoundReduction[Item, Never], axis: int) -> Any: ...
    @overload
    def __call__(self: _BoundReduction[Item, One], axis: int) -> Item: ...
    @overload
    def __call__(self: _BoundReduction[Item, Two], axis: int) -> Array[Item, One]: ...
    @overload
    def __call__(self: _BoundReduction[Item, Three], axis: int) -> Array[Item, Two]: ...
    @overload
    def __call__(self, axis: str | Sequence[int | str]) -> Any: ...
    @overload
    def __call__(self, *, dim: Dims) -> Any: ...


class _Reduction(Protocol[Item]):
    """The type of `Array.sum`, for example."""

    def __get__(self, array: Array[Expression, OtherAxes], owner: type, /) -> _BoundReduction[Item, OtherAxes]: ...


def _elementwise(operation: Operation, swap: bool) -> Callable[[Array, object], Array]:
    def method(self: Array, other: object) -> Array:
        return self._matched(other, operation, swap)

    return method


def _arithmetic(operation: Operation, *, swap: bool = False) -> _Operator[Expression]:
    return cast("_Operator[Expression]", _elementwise(operation, swap))


def _logical(operation: Operation, *, swap: bool = False) -> _Operator[Constraint]:
    """A comparison or a connective."""
    return cast("_Operator[Constraint]", _elementwise(operation, swap))


def _reduction(function: Callable[[Terms], Item]) -> _Reduction[Item]:
    # NumPy's function of the same name calls this, and passes None for `dtype` and `out`.
    def method(
        self: Array, axis: Dims | None = None, dtype: None = None, out: None = None, *, dim: Dims | None = None
    ) -> Any:
        if dtype is not None or (axis is not None and dim is not None):
            raise OperandError('give several axes as one list, as in x.sum(["day", "shift"])')
        return self.reduce(function, axis if dim is None else dim)

    method.__doc__ = f"`{function.__name__}` of all the terms, or along one axis or a list of axes."
    return cast("_Reduction[Item]", method)


def _pairwise(function: Callable[..., Expression]) -> Callable[[Any, Any], Array]:
    return lambda a, b: a._matched(b, function) if isinstance(a, Array) else b._matched(a, function, swap=True)


_UFUNCS: dict[np.ufunc, Callable[..., object]] = {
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


def _chosen(condition: Term, a: Term, b: Term) -> Term:
    return Element([b, a], as_constraint(condition)) if isinstance(condition, Expression) else a if condition else b


class Array(NamedAxes, Generic[Item, Axes]):
    """An array of expressions.

    Its type says what the elements are, and how many axes it has. `Array[Variable, Literal[2]]` is a matrix of
    variables, so a type checker knows that `x[i]` is a row and `x[i, j]` is a variable.
    """

    __hash__ = object.__hash__

    def __init__(self, items: Term | Terms) -> None:
        given = as_objects(items)
        terms = (item if isinstance(item, Expression) else as_expression(item) for item in given.flat)
        self.items: NDArray[Any] = _packed(terms, given.shape)
        self.shape: tuple[int, ...] = self.items.shape

    def _rearrange(self, how: Callable[[NDArray[Any]], Any]) -> Any:
        """Apply a NumPy operation that only picks and moves elements."""
        picked = how(self.items)
        return Array(picked) if isinstance(picked, np.ndarray) else picked

    def _stacked(self, parts: Sequence[object], axis: Axis) -> Array:
        inner = next(filter(None, map(named_axes, parts)), ())
        return Array([arranged(part, inner) for part in parts])._named(distinct([axis, *inner]))

    def _named(self, axes: tuple[Axis, ...]) -> Self:
        """Give a new array these axes, unless an operand without labels has changed its shape."""
        if self.shape == tuple(map(len, axes)):
            self.named_axes = axes
        return self

    def _matched(self, other: object, operation: Operation, swap: bool = False) -> Array:
        """Combine element by element. Labels are matched first, if there are any."""
        if not self.named_axes and not named_axes(other):
            return self._combine(other, operation, swap)
        (mine, theirs), axes = broadcast(self, other)
        combined: Array = mine._combine(theirs, operation, swap)
        return combined._named(axes)

    def _combine(self, other: object, operation: Operation, swap: bool = False) -> Array:
        others = as_objects(other)
        try:
            left, right = np.broadcast_arrays(self.items, others)
        except ValueError:
            raise ModelError(f"arrays of shapes {self.shape} and {others.shape} do not match") from None
        if swap:
            left, right = right, left
        return Array(_packed(map(operation, left.flat, right.flat), left.shape))

    @overload
    def __getitem__(self: Array[Item, Never], key: Key) -> Any: ...
    @overload
    def __getitem__(self: Array[Item, One], key: Integer) -> Item: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self: Array[Item, Two], key: tuple[Integer, Integer]) -> Item: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self: Array[Item, Three], key: tuple[Integer, Integer, Integer]) -> Item: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self: Array[Item, One], key: Index) -> Element: ...
    @overload
    def __getitem__(self: Array[Item, Two], key: tuple[Index, Index]) -> Element: ...
    @overload
    def __getitem__(self: Array[Item, Three], key: tuple[Index, Index, Index]) -> Element: ...
    @overload
    def __getitem__(  # type: ignore[overload-overlap]
        self: Array[Item, Two], key: Integer | tuple[Integer, slice] | tuple[slice, Integer]
    ) -> Array[Item, One]: ...
    @overload
    def __getitem__(
        self: Array[Item, Two], key: Index | tuple[Index, slice] | tuple[slice, Index]
    ) -> Array[Element, One]: ...
    @overload
    def __getitem__(self: Array[Item, Three], key: _TwoOfThreeAxes) -> Array[Item, One]: ...
    @overload
    def __getitem__(self: Array[Item, Three], key: _OneOfThreeAxes) -> Array[Item, Two]: ...
    @overload
    def __getitem__(self, key: _KeepingAxes) -> Array[Item, Axes]: ...
    @overload
    def __getitem__(self, key: NDArray[np.integer | np.bool_]) -> Array[Item]: ...
    @overload
    def __getitem__(self: Array[Item, One], key: Array[Expression, OtherAxes]) -> Array[Element, OtherAxes]: ...
    @overload
    def __getitem__(self, key: Key) -> Any: ...
    def __getitem__(self, key: Any) -> Any:
        if self.named_axes:
            return self._with_labels_kept(key if isinstance(key, tuple) else (key,))
        return self._by_position(key)

    def _by_position(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if not isinstance(key, int) and any(is_series(each) or is_frame(each) for each in keys):
            return self._by_position(_without_labels(keys))
        for axis, index in enumerate(keys):
            if isinstance(index, Array) or (isinstance(index, list) and any(isinstance(i, Expression) for i in index)):
                return self._gathered(keys)
            if isinstance(index, Expression):
                places = range(self._length_at(keys, axis))
                options = [self._by_position((*keys[:axis], i, *keys[axis + 1 :])) for i in places]
                return Array(options).reduce(partial(Element, index=index), 0)
        return self._rearrange(lambda elements: elements[key])

    def _length_at(self, keys: tuple[Key, ...], place: int) -> int:
        """The length of the axis that a key indexes. `None` takes no axis, and `...` takes all that are left."""
        if any(key is ... for key in keys[:place]):
            return self.shape[-sum(map(_axes_taken, keys[place:]))]
        return self.shape[sum(map(_axes_taken, keys[:place]))]

    def _gathered(self, keys: tuple[Key, ...]) -> Array:
        """`x[indices]` has `x[index]` for each index. Several arrays of indices go together, as in NumPy."""
        if not all(isinstance(key, Expression | Integral) or is_container(key) for key in keys):
            raise ModelError("an array of terms as an index does not go with a slice: index in two steps")
        matched, axes = broadcast(*keys)
        columns = np.broadcast_arrays(*map(as_objects, matched))
        if any(column.size and all(isinstance(i, Constraint) for i in column.flat) for column in columns):
            raise ModelError(
                "constraints cannot be a mask, because they have no values yet. For x[x > 0].sum(), write "
                "(x * (x > 0)).sum(); to use them as the indices 0 and 1, write x[1 * b]"
            )
        picked = Array([self[at] for at in zip(*(column.flat for column in columns))])
        rest = self.named_axes[len(keys) :] if axes else ()
        return picked.reshape(columns[0].shape + picked.shape[1:])._named(distinct([*axes, *rest]))

    # Moving the elements

    @overload
    def reshape(self, shape: int | tuple[int], /, *, order: Order = "C") -> Array[Item, One]: ...
    @overload
    def reshape(self, shape: tuple[int, int], /, *, order: Order = "C") -> Array[Item, Two]: ...
    @overload
    def reshape(self, rows: int, columns: int, /, *, order: Order = "C") -> Array[Item, Two]: ...
    @overload
    def reshape(self, *shape: Integer | Sequence[Integer], order: Order = "C") -> Array[Item]: ...
    def reshape(self, *shape: Any, order: Order = "C") -> object:
        """The same terms in another shape, as in NumPy."""
        return self._rearrange(lambda elements: elements.reshape(*shape, order=order))

    def flatten(self, order: Order = "C") -> Array[Item, One]:
        """The terms as an array with one axis: row by row, or with `order="F"` column by column."""
        return cast("Array[Item, One]", self) if len(self.shape) == 1 else self.reshape(-1, order=order)

    def transpose(self, *axes: Dims | None) -> Array[Item, Axes]:
        """The axes in this order, by their names or numbers; or else in reverse."""
        order = [number for each in axes if each is not None for number in self._numbers(each)]
        order = order or list(range(self.ndim))[::-1]
        if len(order) != self.ndim:
            raise ModelError(f"transpose needs all {self.ndim} axes of the array, but got {len(order)}")
        transposed: Array[Item, Axes] = self._rearrange(lambda elements: elements.transpose(order))
        return transposed._named(tuple(self.named_axes[number] for number in order)) if self.named_axes else transposed

    @overload
    def diagonal(self: Array[Item, Never], k: int = 0) -> Array[Item]: ...
    @overload
    def diagonal(self: Array[Item, Two], k: int = 0) -> Array[Item, One]: ...
    @overload
    def diagonal(self: Array[Item, Three], k: int = 0) -> Array[Item, Two]: ...
    def diagonal(self, k: int = 0) -> object:
        """The terms `x[i, i + k]` of a matrix."""
        return self._rearrange(lambda elements: elements.diagonal(k))

    @overload
    def tolist(self: Array[Item, Never]) -> list[Any]: ...
    @overload
    def tolist(self: Array[Item, One]) -> list[Item]: ...
    @overload
    def tolist(self: Array[Item, Two]) -> list[list[Item]]: ...
    @overload
    def tolist(self: Array[Item, Three]) -> list[list[list[Item]]]: ...
    def tolist(self) -> object:
        """The terms as nested lists."""
        return self.items.tolist()

    ravel = flatten

    @property
    def flat(self) -> Array[Item, One]:
        """The terms as an array with one axis, row by row."""
        return self.flatten()

    @property
    def T(self) -> Array[Item, Axes]:
        """The array with its axes in reverse order."""
        return self.transpose()

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of terms."""
        return math.prod(self.shape)

    # Combining the elements

    sum: _Reduction[Expression] = _reduction(Sum)
    min: _Reduction[Expression] = _reduction(Min)
    max: _Reduction[Expression] = _reduction(Max)
    any: _Reduction[Constraint] = _reduction(AnyOf)
    all: _Reduction[Constraint] = _reduction(AllOf)

    def reduce(self, function: Callable[[Any], Expression], dim: Dims | None = None) -> Any:
        """Apply a function of a list of terms along one axis or several, as in `grid.reduce(AllDifferent, "row")`."""
        if dim is None:
            return function(self)
        along = normalize_axis_tuple(self._numbers(dim), self.ndim)
        kept = [number for number in range(self.ndim) if number not in along]
        shape, length = tuple(self.shape[i] for i in kept), math.prod(self.shape[i] for i in along)
        lines = self.items.transpose(*kept, *along).reshape(math.prod(shape), length)
        results = _packed((function(line.tolist()) for line in lines), shape)
        if not shape:
            return results.item()
        return Array(results)._named(tuple(axis for number, axis in enumerate(self.named_axes) if number in kept))

    def map(self, table: Terms | Mapping[Any, Term | Label] | Callable[[Any], Term]) -> Array[Any, Axes]:
        """Look each term up in a Series, a dict or a list, as `Element` does. A function is called with each term."""
        if callable(table):
            return self._each(table)
        options = options_for(labels_in(self.items.flat[:1]), table)
        return self._each(partial(Element, options))

    def _each(self, function: Callable[[Any], object]) -> Array[Any, Axes]:
        return Array(_packed(map(function, self.items.flat), self.shape))._named(self.named_axes)

    @overload
    def __matmul__(self: Array[Item, Never], other: Terms) -> Any: ...
    @overload
    def __matmul__(self: Array[Item, One], other: Array[Expression, One] | Sequence[Term]) -> Expression: ...
    @overload
    def __matmul__(
        self: Array[Item, One], other: Array[Expression, Two] | Sequence[Sequence[Term]]
    ) -> Array[Expression, One]: ...
    @overload
    def __matmul__(
        self: Array[Item, Two], other: Array[Expression, One] | Sequence[Term]
    ) -> Array[Expression, One]: ...
    @overload
    def __matmul__(
        self: Array[Item, Two], other: Array[Expression, Two] | Sequence[Sequence[Term]]
    ) -> Array[Expression, Two]: ...
    @overload
    def __matmul__(self, other: Terms) -> Any: ...
    def __matmul__(self, other: Terms) -> object:
        if self.named_axes and (named_axes(other) or is_series(other) or is_frame(other) or is_data_array(other)):
            return self._dot_by_name(other)
        right = other if isinstance(other, Array) else Array(other)
        if not {self.ndim, right.ndim} <= {1, 2} or self.shape[-1] != right.shape[0]:
            raise ModelError(f"@ cannot multiply arrays of shapes {self.shape} and {right.shape}")
        return (self * right).sum(-1) if right.ndim == 1 else (self[..., None, :] * right.T).sum(-1)

    def _dot_by_name(self, other: Any) -> object:
        """As in xarray, the sum goes along the axes that both sides have."""
        theirs = {axis.name for axis in axes_among(other, broadcast(self, other)[1])}
        if not (shared := [name for name in self.dims if name in theirs]):
            raise ModelError(f"@ sums along the axes that both sides have, and only one has {listed(self.dims)}")
        return (self * other).sum(shared)

    @overload
    def __rmatmul__(self: Array[Item, Never], other: Terms) -> Any: ...
    @overload
    def __rmatmul__(self: Array[Item, One], other: Sequence[Term]) -> Expression: ...
    @overload
    def __rmatmul__(self: Array[Item, One], other: Sequence[Sequence[Term]]) -> Array[Expression, One]: ...
    @overload
    def __rmatmul__(self: Array[Item, Two], other: Sequence[Term]) -> Array[Expression, One]: ...
    @overload
    def __rmatmul__(self, other: Terms) -> Any: ...
    def __rmatmul__(self, other: Terms) -> object:
        if self.named_axes and (is_series(other) or is_frame(other) or is_data_array(other)):
            return self._dot_by_name(other)
        return Array(other) @ self

    dot = __matmul__
    """The same as `x @ other`: the sum of the products, as in NumPy."""

    @overload
    def cumsum(self, axis: None = None) -> Array[Expression, One]: ...
    @overload
    def cumsum(self, axis: int | str) -> Array[Expression, Axes]: ...
    def cumsum(self, axis: int | str | None = None, dtype: None = None, out: None = None) -> Array:
        """The running totals along an axis, or through all the terms."""
        return Array(np.cumsum(self.items, None if axis is None else self._numbers(axis)[0]))._named(self.named_axes)

    def __array_function__(
        self, function: Any, types: object, arguments: Sequence[Any], options: dict[str, Any]
    ) -> object:
        """NumPy calls this for its other functions. Most of them work on an array of objects, and give one."""
        if function is np.where and len(arguments) == 3:
            matched, axes = broadcast(*arguments)
            cases = np.broadcast_arrays(*map(as_objects, matched))
            return Array(_packed(map(_chosen, *(each.flat for each in cases)), cases[0].shape))._named(axes)
        if function is np.dot and not options:
            left, right = arguments
            return left @ right if isinstance(left, Array) else right.__rmatmul__(left)
        _require_matched_by_position([*arguments, *options.values()])
        if function is np.concatenate:
            return Array(np.concatenate(list(map(as_objects, arguments[0])), *arguments[1:], **options))
        result = function._implementation(*arguments, **options)
        return Array(result) if function in _GIVING_TERMS and isinstance(result, np.ndarray) else result

    def isin(self, values: Terms) -> Array[Constraint, Axes]:
        """For each term, the constraint that it takes one of these values."""
        choices = unpaired(values, "x.isin")
        return self._each(lambda item: item.isin(choices))

    def __array_ufunc__(self, function: np.ufunc, method: str, *operands: object, **options: object) -> object:
        """NumPy calls this for `np.abs(x)`, and for an operator with a NumPy array on its left."""
        if method != "__call__" or options or function not in _UFUNCS:
            raise OperandError(f"np.{function.__name__}{'' if method == '__call__' else f'.{method}'} takes no terms")
        return _UFUNCS[function](
            *(
                as_objects(np.asarray(each)).tolist() if isinstance(each, np.ndarray | np.generic) else each
                for each in operands
            )
        )

    def flat_values(self, assignment: Assignment) -> Sequence[int | None]:
        """The values of the terms under an assignment, row by row."""
        return [item.evaluate(assignment) for item in self.items.flat]

    def evaluate(self, assignment: Assignment) -> tuple[object, ...]:
        """The values of the terms under an assignment, as nested tuples."""
        return nest(self.flat_values(assignment), self.shape)

    def values_in(self, solution: Solution) -> tuple[object, ...]:
        """The values as nested tuples, with labels for labelled terms."""
        return nest([solution[item] for item in self.items.flat], self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    @overload
    def __iter__(self: Array[Item, Never]) -> Iterator[Any]: ...
    @overload
    def __iter__(self: Array[Item, One]) -> Iterator[Item]: ...
    @overload
    def __iter__(self: Array[Item, Two]) -> Iterator[Array[Item, One]]: ...
    @overload
    def __iter__(self: Array[Item, Three]) -> Iterator[Array[Item, Two]]: ...
    def __iter__(self) -> Iterator[Expression | Array]:
        return iter(self.items) if len(self.shape) == 1 else (self[i] for i in range(len(self)))

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NDArray[Any]:
        caller = sys._getframe(1)
        if caller.f_code.co_name == "dot" and caller.f_globals["__name__"].startswith("pandas."):
            # For `weights @ x`, pandas does not leave the operator to us. It asks for this array, and drops its labels.
            table = caller.f_locals["self"]
            columns = table.dtypes if is_frame(table) else table  # a data frame keeps the labels of its rows
            if self.named_axes:
                return np.take(self.items, _order_for(columns, self.named_axes[0]), axis=0)
            require_numbered(columns)
        return self.items.copy()

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, swap=True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, swap=True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, swap=True)
    __floordiv__, __rfloordiv__ = _arithmetic(operator.floordiv), _arithmetic(operator.floordiv, swap=True)
    __pow__ = _arithmetic(operator.pow)
    __mod__, __rmod__ = _arithmetic(operator.mod), _arithmetic(operator.mod, swap=True)
    __and__, __rand__ = _logical(operator.and_), _logical(operator.and_, swap=True)
    __or__, __ror__ = _logical(operator.or_), _logical(operator.or_, swap=True)
    __xor__, __rxor__ = _logical(operator.xor), _logical(operator.xor, swap=True)
    __eq__, __ne__ = _logical(operator.eq), _logical(operator.ne)  # type: ignore[assignment]
    __lt__, __le__ = _logical(operator.lt), _logical(operator.le)
    __gt__, __ge__ = _logical(operator.gt), _logical(operator.ge)
    implies = _logical(Expression.implies)
    """For each term, the constraint that it implies its partner in the other operand."""

    def __neg__(self) -> Array[Expression, Axes]:
        return self * -1

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> Array[Expression, Axes]:
        return self._each(abs)

    def __invert__(self) -> Array[Constraint, Axes]:
        return self._each(operator.invert)

    if not TYPE_CHECKING:  # these only raise errors, and a type checker reports what a class lacks
        __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, swap=True)
        __rpow__ = _arithmetic(operator.pow, swap=True)
        __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _arithmetic(operator.lshift)

        def __setitem__(self, key: object, value: object) -> NoReturn:
            raise OperandError("an array of terms cannot be changed: to fix a value, write model.add(x[i] == value)")

        def __getattr__(self, name: str) -> NoReturn:
            raise AttributeError(f"an array of terms has no attribute {name!r}")

    def __repr__(self: Array) -> str:
        return listing(self)


class Views(Array):
    """An array of terms `scale * x + offset` over one declaration's variables, with no object per term."""

    def __init__(
        self, declaration: Declaration, positions: Ints, scale: Ints | int = 1, offset: Ints | int = 0
    ) -> None:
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
        if assignment.is_of_other(declaration):
            return None
        values = np.fromiter(assignment.part(declaration.name), np.int64, declaration.size)
        shifted: Ints = values[self.positions] * self.scale + self.offset
        return shifted.ravel()

    def flat_values(self, assignment: Assignment) -> Sequence[int | None]:
        return super().flat_values(assignment) if (numbers := self.numbers(assignment)) is None else numbers.tolist()

    def values_in(self, solution: Solution) -> tuple[object, ...]:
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


def _without_labels(keys: tuple[Any, ...]) -> tuple[Key, ...]:
    """A Series of indices names the positions itself. A mask, or one of several keys, is matched by position."""
    if len(keys) == 1 and is_series(keys[0]) and np.asarray(list(keys[0])).dtype != bool:
        return (list(keys[0]),)
    return tuple(list(items_of(key, numbered=True)) if is_series(key) or is_frame(key) else key for key in keys)


def _require_matched_by_position(arguments: Sequence[object]) -> None:
    require_one_order(arguments)
    for each in arguments:
        if isinstance(each, list | tuple):
            _require_matched_by_position(each)
        elif is_series(each) or is_frame(each):
            items_of(each, numbered=True)


def _order_for(series: Any, axis: Axis) -> NDArray[np.intp]:
    """For each label of the Series, its position on the axis."""
    return np.argsort(axis.order_in(Axis(axis.name, series.index.tolist()), table_name(series)))


def _axes_taken(key: Key) -> int:
    if isinstance(key, np.ndarray) and key.dtype == bool:  # a mask
        return key.ndim
    return 0 if key is None else 1


def _largest(numbers: Ints) -> int:
    return max(int(numbers.max(initial=0)), -int(numbers.min(initial=0)))


def compact(terms: Terms) -> Array[Expression, One]:
    """The terms as a flat array: as `Views`, if each is `scale * x + offset` within one declaration."""
    if isinstance(terms, Views):
        return terms.flat._with_axes(()) if terms.named_axes else terms.flat
    items = as_expressions(terms, numbered=True)
    sums = [Sum([item]) for item in items]
    variables = [
        term.operands[0] for term in sums if len(term.operands) == 1 and isinstance(term.operands[0], Variable)
    ]
    declarations = {variable.declaration for variable in variables}
    if len(variables) == len(sums) and len(declarations) == 1 and not variables[0].labels:
        declaration = declarations.pop()
        plain = Views(declaration, np.array([x.index - declaration.start for x in variables]))
        return plain.flat * [term.weights[0] for term in sums] + [term.constant for term in sums]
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


def _packed(items: Iterable[object], shape: tuple[int, ...]) -> NDArray[Any]:
    return np.fromiter(items, dtype=object, count=math.prod(shape)).reshape(shape)


def as_objects(value: object) -> NDArray[Any]:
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
    require_one_order(items)
    rows = list(map(as_objects, items))
    if len({row.shape for row in rows}) > 1:
        raise ModelError("the rows of an array must all have the same length")
    return np.stack(rows)
