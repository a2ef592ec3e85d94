"""A model: variables, constraints, and perhaps an objective and a board."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Never, Self, TypeVar, overload

import numpy as np

from cp_queens.modelling.alignment import arranged
from cp_queens.modelling.arrays import Array, Integer, One, Three, Two, Views
from cp_queens.modelling.axes import Axis
from cp_queens.modelling.board import Board, clue
from cp_queens.modelling.constraint_list import ConstraintList, Entry
from cp_queens.modelling.containers import flatten, is_container
from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import LimitError, ModelError, OperandError
from cp_queens.modelling.expressions import (
    BoolVariable,
    Constraint,
    Constraints,
    Evaluation,
    Expression,
    LabelledVariable,
    Number,
    Sum,
    Term,
    Terms,
    Variable,
    as_expression,
    as_int,
)
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.goals import Goal, Objective, Penalty, Wish, combined, total, with_penalty
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.labels import Label, Labels
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.phases import Phase
from cp_queens.modelling.places import Located, placed_leaves, with_places
from cp_queens.modelling.series import is_frame, is_series, require_numbered
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import Position
from cp_queens.modelling.summary import summary
from cp_queens.modelling.variables import Declaration, Domains, Variables, as_domain, as_domains, as_shape
from cp_queens.modelling.watch import Watch, look_again, require_unchanged, settled

MAX_VARIABLES = 20_000_000

NamedShape = Mapping[str, Iterable[Any]]
"""The labels of each axis, by its name."""
Shape = Integer | Sequence[Integer] | NamedShape
NumpyShape = tuple[Never]
"""Only `tuple[Any, ...]` matches this. It is the type of the shape of a NumPy array, whose length is not known."""
Name = TypeVar("Name", bound=Label)
Node = TypeVar("Node", bound=Expression)


@displayed
class Model:
    """A model owns its variables, and collects the constraints on them."""

    _how_to_name = "give one with model.add(..., name=...)"

    def __init__(self, name: str = "model") -> None:
        if not isinstance(name, str):
            raise OperandError(
                f"Model takes a name, not {name!r:.60}. For constraints, write model = Model(), then model.add(...)"
            )
        self.name = name
        self.declarations: Mapping[str, Declaration] = {}
        self.phases: tuple[Phase, ...] = ()
        """How to search, from `branch`."""
        self.hint: Mapping[Variable, int] = {}
        """Values for a solver to try first. `solve` sets this on its own copy."""
        self.show: Callable[[Solution], str | None] | None = None
        """From the model file, if it defines `show`. Each solution carries it."""
        self.picture: Callable[[Solution], str | None] | None = None
        """From the model file, if it defines `picture`."""
        self.hidden: frozenset[str] = frozenset()
        """Declarations that do not tell solutions apart, such as those that a MiniZinc model does not output."""
        self.rule_count = 0
        """How many of the first constraints are the puzzle's rules, which `explain` takes as given."""
        self._entries = ConstraintList()
        self._wishes: list[Wish] = []
        self._goals: tuple[Goal, ...] = ()
        self._ranks_penalty = False
        self._variables: Variables | None = None
        self._size = 0
        self._board: Board | None = None
        self._shared = False
        self._checked: set[Expression] = set()
        """The nodes of large expressions that were accepted. Later constraints often share them."""
        self._watches: dict[Watch, type] = {}
        """What the user's classes of constraints read, each with one such class."""

    # Variables

    def int_var(self, name: str, domain: Iterable[Number]) -> Variable:
        """A variable that takes one of the whole numbers in `domain`, which is a range or any other collection."""
        variable: Variable = self._declare(name, (), domain)
        return variable

    def bool_var(self, name: str) -> BoolVariable:
        """A variable that is 0 or 1. It can also stand as a constraint, which holds when it is 1."""
        variable: BoolVariable = self._declare(name, (), range(2), boolean=True)
        return variable

    @overload
    def int_vars(self, name: str, shape: NumpyShape, domain: Domains) -> Array[Variable]: ...
    @overload
    def int_vars(self, name: str, shape: Integer | tuple[Integer], domain: Domains) -> Array[Variable, One]: ...
    @overload
    def int_vars(self, name: str, shape: tuple[Integer, Integer], domain: Domains) -> Array[Variable, Two]: ...
    @overload
    def int_vars(
        self, name: str, shape: tuple[Integer, Integer, Integer], domain: Domains
    ) -> Array[Variable, Three]: ...
    @overload
    def int_vars(self, name: str, shape: Sequence[Integer] | NamedShape, domain: Domains) -> Array[Variable]: ...
    def int_vars(self, name: str, shape: Shape, domain: Domains) -> object:
        """An array of variables. `shape` is a length, a tuple of lengths, or a dict with the labels of each axis.

        `domain` is one domain for all, or nested lists or a Series with a domain for each variable.
        """
        return self._declare(name, shape, domain)

    @overload
    def bool_vars(self, name: str, shape: NumpyShape) -> Array[BoolVariable]: ...
    @overload
    def bool_vars(self, name: str, shape: Integer | tuple[Integer]) -> Array[BoolVariable, One]: ...
    @overload
    def bool_vars(self, name: str, shape: tuple[Integer, Integer]) -> Array[BoolVariable, Two]: ...
    @overload
    def bool_vars(self, name: str, shape: tuple[Integer, Integer, Integer]) -> Array[BoolVariable, Three]: ...
    @overload
    def bool_vars(self, name: str, shape: Sequence[Integer] | NamedShape) -> Array[BoolVariable]: ...
    def bool_vars(self, name: str, shape: Shape) -> object:
        """An array of variables that are 0 or 1. `shape` is as in `int_vars`."""
        return self._declare(name, shape, range(2), boolean=True)

    def enum_var(self, name: str, labels: Iterable[Name]) -> LabelledVariable[Name]:
        """A variable whose values are strings, or the members of an `Enum`."""
        names = Labels.of(labels, name)
        variable: LabelledVariable[Name] = self._declare(name, (), range(len(names)), labels=names)
        return variable

    @overload
    def enum_vars(self, name: str, shape: NumpyShape, labels: Iterable[Name]) -> Array[LabelledVariable[Name]]: ...
    @overload
    def enum_vars(
        self, name: str, shape: Integer | tuple[Integer], labels: Iterable[Name]
    ) -> Array[LabelledVariable[Name], One]: ...
    @overload
    def enum_vars(
        self, name: str, shape: tuple[Integer, Integer], labels: Iterable[Name]
    ) -> Array[LabelledVariable[Name], Two]: ...
    @overload
    def enum_vars(
        self, name: str, shape: tuple[Integer, Integer, Integer], labels: Iterable[Name]
    ) -> Array[LabelledVariable[Name], Three]: ...
    @overload
    def enum_vars(
        self, name: str, shape: Sequence[Integer] | NamedShape, labels: Iterable[Name]
    ) -> Array[LabelledVariable[Name]]: ...
    def enum_vars(self, name: str, shape: Shape, labels: Iterable[Name]) -> object:
        """Variables whose values are strings, or the members of an `Enum`."""
        names = Labels.of(labels, name)
        return self._declare(name, shape, range(len(names)), labels=names)

    def _declare(
        self, name: str, shape: Shape, domain: Domains, boolean: bool = False, labels: Labels | None = None
    ) -> Any:
        if not isinstance(name, str) or not name:
            raise ModelError(f"a variable needs a name first, such as 'x', not {name!r}")
        if name in self.declarations:
            raise ModelError(f"the model already has a variable named {name!r}")
        axes = tuple(Axis.of(*each) for each in shape.items()) if isinstance(shape, Mapping) else ()
        lengths = tuple(map(len, axes)) if axes else as_shape(shape, name)
        if axes and (is_frame(domain) or (is_series(domain) and any(map(is_container, domain)))):
            domain = np.broadcast_to(arranged(domain, axes), lengths).tolist()
        first, *others = domains = as_domains(domain, lengths, name)
        if alike := all(other == first for other in others):
            whole = first
        else:
            whole = as_domain(range(min(each[0] for each in domains), max(each[-1] for each in domains) + 1), name)
        declaration = Declaration(name, lengths, whole, self._size, boolean, None if alike else domains, labels, axes)
        if self._size + declaration.size > MAX_VARIABLES:
            raise LimitError(f"{name!r} takes the model past its limit of {MAX_VARIABLES:,} variables")
        if self._shared:  # copies and solutions keep the declarations that they were made with
            self.declarations, self._shared = dict(self.declarations), False
        self.declarations[name] = declaration  # type: ignore[index]
        self._size += declaration.size
        self._variables = None
        return self[name]

    @property
    def variables(self) -> Sequence[Variable]:
        """Every variable, in the order of declaration. An array gives its variables row by row."""
        if self._variables is None:
            self._variables = Variables(self.declarations.values())
        return self._variables

    @property
    def has_named_axes(self) -> bool:
        return any(declaration.axes for declaration in self.declarations.values())

    def __getitem__(self, name: str) -> Any:
        """The variable or the array of this name. A type checker cannot know which it is."""
        if name not in self.declarations:
            shown = ", ".join(each for each in self.declarations if each not in self.hidden)
            raise UnknownVariableError(f"the model has no variable {name!r}; it has {shorten(shown) or 'none'}")
        declaration = self.declarations[name]
        if not declaration.shape:
            return declaration.labelled[0] if declaration.labels else declaration.variable(0)
        if declaration.labels:
            return Array(declaration.labelled).reshape(declaration.shape)._named(declaration.axes)
        return Views(declaration, np.arange(declaration.size).reshape(declaration.shape))._named(declaration.axes)

    def __contains__(self, name: object) -> bool:
        return name in self.declarations

    # Constraints, the objective and the board

    def add(self, *constraints: Constraints, name: str | None = None, weight: Number | None = None) -> None:
        """Add constraints, or arrays, lists and generators of them. All that are added under one `name` are a group.

        With a `weight` they are soft: a solution may break them, and each broken one adds the weight to `penalty`.
        """
        if weight is not None and (isinstance(weight, bool) or as_int(weight, "a weight") < 0):
            raise ModelError(f"a weight must be a whole number, 0 or more, not {weight}")
        given = constraints[0] if len(constraints) == 1 and type(constraints[0]) is list else constraints
        added: list[Any] = list(given if all(isinstance(each, Expression) for each in given) else placed_leaves(given))
        for constraint in added:
            if not isinstance(constraint, Constraint):
                raise _not_a_constraint(constraint)
        added = self.own(added)
        has_penalty, name = self.require_own(added), None if name is None else str(name)
        if weight is not None:
            if has_penalty:
                raise ModelError("a soft constraint cannot mention the penalty, because it is a part of the penalty")
            self._wishes += [Wish(each, int(weight), name) for each in added]
            self._ranks_penalty |= bool(added)
            return self._refresh()
        if has_penalty:
            entries = [Entry(each, name, name, each if self.require_own([each]) else None) for each in added]
        else:
            entries = [Entry(each, name, name) for each in added]
        self._entries.extend(entries, has_penalty)
        if has_penalty:
            self._refresh()

    def _refresh(self) -> None:
        """Bring all that depends on the soft constraints up to date."""
        for name in ("goals", "objective", "maximizing", "cost"):
            vars(self).pop(name, None)
        if self._entries.mentions_penalty:
            self._entries = self._entries.with_penalty(total(self._wishes))

    def __iadd__(self, constraints: Constraints) -> Self:
        self.add(constraints)
        return self

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        """The constraints that must hold, in the order in which they were added."""
        return self._entries.constraints

    @property
    def wishes(self) -> tuple[Wish, ...]:
        """The soft constraints, which `constraints` leaves out."""
        return tuple(self._wishes)

    @property
    def groups(self) -> dict[str, list[Constraint]]:
        """The constraints that have names and are not soft, by name."""
        groups = defaultdict[str, list[Constraint]](list)
        for entry in self._entries:
            if entry.group is not None:
                groups[entry.group].append(entry.constraint)
        return dict(groups)

    @property
    def penalty(self) -> Expression:
        """The total weight of the broken soft constraints, with those that are added later."""
        return Penalty([total(self._wishes)])

    def minimize(self, objective: Term, *later: Term) -> None:
        """Set the objective. Each later one only breaks the ties of those before it.

        If there are soft constraints and no objective mentions `penalty`, the penalty ranks first.
        """
        self._aim([objective, *later], maximizing=False)

    def maximize(self, objective: Term, *later: Term) -> None:
        """Set the objective as `minimize` does, but larger values are better."""
        self._aim([objective, *later], maximizing=True)

    def _aim(self, objectives: Sequence[object], maximizing: bool) -> None:
        self.require_own(expressions := self.own(list(map(as_expression, objectives))))
        self._goals = tuple(Goal(each, maximizing) for each in expressions)
        self._refresh()

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        """The objectives, with the most important first."""
        if self.require_own(goal.expression for goal in self._goals):
            current = with_penalty(total(self._wishes))
            return tuple(Goal(current[goal.expression], goal.maximizing) for goal in self._goals)
        return (Goal(total(self._wishes), False), *self._goals) if self._ranks_penalty else self._goals

    @cached_property
    def objective(self) -> Expression | None:
        """For ranked objectives, this is one number to minimise, which orders the solutions in the same way."""
        return combined(self.goals) if len(self.goals) > 1 else self.goals[0].expression if self.goals else None

    @cached_property
    def maximizing(self) -> bool:
        """Whether the model has one objective, and maximises it."""
        return len(self.goals) == 1 and self.goals[0].maximizing

    def branch(self, variables: Expression | Terms, order: str = "input", values: str = "input") -> None:
        """Say how to search. Each call adds a phase. It never changes the set of solutions."""
        phase = Phase.of(variables, order, values)
        phase = phase._replace(variables=tuple(x for x in self.own(list(phase.variables)) if isinstance(x, Variable)))
        self.require_own(phase.variables)
        self.phases += (phase,)

    @cached_property
    def cost(self) -> Expression | None:
        """The objective as a number to minimise."""
        return None if self.objective is None else Sum([self.objective]) * (-1 if self.maximizing else 1)

    @property
    def board(self) -> Board | Any:
        """The `Board` that shows a solution, or None.

        The type has `Any` in the place of None, so that `queens(8).board.at("b4")` needs no test for None.
        """
        return self._board

    @board.setter
    def board(self, board: Board | None) -> None:
        if board is not None:
            if not isinstance(board, Board):
                raise OperandError("model.board must be Board.of_columns(...) or Board.of_squares(...)")
            cells = board.cells.flat
            self.require_own(cells[:1] if isinstance(cells, Views) else cells)
        self._board = board

    def own(self, expressions: list[Node]) -> list[Node]:
        """The expressions over this model's variables. A subclass may accept the variables of related models."""
        return expressions

    def require_own(self, expressions: Iterable[Expression]) -> bool:
        """Refuse expressions that use another model's variables. Returns whether they mention the penalty."""
        stack, has_penalty = list(expressions), False
        seen = set(stack)
        while stack:
            node = stack.pop()
            if not hasattr(node, "terms"):
                raise ModelError(f"{type(node).__name__} must define `terms`: the expressions it is about")
            has_penalty |= type(node) is Penalty
            if node._is_users:
                self._watches.update(dict.fromkeys(settled(node), type(node)))
            owner = node if isinstance(node, Variable) else node.terms
            if not isinstance(owner, (Variable, Views)):
                stack += (fresh := set(node.operands) - seen - self._checked)
                seen |= fresh
            elif self.declarations.get(owner.declaration.name) is not owner.declaration:
                raise ModelError(f"the variable {owner.declaration.name!r} belongs to another model")
        if len(seen) > 1000 and not has_penalty:
            self._checked |= seen
        return has_penalty

    def require_first_meaning(self) -> None:
        """Refuse the model if something that a user's class reads has changed. Each question begins with this."""
        look_again()
        for watch, kind in self._watches.items():
            require_unchanged(watch, kind)

    # Related models

    def copy(self) -> Self:
        """An independent model, which accepts the variables that it was copied with."""
        self._shared = True
        twin = object.__new__(type(self))
        own = ("_entries", "_wishes", "_watches")
        vars(twin).update(vars(self), _checked=set(), **{name: getattr(self, name).copy() for name in own})
        return twin

    __copy__ = copy

    def __getstate__(self) -> tuple[list[Expression], dict[str, object]]:
        """Pickle recurses. With each node stored after its operands, it never has to go deep."""
        nodes: dict[Expression, None] = {}
        aims = [*(each.constraint for each in self._wishes), *(each.expression for each in (*self._goals, *self.goals))]
        written = [entry.written for entry in self._entries if entry.written is not None]
        for root in [*self.constraints, *written, *aims]:
            if not isinstance(root.terms, Views):
                nodes.update(dict.fromkeys(bottom_up(root, nodes.__contains__)))
        return list(nodes), {**vars(self), "_checked": set(), "_watches": {}}

    def __setstate__(self, state: tuple[list[Expression], dict[str, object]]) -> None:
        vars(self).update(state[1])

    def given(self, *constraints: Constraints) -> Self:
        """A copy with more constraints."""
        twin = self.copy()
        twin.add(*constraints)
        return twin

    def keeping(self, constraints: Iterable[Constraint]) -> "Model":
        """A copy with only these of its constraints."""
        twin = self.copy()
        names = ((each, self.name_of(each)) for each in constraints)
        twin._entries, twin.rule_count = ConstraintList(Entry(each, name, name) for each, name in names), 0
        return twin

    def without(self, *names: Iterable[str] | str) -> "Model":
        """A copy without the constraints, soft or not, that were added under these names."""
        return self._without_names(self.known_names(names))

    def _without_names(self, dropped: Collection[str]) -> Self:
        twin = self.without_rules(dropped)
        if any(wish.name in dropped for wish in self._wishes):
            twin._wishes = [wish for wish in self._wishes if wish.name not in dropped]
            twin._ranks_penalty &= bool(twin._wishes)
            twin._refresh()
        return twin

    def without_rules(self, names: Collection[str], about_penalty: bool = False) -> Self:
        """A copy without the groups of these names, and perhaps the constraints on the penalty. Soft ones stay."""

        def stays(entry: Entry) -> bool:
            return entry.group not in names and not (about_penalty and entry.written is not None)

        twin = self.copy()
        if names or (about_penalty and self._entries.mentions_penalty):
            twin._entries = ConstraintList(filter(stays, self._entries))
            twin.rule_count = sum(map(stays, self._entries[: self.rule_count]))
        return twin

    def unnamed_about_penalty(self) -> list[Constraint]:
        """The constraints that mention the penalty and are in no group."""
        return [entry.constraint for entry in self._entries if entry.written is not None and entry.group is None]

    def known_names(self, names: object) -> set[str]:
        """One name or lists of them, as a set. A name that no constraint has is refused."""
        given = set(map(str, flatten([names])))
        known = {*self.groups, *(wish.name for wish in self._wishes if wish.name is not None)} if given else ()
        for name in sorted(given.difference(known)):
            nearest = ", ".join(map(repr, get_close_matches(name, known, 3, cutoff=0)))
            advice = f"the nearest names are {nearest}" if nearest else self._how_to_name
            raise ModelError(f"no constraint has the name {name!r:.80}; {advice}")
        return given

    def without_objective(self) -> "Model":
        """A model with the same solutions, none of them preferred."""
        if self.objective is None:
            return self
        twin = self.given(Defined([goal.expression for goal in self.goals]))
        twin._goals, twin._ranks_penalty = (), False
        vars(twin).update(goals=(), objective=None, maximizing=False, cost=None)
        return twin

    def as_good_as(self, solution: Solution) -> "Model":
        """A model without an objective, whose solutions have the same objective as this one."""
        return self.without_objective().given(goal.expression == solution[goal.expression] for goal in self.goals)

    # Reading the model and its solutions

    def objective_in(self, solution: Solution) -> Objective | None:
        """A number; or a tuple, for ranked objectives; or None, without an objective."""
        values = tuple(int(solution[goal.expression]) for goal in self.goals)
        return values if len(values) > 1 else values[0] if values else None

    def broken_by(self, solution: Solution) -> dict[str, int]:
        """The total weight of the broken soft constraints of each name. One without a name goes by its text."""
        broken, value_of = defaultdict[str, list[Wish]](list), Evaluation(solution)
        for wish in self._wishes:
            if not value_of[wish.constraint]:
                broken[summary(wish.constraint) if wish.name is None else wish.name].append(wish)
        return {
            self.located(name, (wish.constraint for wish in wishes)): sum(wish.weight for wish in wishes)
            for name, wishes in broken.items()
        }

    def located(self, name: str, constraints: Iterable[Constraint]) -> str:
        """The name of a group. If the model has named axes, the name also knows the places of these constraints."""
        return Located.at(name, constraints) if self.has_named_axes else name

    def name_of(self, constraint: Constraint) -> str | None:
        """The name that a constraint was added under."""
        return self._entries.name_of(constraint)

    def describe(self, constraint: Constraint, name: str | None = None) -> str:
        """A constraint in the user's words, under this name or else its own."""
        name, text = name or self.name_of(constraint), summary(constraint)
        if name is None and self.board and (found := clue(constraint)):
            square = self.board.name(found[0])
            return f"{self.board.piece} on {square}" if found[1] else f"{square} is blocked"
        return text if name is None or name == text else f"{with_places(self.located(name, [constraint]))}: {text}"

    def solution(self, values: Sequence[int]) -> Solution:
        """Values in the order of `variables`, as a `Solution`. They are not checked."""
        require_numbered(values)
        self._shared = True
        solution = Solution(
            self.declarations, values.tolist() if isinstance(values, np.ndarray) else values, self.board
        )
        solution.show, solution.model = self.show, self
        return solution

    def position(self, solution: Solution | None = None) -> Position:
        """A solution on the board, or else the placed pieces; either way with the blocked squares."""
        board: Board | None = self.board
        if board is None:
            raise ModelError(f"the model {self.name!r} has no board")
        clues = {found for constraint in self.constraints if (found := clue(constraint))}
        placed = tuple(sorted((square, 1) for square, occupied in clues if occupied))
        empty = Position(board.rows, board.columns, placed, glyphs=board.glyphs, regions=board.regions)
        shown = empty if solution is None else board.position(solution)
        return replace(shown, blocked=frozenset(square for square, occupied in clues if not occupied))

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {self._size} variables, {len(self._entries)} constraints>"


def _not_a_constraint(given: object) -> OperandError:
    if isinstance(given, bool | np.bool_):
        return OperandError(
            f"add() got a plain {given}, which mentions no variable. Python has already compared "
            "two lists or two numbers; if one was an empty sum(), use Sum(), which stays an expression. "
            "For x in {1, 2}, write x.isin({1, 2})"
        )
    return OperandError(f"add() takes constraints, and {given!r:.60} is not one")


class UnknownVariableError(ModelError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])
