"""Expressions and constraints, with the nodes that Python's operators build.

Each node states its plain meaning in `apply` or `holds`. That meaning is the oracle: solvers are judged
against it, and it uses nothing from any of them.
"""

from __future__ import annotations

import copy
import operator
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, NoReturn, Protocol, SupportsIndex, TypeVar, cast

import numpy as np

from cp_queens.modelling.axes import Axis
from cp_queens.modelling.containers import flatten, is_container, unpaired
from cp_queens.modelling.copies import copied
from cp_queens.modelling.domain import Domain
from cp_queens.modelling.errors import ModelError, OperandError
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.labels import Label, Labels, spelled
from cp_queens.modelling.membership import require_not_from_in
from cp_queens.modelling.notation import NO_DIVISION, NO_POWER, NO_SHIFT, Binding, call, polynomial
from cp_queens.modelling.unknown import Unknown

T = TypeVar("T")
Name = TypeVar("Name", bound=Label, covariant=True)

Interval = tuple[int, int]
"""The least and the greatest value."""

MAX_FLAT = 100_000
"""A sum or a chain of `&`, `|` or `^` lists its terms one by one up to this many. `a + a`, repeated, would double."""
MAX_RECURSION = 50
"""A deeper expression is worked out with a stack of our own."""


class Extent(NamedTuple):
    """The size of an expression when it is written out in full, with each shared part repeated."""

    depth: int
    operators: int

    @property
    def is_large(self) -> bool:
        """Whether a recursive walk over it could be too deep, or too slow."""
        return self.depth > 100 or self.operators > 1000

    @property
    def is_printable(self) -> bool:
        return self.depth <= 101 and self.operators <= 100_000


class Assignment(Protocol):
    """Gives a value to each variable: a `Solution`, or a plain dict."""

    def __getitem__(self, variable: Variable, /) -> int: ...


class Labelled(NamedTuple):
    """What marks a term as labelled. Users hold the marked term, which refuses numbers and arithmetic."""

    labels: Labels
    number: Expression
    """The same term without the mark. Constraints hold this one, so solvers see only numbers."""


class Elementwise(Unknown):
    """Marks arrays, which take over an operator even when they stand on its right."""


def _binary(build: Callable[[Expression, Expression], T], *, swap: bool = False) -> Callable[[Expression, Term], T]:
    """Make an operator method that accepts an int on the other side."""

    def method(self: Expression, other: object) -> T:
        if isinstance(other, Elementwise):
            return NotImplemented  # type: ignore[no-any-return]
        term = as_expression(other)
        return build(term, self) if swap else build(self, term)

    return method


def _arithmetic(
    build: Callable[[Expression, Expression], Expression], *, swap: bool = False
) -> Callable[[Expression, Term], Expression]:
    return _binary(build, swap=swap)


def _logical(
    build: Callable[[Expression, Expression], Constraint], *, swap: bool = False
) -> Callable[[Expression, Condition], Constraint]:
    return _binary(build, swap=swap)


def _comparison(symbol: str) -> Callable[[Expression, Term | Label], Constraint]:
    def method(self: Expression, other: object) -> Constraint:
        if isinstance(other, Elementwise):
            return NotImplemented  # type: ignore[no-any-return]
        left, right = alike([self, other])
        return Comparison(left, symbol, right)

    return method


def _refused(message: str) -> Callable[..., NoReturn]:
    def method(self: object, *arguments: object) -> NoReturn:
        raise OperandError(message)

    return method


class Expression(Unknown):
    """An integer that depends on variables."""

    terms: Iterable[Any]
    """What the node is about. A user's class may keep them in any container, and `operands` has them flat."""
    examples: ClassVar[tuple[str, ...]] = ()
    """Templates from which `verify` makes random uses of this class."""
    binding: ClassVar[Binding] = Binding.ATOM
    _kind: ClassVar[type | None] = None
    _is_users: ClassVar[bool] = False
    """Whether the class is a user's."""
    _extent: Extent | None = None
    _labelled: Labelled | None = None
    _place: tuple[Sequence[Axis], int] | None = None
    """If the node was added to a model in an array with named axes: these axes, and its flat position."""
    __array_ufunc__ = None  # so that a NumPy integer on the left leaves the operator to us
    __hash__ = object.__hash__

    def __init__(self, terms: Terms = ()) -> None:
        self.terms = self.operands = as_expressions(terms)

    def __init_subclass__(cls) -> None:
        """A class with a plain meaning of its own is a new kind: what its parent knows about its meaning is dropped."""
        super().__init_subclass__()
        cls._is_users = not cls.__module__.startswith("cp_queens.")
        parent = next(base for base in cls.__bases__ if issubclass(base, Expression))
        meaning, knowledge = ("holds", "apply", "value_given"), ("decompose", "propagate", "bounds_given")
        if any(getattr(cls, name, None) is not getattr(parent, name, None) for name in meaning):
            cls._kind = cls
            for name in knowledge:
                if getattr(cls, name) is getattr(parent, name):
                    setattr(cls, name, getattr(Expression, name))
        # @dataclass keeps methods that the class itself defines, so `==` still builds a constraint there.
        cls.__eq__, cls.__hash__ = Expression.__eq__, object.__hash__  # type: ignore[method-assign, assignment]

    @cached_property
    def operands(self) -> tuple[Expression, ...]:
        """The terms as a flat tuple of expressions, however a subclass chose to hold them."""
        # `decompose` reads the terms again, when a generator would be empty and a list may have changed.
        vars(self)["terms"] = list(self.terms) if isinstance(self.terms, Iterator) else copied(self.terms)
        return tuple(map(as_number, leaves(self.terms)))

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

    def with_terms(self, terms: Sequence[Expression]) -> Expression:
        """The same kind of node over other terms."""
        if all(map(operator.is_, terms, self.operands)):
            return self
        twin = copy.copy(self)
        vars(twin).pop("scope", None)
        vars(twin).update(terms=tuple(terms), operands=tuple(terms), _extent=None)
        return twin

    # The plain meaning

    def apply(self, values: Sequence[int]) -> int | None:
        """The value, given the values of the terms. None means undefined."""
        raise NotImplementedError

    def value_given(self, values: Sequence[int | None]) -> int | None:
        """The value, given the values of the terms, some of which may be undefined."""
        return None if None in values else self.apply(values)  # type: ignore[arg-type]

    def evaluate(self, assignment: Assignment) -> int | None:
        """The value under an assignment, or None where it is undefined."""
        if extent(self).is_large:
            return Evaluation(assignment)[self]
        return self.value_given([term.evaluate(assignment) for term in self.operands])

    def value_in(self, known: Evaluation) -> int | None:
        """The value, with the values of the terms taken from `known`."""
        return self.value_given([known[term] for term in self.operands])

    # What solvers may use besides

    def decompose(self) -> Expression | Constraints | None:
        """Simpler expressions on the same terms that mean the same, if there are any."""
        return None

    def propagate(self, domains: Sequence[Domain]) -> None:
        """Remove values that cannot be part of a solution. There is one domain for each term of a constraint."""

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        """An interval for the value, given one for each term. This default suits any constraint."""
        return 0, 1

    def constants(self) -> Sequence[object]:
        """What a built-in node's meaning depends on besides its terms. Checkpoints store a digest of it."""
        return ()

    # Operators

    __add__ = _arithmetic(lambda a, b: Sum([a, b]))
    __radd__ = _arithmetic(lambda a, b: Sum([a, b]), swap=True)
    __sub__ = _arithmetic(lambda a, b: Sum([a, -b]))
    __rsub__ = _arithmetic(lambda a, b: Sum([a, -b]), swap=True)
    __mul__ = _arithmetic(lambda a, b: _multiply(a, b))
    __rmul__ = _arithmetic(lambda a, b: _multiply(a, b), swap=True)
    __floordiv__ = _arithmetic(lambda a, b: Quotient([a, b]))
    __rfloordiv__ = _arithmetic(lambda a, b: Quotient([a, b]), swap=True)
    __mod__ = _arithmetic(lambda a, b: Remainder([a, b]))
    __rmod__ = _arithmetic(lambda a, b: Remainder([a, b]), swap=True)
    __eq__, __ne__ = _comparison("=="), _comparison("!=")  # type: ignore[assignment]
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")
    __and__ = _logical(lambda a, b: AllOf.joining(a, b))
    __rand__ = _logical(lambda a, b: AllOf.joining(a, b), swap=True)
    __or__ = _logical(lambda a, b: AnyOf.joining(a, b))
    __ror__ = _logical(lambda a, b: AnyOf.joining(a, b), swap=True)
    __xor__ = _logical(lambda a, b: Xor.joining(a, b))
    __rxor__ = _logical(lambda a, b: Xor.joining(a, b), swap=True)

    def __neg__(self) -> Expression:
        return _multiply(self, Constant(-1))

    def __pos__(self) -> Expression:
        return self

    def __abs__(self) -> Expression:
        return Abs([self])

    def __pow__(self, exponent: Term) -> Expression:
        if isinstance(exponent, Elementwise):
            return NotImplemented
        exponent = exponent.value if isinstance(exponent, Constant) else exponent
        if not isinstance(exponent, Integral) or int(exponent) < 0:
            raise OperandError(NO_POWER)
        power = as_expression(self) if exponent else 0 * self + 1  # even x ** 0 needs a defined x
        for digit in f"{exponent:b}"[1:]:  # square and multiply
            power = power * power * self if digit == "1" else power * power
        return power

    def isin(self, values: Terms) -> Constraint:
        """The constraint that this has one of the values."""
        if not (isinstance(values, range) and values):
            choices = leaves(unpaired(values, "x.isin"))
            is_set = isinstance(values, set | frozenset)  # the order of a set differs between runs of Python
            return AnyOf(self == value for value in (sorted(choices, key=repr) if is_set else choices))
        (low, high), step = sorted((values[0], values[-1])), abs(values.step)
        return AllOf([self >= low, self <= high, *([(self - low) % step == 0] if step > 1 else [])])

    def __invert__(self) -> Constraint:
        return Not([self])

    def implies(self, other: Condition | Terms) -> Constraint:
        """The constraint that `other` holds whenever this does. Of a list, all must hold."""
        return Implication([Not([self]), AllOf(other) if is_container(other) else other])

    if not TYPE_CHECKING:  # a type checker then reports these operators, as it does any that a class lacks
        __truediv__ = __rtruediv__ = _refused(NO_DIVISION)
        __rpow__ = _refused(NO_POWER)
        __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _refused(NO_SHIFT)
        __getitem__ = _refused("this is one term, not an array of terms, so it has no items")

    def __repr__(self) -> str:
        return call(type(self).__name__, self.operands)

    def __str__(self) -> str:
        return repr(self if extent(self).is_printable else _top_levels(self, 3))

    def within(self, binding: int) -> str:
        """The text of this, in brackets unless it binds more tightly than `binding`."""
        return str(self) if self.binding > binding else f"({self})"


class Constraint(Expression):
    """An expression that holds (1) or does not (0).

    A subclass defines `terms` and `holds`, and may define `decompose`.
    """

    def __init__(self, terms: Terms = ()) -> None:
        self.terms = self.operands = tuple(map(as_number, leaves(terms)))

    def holds(self, values: Sequence[int]) -> bool:
        """The plain meaning: whether the constraint holds, given the values of the terms."""
        raise NotImplementedError(f"{type(self).__name__} must define holds(values)")

    def value_given(self, values: Sequence[int | None]) -> int:
        if None in values:
            return 0
        answer: object = self.holds(values)  # type: ignore[arg-type]
        return 1 if answer is True or (answer is not False and as_truth(answer, self)) else 0


Number = int | float | np.integer | np.floating | np.bool_
"""A constant. A float must be a whole number, such as 3.0."""
Term = Expression | Number
Terms = Iterable["Term | Label | Terms"]
"""Terms in a list, a generator or an array, which may be nested. Among labelled terms, a label is a constant."""
Condition = Expression | bool | np.bool_
"""An operand of `&`, `|` or `^`. An expression must be a constraint, which is checked when the operator runs."""
Constraints = Constraint | bool | np.bool_ | Iterable["Constraints"]
"""One constraint, or nested lists of them. A type checker believes that `sum(terms) == 1` may be a `bool`."""


class Evaluation(dict[Expression, int | None]):
    """The values of expressions under one assignment. A part that they share is worked out once."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment

    def __missing__(self, root: Expression) -> int | None:
        if (root._extent or extent(root)).depth > MAX_RECURSION:
            for node in bottom_up(root, lambda term: term in self or extent(term).depth <= MAX_RECURSION):
                self[node] = node.value_in(self)
            return self[root]
        value = self[root] = root.value_in(self)
        return value


class Scope(tuple["Variable", ...]):
    """A tuple of variables that is searched by identity, because `==` builds a constraint."""

    def __contains__(self, variable: object) -> bool:
        return any(member is variable for member in self)

    def index(self, variable: object, *bounds: SupportsIndex) -> int:
        return [id(member) for member in self].index(id(variable), *bounds)


class Variable(Expression):
    """An unknown. `index` is its place in `model.variables`, and `domain` lists its values in rising order."""

    terms = operands = ()
    _extent = Extent(0, 0)

    def __init__(self, name: str, domain: Sequence[int], index: int, declaration: Any = None) -> None:
        # The declaration is a `Declaration`. That class makes variables, so this file cannot import it.
        self.name, self.domain, self.index, self.declaration = name, domain, index, declaration

    @property
    def labels(self) -> Labels | None:
        """The name of each value, if the variable is labelled."""
        return self.declaration and self.declaration.labels  # type: ignore[no-any-return]

    def evaluate(self, assignment: Assignment) -> int:
        return assignment[self]

    def value_in(self, known: Evaluation) -> int:
        return known.assignment[self]

    def __repr__(self) -> str:
        return self.name


class BoolVariable(Variable, Constraint):
    """An unknown that is 0 or 1, and so is a constraint too."""

    def holds(self, values: Sequence[int]) -> bool:
        return values[0] == 1


class LabelledVariable(Variable, Generic[Name]):
    """An unknown whose values are labels, as users get it. A solution gives its label, and not its number."""


class Constant(Expression):
    terms = operands = ()
    _extent = Extent(0, 0)

    def __init__(self, value: int, label: str | None = None) -> None:
        self.value, self.label = value, label

    def evaluate(self, assignment: Assignment) -> int:
        return self.value

    def value_in(self, known: Evaluation) -> int:
        return self.value

    def __repr__(self) -> str:
        return str(int(self.value)) if self.label is None else repr(self.label)


class Sum(Expression):
    """The sum of the terms. It is kept flat, as `constant` plus each operand times its weight."""

    examples = ("Sum([N, T, T])", "Sum([B, B, B])", "Sum([])")
    binding = Binding.SUM

    def __init__(self, terms: Term | Terms = (), *more: Term | Terms) -> None:
        self._add_up(zip(repeat(1), map(as_expression, gathered(terms, more))), 0)

    @staticmethod
    def weighted(pairs: Iterable[tuple[int, Expression]], constant: int = 0) -> Sum:
        """The constant, plus each weight times its term."""
        total = object.__new__(Sum)
        total._add_up(pairs, constant)
        return total

    def _add_up(self, pairs: Iterable[tuple[int, Expression]], constant: int) -> None:
        operands: list[Expression] = []
        weights: list[int] = []
        self.constant = constant
        for weight, term in pairs:
            if isinstance(term, Sum):
                operands += term.operands
                weights += term.weights if weight == 1 else [weight * each for each in term.weights]
                self.constant += weight * term.constant
            elif isinstance(term, Constant):
                self.constant += weight * term.value
            else:
                operands.append(term)
                weights.append(weight)
        if len(operands) > MAX_FLAT and len(operands) > 100 * len(set(operands)):
            totals = Counter[Expression]()
            for term, weight in zip(operands, weights):
                totals[term] += weight
            operands, weights = list(totals), list(totals.values())
        self.terms = self.operands = tuple(operands)
        self.weights: tuple[int, ...] = tuple(weights)

    def apply(self, values: Sequence[int]) -> int:
        return self.constant + sum(map(operator.mul, self.weights, values))

    def constants(self) -> Sequence[object]:
        return *self.weights, self.constant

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

    def constants(self) -> Sequence[object]:
        return [self.symbol]


class Connective(Infix, Constraint):
    """A constraint whose terms are all constraints."""

    def __init__(self, constraints: Condition | Terms = (), *more: Condition | Terms) -> None:
        self.terms = self.operands = tuple(as_constraint(as_expression(c)) for c in gathered(constraints, more))

    @classmethod
    def joining(cls, *sides: Expression) -> Connective:
        """`a & b`, `a | b` or `a ^ b`. A chain of them stays one node."""
        joined = cls(())
        for side in sides:
            is_chain = type(side) is cls and len(side.operands) < MAX_FLAT
            joined.operands += side.operands if is_chain else (as_constraint(side),)
        joined.terms = joined.operands
        return joined

    def __repr__(self) -> str:
        return super().__repr__() if len(self.operands) > 1 else call(type(self).__name__, self.operands)


class AllOf(Connective):
    """Every one of the constraints holds."""

    examples = ("AllOf([B, B, B])", "AllOf([])")
    symbol, binding = "&", Binding.AND

    def holds(self, values: Sequence[int]) -> bool:
        return all(values)


class AnyOf(Connective):
    """At least one of the constraints holds."""

    examples = ("AnyOf([B, B, B])", "AnyOf([])")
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
        return f"{(denial.operands or [denial])[0].within(Binding.UNARY)}.implies({consequence})"


def kind_of(node: Expression) -> type | None:
    """The class that gave the node its plain meaning. Solvers choose their translation by it."""
    return node._kind


def extent(root: Expression) -> Extent:
    if root._extent is None:
        for node in bottom_up(root, lambda term: term._extent):
            depth = max((term._extent.depth for term in node.operands), default=0)
            operators = sum(term._extent.operators for term in node.operands)
            vars(node)["_extent"] = Extent(1 + depth, min(1 + operators, 2**60))
    return root._extent  # type: ignore[return-value]


def _top_levels(node: Expression, levels: int) -> Expression:
    """A copy to print, with dots in the place of the deeper parts."""
    if node.operands and not levels:
        return Variable("...", (), -1)
    return node.with_terms([_top_levels(term, levels - 1) for term in node.operands])


def _multiply(a: Expression, b: Expression) -> Expression:
    if isinstance(a, Constant):
        a, b = b, a
    if not isinstance(b, Constant):
        return Product([a, b])
    return Sum.weighted([(b.value, as_expression(a))])


def as_int(value: object, role: str) -> int:
    """A Python or NumPy integer, or a float such as 3.0, as a plain int. `role` says what it is, for the message."""
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(np.spacing(value)) <= 1:
        return int(value)  # a float with wider gaps than that may be a rounded number
    if not isinstance(value, int | Integral | np.bool_):
        noun = "the expression" if isinstance(value, Expression | Elementwise) else type(value).__name__
        raise OperandError(f"{role} must be a whole number, not {noun} {value!r:.40}")
    return int(value)


def as_switch(value: object, role: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise OperandError(f"{role} must be True or False, not {value!r:.40}")
    return bool(value)


def as_truth(answer: object, constraint: Constraint) -> bool:
    """What a user's `holds` or `Predicate` returned, as a bool."""
    if answer is None:
        raise ModelError(f"{constraint!s:.80} returned None: its function must return True or False on every path")
    if isinstance(answer, Iterator):
        raise ModelError(f"{constraint!s:.80} returned a generator: return all(...) or any(...) of it")
    if isinstance(answer, list | tuple | set) and any(isinstance(each, bool | np.bool_) for each in answer):
        raise ModelError(
            f"{constraint!s:.80} returned {answer!r:.40}, which Python takes as true whatever is in it: return one "
            "True or False, such as all(...) or any(...) of it"
        )
    if isinstance(answer, Unknown):
        raise ModelError(
            f"{constraint!s:.80} returned {answer!s:.40}, which has variables in it: use the values that the function "
            "is given, and return True or False"
        )
    if callable(answer) or isinstance(answer, Awaitable | Exception) or answer is NotImplemented:
        raise ModelError(f"{constraint!s:.80} returned {answer!r:.40}, which is always true: return True or False")
    return bool(answer)


def as_expression(value: object) -> Expression:
    if isinstance(value, Expression):
        if value._labelled:
            raise ModelError(
                f"{value!s:.60} is labelled, so it is no number: compare it with a label ({value._labelled.labels}), "
                "or with a term that has the same labels"
            )
        return value
    if isinstance(value, bool | np.bool_):
        if isinstance(value, bool):
            require_not_from_in(value)
        return Constant(bool(value))
    return Constant(as_int(value, "a term that is not an expression"))


def as_number(value: object) -> Expression:
    """Like `as_expression`, except that a labelled term is taken as its number."""
    return value._labelled.number if isinstance(value, Expression) and value._labelled else as_expression(value)


def leaves(terms: object, *, ordered: bool = False, numbered: bool = False) -> list[Any]:
    """The terms in nested lists, generators and arrays. The options are those of `items_of`."""
    if (type(terms) is list or type(terms) is tuple) and all(isinstance(term, Expression) for term in terms):
        return list(terms)
    if not is_container(terms):
        raise OperandError(f"expected a list of terms, such as [x, y], but got {terms!r:.60}")
    return list(flatten(terms, ordered=ordered, numbered=numbered))


def as_expressions(terms: object, *, numbered: bool = False) -> tuple[Expression, ...]:
    return tuple(map(as_expression, leaves(terms, numbered=numbered)))


def gathered(first: object, more: Sequence[object]) -> list[Term | Label]:
    """The terms of a call such as `Max([a, b])` or `Max(a, b)`."""
    return leaves([first, *more] if more else first)


def compared(name: str, first: object, more: Sequence[object]) -> list[Term | Label]:
    """The terms of a function that compares them with each other. Pairs are refused, since they could mean either."""
    return leaves(unpaired([first, *more] if more else first, name))


def single(term: T, role: str) -> T:
    if is_container(term):
        raise OperandError(f"{role} must be one expression or int, not a collection")
    return term


def labels_in(terms: Iterable[object]) -> Labels | None:
    """The labels of the first labelled term."""
    return next((term._labelled.labels for term in terms if isinstance(term, Expression) and term._labelled), None)


def alike(terms: Sequence[object], labels: Labels | None = None) -> tuple[Expression, ...]:
    """Terms that are compared with each other, as numbers. If one is labelled, all must have or be those labels."""
    if (labels := labels or labels_in(terms)) is None:
        return tuple(map(as_expression, terms))
    for term in terms:
        if isinstance(term, Expression) and labels_in([term]) != labels:
            raise ModelError(f"{term!s:.60} cannot be compared with a term that has the labels {labels}")
    return tuple(as_number(t) if isinstance(t, Expression) else _label_constant(t, labels) for t in terms)


def _label_constant(label: object, labels: Labels) -> Constant:
    return Constant(labels.number(label), cast(str, spelled(label)))  # `number` refuses anything but a label


def mark_labelled(term: Expression, labels: Labels, number: Expression) -> None:
    vars(term)["_labelled"] = Labelled(labels, number)


def number_of(value: object, labels: Labels | None, role: str) -> int:
    """A constant that a term with these labels is compared with."""
    return as_int(value, role) if labels is None else labels.number(value)


def shown(value: int, labels: Labels | None) -> int | str:
    """A value as text and JSON show it."""
    return value if labels is None else spelled(labels[value])


def as_constraint(term: Expression) -> Constraint:
    if isinstance(term, Constraint):
        return term
    if isinstance(term, Constant) and isinstance(term.value, bool):
        return AllOf([]) if term.value else AnyOf([])
    raise OperandError(
        f"{term!s:.60} is a number, not a constraint: & | ^ ~ take only boolean operands. "
        "Put each comparison in brackets, as in (x == 1) | (y == 2)"
    )
