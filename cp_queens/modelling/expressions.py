"""Expressions and constraints, with the nodes that Python's operators build.

Each node states its plain meaning in `apply` or `holds`. That meaning is the oracle: solvers are judged
against it, and it uses nothing from any of them.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar, NoReturn, Protocol

import numpy as np

from cp_queens.modelling.errors import OperandError
from cp_queens.modelling.notation import NO_TRUTH_VALUE, Binding, call, polynomial


class Assignment(Protocol):
    """Gives a value to each variable: a `Solution`, or a plain dict."""

    def __getitem__(self, variable: Variable, /) -> int: ...


class Elementwise:
    """Marks arrays, which take over an operator even when they stand on its right."""


def _binary(build: Callable[[Expression, Expression], Expression], *, swap: bool = False) -> Any:
    """Make an operator method that accepts an int on the other side."""

    def method(self: Expression, other: object) -> Any:
        if isinstance(other, Elementwise):
            return NotImplemented
        term = as_expression(other)
        return build(term, self) if swap else build(self, term)

    return method


class Expression:
    """An integer that depends on variables."""

    terms: Iterable[Any]
    binding: ClassVar[Binding] = Binding.ATOM
    __array_ufunc__ = None  # so that a NumPy integer on the left leaves the operator to us
    __hash__ = object.__hash__

    def __init__(self, terms: Iterable[Any] = ()) -> None:
        self.terms = self.operands = as_expressions(terms)

    def __init_subclass__(cls) -> None:
        # @dataclass keeps methods that the class itself defines, so `==` still builds a constraint there.
        cls.__eq__, cls.__hash__ = Expression.__eq__, object.__hash__  # type: ignore[method-assign, assignment]

    @cached_property
    def operands(self) -> tuple[Expression, ...]:
        """The terms as a flat tuple of expressions, however a subclass chose to hold them."""
        return as_expressions(self.terms)

    @cached_property
    def scope(self) -> Scope:
        """The variables that this depends on, each once, in order of appearance."""
        return Scope(node for node in self.nodes() if isinstance(node, Variable))

    def nodes(self) -> Iterator[Expression]:
        """This node and all below it, each once."""
        seen, stack = set[Expression](), [self]
        while stack:
            if (node := stack.pop()) not in seen:
                seen.add(node)
                yield node
                stack.extend(reversed(node.operands))

    def evaluate(self, assignment: Assignment) -> int | None:
        """The value under an assignment, or None where it is undefined."""
        values: list[Any] = [term.evaluate(assignment) for term in self.operands]
        return None if None in values else self.apply(values)

    def apply(self, values: Sequence[int]) -> int | None:
        """The plain meaning: the value, given the values of the terms."""
        raise NotImplementedError

    __add__ = _binary(lambda a, b: Sum([a, b]))
    __radd__ = _binary(lambda a, b: Sum([a, b]), swap=True)
    __sub__ = _binary(lambda a, b: Sum([a, -b]))
    __rsub__ = _binary(lambda a, b: Sum([a, -b]), swap=True)
    __mul__ = _binary(lambda a, b: _multiply(a, b))
    __rmul__ = _binary(lambda a, b: _multiply(a, b), swap=True)
    __floordiv__ = _binary(lambda a, b: Quotient([a, b]))
    __rfloordiv__ = _binary(lambda a, b: Quotient([a, b]), swap=True)
    __mod__ = _binary(lambda a, b: Remainder([a, b]))
    __rmod__ = _binary(lambda a, b: Remainder([a, b]), swap=True)
    __eq__ = _binary(lambda a, b: Comparison(a, "==", b))
    __ne__ = _binary(lambda a, b: Comparison(a, "!=", b))
    __lt__ = _binary(lambda a, b: Comparison(a, "<", b))
    __le__ = _binary(lambda a, b: Comparison(a, "<=", b))
    __gt__ = _binary(lambda a, b: Comparison(a, ">", b))
    __ge__ = _binary(lambda a, b: Comparison(a, ">=", b))
    __and__ = _binary(lambda a, b: AllOf.joining(a, b))
    __rand__ = _binary(lambda a, b: AllOf.joining(a, b), swap=True)
    __or__ = _binary(lambda a, b: AnyOf.joining(a, b))
    __ror__ = _binary(lambda a, b: AnyOf.joining(a, b), swap=True)
    __xor__ = _binary(lambda a, b: Xor.joining(a, b))
    __rxor__ = _binary(lambda a, b: Xor.joining(a, b), swap=True)

    def __neg__(self) -> Expression:
        return _multiply(self, Constant(-1))

    def __pos__(self) -> Expression:
        return self

    def __abs__(self) -> Expression:
        return Abs([self])

    def __invert__(self) -> Constraint:
        return Not([self])

    def implies(self, other: object) -> Constraint:
        """The constraint that `other` holds whenever this does."""
        return Implication([Not([self]), other])

    def __truediv__(self, other: object) -> NoReturn:
        raise OperandError("models hold whole numbers only: write // instead of /")

    __rtruediv__ = __truediv__

    def __pow__(self, other: object) -> NoReturn:
        raise OperandError("** is not part of the language: write x * x")

    def __bool__(self) -> NoReturn:
        raise TypeError(NO_TRUTH_VALUE)

    def __index__(self) -> NoReturn:
        raise OperandError(f"{self} has no value yet; to index a list with it, write Element(items, {self})")

    def __repr__(self) -> str:
        return call(type(self).__name__, self.operands)

    def within(self, binding: int) -> str:
        """The text of this, in brackets unless it binds more tightly than `binding`."""
        return str(self) if self.binding > binding else f"({self})"


class Constraint(Expression):
    """An expression that holds (1) or does not (0).

    A subclass defines `terms` and `holds`, and may define `decompose`.
    """

    def holds(self, values: Sequence[int]) -> bool:
        """The plain meaning: whether the constraint holds, given the values of the terms."""
        raise NotImplementedError(f"{type(self).__name__} must define holds(values)")

    def decompose(self) -> Constraint | Iterable[Constraint] | None:
        """Simpler constraints on the same terms that together mean the same, if there are any."""
        return None

    def evaluate(self, assignment: Assignment) -> int:
        values: list[Any] = [term.evaluate(assignment) for term in self.operands]
        return 1 if None not in values and self.holds(values) else 0


class Scope(tuple["Variable", ...]):
    """A tuple of variables that is searched by identity, because `==` builds a constraint."""

    def __contains__(self, variable: object) -> bool:
        return any(member is variable for member in self)

    def index(self, variable: object, *bounds: Any) -> int:
        return [id(member) for member in self].index(id(variable), *bounds)


class Variable(Expression):
    """An unknown. `index` is its place in `model.variables`, and `domain` lists its values in rising order."""

    terms = operands = ()

    def __init__(self, name: str, domain: Sequence[int], index: int, declaration: Any = None) -> None:
        self.name, self.domain, self.index, self.declaration = name, domain, index, declaration

    def evaluate(self, assignment: Assignment) -> int:
        return assignment[self]

    def __repr__(self) -> str:
        return self.name


class BoolVariable(Variable, Constraint):
    """An unknown that is 0 or 1, and so is a constraint too."""

    def holds(self, values: Sequence[int]) -> bool:
        return values[0] == 1


class Constant(Expression):
    terms = operands = ()

    def __init__(self, value: int) -> None:
        self.value = value

    def evaluate(self, assignment: Assignment) -> int:
        return self.value

    def __repr__(self) -> str:
        return str(int(self.value))


class Sum(Expression):
    """The sum of the terms. It is kept flat, as `constant` plus each operand times its weight."""

    binding = Binding.SUM

    def __init__(self, terms: Iterable[Any]) -> None:
        operands: list[Expression] = []
        weights: list[int] = []
        self.constant = 0
        for term in as_expressions(terms):
            if isinstance(term, Sum):
                operands += term.operands
                weights += term.weights
                self.constant += term.constant
            elif isinstance(term, Constant):
                self.constant += term.value
            else:
                operands.append(term)
                weights.append(1)
        self.terms = self.operands = tuple(operands)
        self.weights: tuple[int, ...] = tuple(weights)

    def apply(self, values: Sequence[int]) -> int:
        return self.constant + sum(map(operator.mul, self.weights, values))

    def __repr__(self) -> str:
        if not self.operands:
            return f"Sum([{self.constant}])"
        texts = [
            term.within(Binding.SUM if weight == 1 else Binding.PRODUCT)
            for weight, term in zip(self.weights, self.operands)
        ]
        return polynomial(zip(self.weights, texts), self.constant)


class Infix(Expression):
    """A node that prints with a symbol between its terms."""

    symbol: str

    def __repr__(self) -> str:
        first, *others = self.operands
        # Python groups from the left, except that it chains comparisons.
        loosest = self.binding if self.binding == Binding.COMPARISON else self.binding - 1
        return f" {self.symbol} ".join([first.within(loosest), *(t.within(self.binding) for t in others)])


class Product(Infix):
    symbol, binding = "*", Binding.PRODUCT

    def apply(self, values: Sequence[int]) -> int:
        return values[0] * values[1]


class Quotient(Infix):
    symbol, binding = "//", Binding.PRODUCT

    def apply(self, values: Sequence[int]) -> int | None:
        return values[0] // values[1] if values[1] else None


class Remainder(Infix):
    symbol, binding = "%", Binding.PRODUCT

    def apply(self, values: Sequence[int]) -> int | None:
        return values[0] % values[1] if values[1] else None


class Abs(Expression):
    def apply(self, values: Sequence[int]) -> int:
        return abs(values[0])

    def __repr__(self) -> str:
        return f"abs({self.operands[0]})"


RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Comparison(Infix, Constraint):
    binding = Binding.COMPARISON

    def __init__(self, left: Expression, symbol: str, right: Expression) -> None:
        self.terms = self.operands = (left, right)
        self.symbol = symbol

    def holds(self, values: Sequence[int]) -> bool:
        return bool(RELATIONS[self.symbol](*values))


class Connective(Infix, Constraint):
    """A constraint whose terms are all constraints."""

    def __init__(self, constraints: Iterable[Any]) -> None:
        self.terms = self.operands = tuple(map(as_constraint, as_expressions(constraints)))

    @classmethod
    def joining(cls, *sides: Expression) -> Connective:
        """`a & b` and its kin. A long chain stays one flat node."""
        joined = cls(())
        for side in sides:
            joined.operands += side.operands if type(side) is cls else (as_constraint(side),)
        joined.terms = joined.operands
        return joined

    def __repr__(self) -> str:
        return super().__repr__() if len(self.operands) > 1 else call(type(self).__name__, self.operands)


class AllOf(Connective):
    """Every one of the constraints holds."""

    symbol, binding = "&", Binding.AND

    def holds(self, values: Sequence[int]) -> bool:
        return all(values)


class AnyOf(Connective):
    """At least one of the constraints holds."""

    symbol, binding = "|", Binding.OR

    def holds(self, values: Sequence[int]) -> bool:
        return any(values)


class Xor(Connective):
    symbol, binding = "^", Binding.XOR

    def holds(self, values: Sequence[int]) -> bool:
        return sum(values) % 2 == 1


class Not(Connective):
    binding = Binding.UNARY

    def holds(self, values: Sequence[int]) -> bool:
        return not values[0]

    def __repr__(self) -> str:
        return "~" + self.operands[0].within(Binding.PRODUCT)


class Implication(AnyOf):
    binding = Binding.ATOM

    def __repr__(self) -> str:
        denial, consequence = self.operands
        return f"{denial.operands[0].within(Binding.UNARY)}.implies({consequence})"


def _multiply(a: Expression, b: Expression) -> Expression:
    if isinstance(a, Constant):
        a, b = b, a
    if not isinstance(b, Constant):
        return Product([a, b])
    scaled = Sum([a])
    scaled.weights = tuple(weight * b.value for weight in scaled.weights)
    scaled.constant *= b.value
    return scaled


def as_int(value: object, role: str) -> int:
    """A Python or NumPy integer as a plain int. `role` says what it is, for the message."""
    if not isinstance(value, int | Integral | np.bool_):
        raise OperandError(f"{role} must be a whole number, not {type(value).__name__} {value!r:.40}")
    return int(value)


def as_expression(value: object) -> Expression:
    if isinstance(value, Expression):
        return value
    if isinstance(value, bool | np.bool_):
        return Constant(bool(value))
    return Constant(as_int(value, "a term that is not an expression"))


def as_expressions(terms: Iterable[Any]) -> tuple[Expression, ...]:
    if isinstance(terms, Expression) or not isinstance(terms, Iterable):
        raise OperandError(f"expected a list of terms, such as [x, y], but got {terms!r:.60}")
    return tuple(map(as_expression, flatten(terms)))


def as_constraint(term: Expression) -> Constraint:
    if isinstance(term, Constraint):
        return term
    if isinstance(term, Constant) and isinstance(term.value, bool):
        return AllOf([]) if term.value else AnyOf([])
    raise OperandError(
        f"{term!s:.60} is a number, not a constraint: & | ^ ~ take only boolean operands. "
        "Put each comparison in brackets, as in (x == 1) | (y == 2)"
    )


def flatten(items: Iterable[Any]) -> Iterator[Any]:
    """The leaves of nested lists, generators and arrays."""
    for item in items:
        if isinstance(item, Expression | int | str | bytes) or not isinstance(item, Iterable):
            yield item
        else:
            yield from flatten(item)
