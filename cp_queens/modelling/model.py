"""A model: variables, constraints, and perhaps an objective and a board."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from cp_queens.modelling.arrays import Array, Views
from cp_queens.modelling.board import Board, clue
from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import LimitError, ModelError, OperandError
from cp_queens.modelling.expressions import Constraint, Expression, Sum, Variable, as_expression, leaves
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.labels import Labels
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.phases import Phase
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import Position
from cp_queens.modelling.variables import Declaration, Variables, as_domain, as_domains, as_shape

MAX_VARIABLES = 20_000_000


@displayed
class Model:
    """Owns its variables, and collects the constraints on them."""

    def __init__(self, name: str = "model") -> None:
        if not isinstance(name, str):
            raise OperandError(
                f"Model takes a name, not {name!r:.60}. For constraints, write model = Model(), then model.add(...)"
            )
        self.name = name
        self.objective: Expression | None = None
        self.maximizing = False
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
        self._constraints: list[Constraint] = []
        self._names: dict[Constraint, str] = {}
        self._variables: Variables | None = None
        self._size = 0
        self._board: Board | None = None
        self._shared = False
        self._checked: set[Expression] = set()
        """The nodes of large expressions that were accepted. Later constraints often share them."""

    # Variables

    def int_var(self, name: str, domain: Iterable[int]) -> Any:
        return self._declare(name, (), domain)

    def bool_var(self, name: str) -> Any:
        return self._declare(name, (), range(2), boolean=True)

    def int_vars(self, name: str, shape: int | Sequence[int], domain: Iterable[Any]) -> Any:
        return self._declare(name, shape, domain)

    def bool_vars(self, name: str, shape: int | Sequence[int]) -> Any:
        return self._declare(name, shape, range(2), boolean=True)

    def enum_var(self, name: str, labels: Iterable[Any]) -> Any:
        return self.enum_vars(name, (), labels)

    def enum_vars(self, name: str, shape: int | Sequence[int], labels: Iterable[Any]) -> Any:
        """Variables whose values are strings, or the members of an `Enum`."""
        names = Labels.of(labels, name)
        return self._declare(name, shape, range(len(names)), labels=names)

    def _declare(self, name: str, shape: Any, domain: Any, boolean: bool = False, labels: Labels | None = None) -> Any:
        if not isinstance(name, str) or not name:
            raise ModelError(f"a variable needs a name first, such as 'x', not {name!r}")
        if name in self.declarations:
            raise ModelError(f"the model already has a variable named {name!r}")
        lengths = as_shape(shape, name)
        first, *others = domains = as_domains(domain, lengths, name)
        if alike := all(other == first for other in others):
            whole = first
        else:
            whole = as_domain(range(min(each[0] for each in domains), max(each[-1] for each in domains) + 1), name)
        declaration = Declaration(name, lengths, whole, self._size, boolean, None if alike else domains, labels)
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
        if self._variables is None:
            self._variables = Variables(self.declarations.values())
        return self._variables

    def __getitem__(self, name: str) -> Any:
        if name not in self.declarations:
            raise UnknownVariableError(
                f"the model has no variable {name!r}; it has {shorten(', '.join(self.declarations)) or 'none'}"
            )
        declaration = self.declarations[name]
        if declaration.labels:
            return (
                Array(declaration.labelled).reshape(declaration.shape) if declaration.shape else declaration.labelled[0]
            )
        if not declaration.shape:
            return declaration.variable(0)
        return Views(declaration, np.arange(declaration.size).reshape(declaration.shape))

    def __contains__(self, name: object) -> bool:
        return name in self.declarations

    # Constraints, the objective and the board

    def add(self, *constraints: Any, name: str | None = None) -> None:
        """Add constraints, or arrays, lists and generators of them. `name` is shown in reports."""
        added = leaves(constraints[0] if len(constraints) == 1 and type(constraints[0]) is list else constraints)
        for constraint in added:
            if isinstance(constraint, bool | np.bool_):
                raise OperandError(
                    f"add() got a plain {constraint}, which mentions no variable. Python has already compared "
                    "two lists or two numbers; if one was an empty sum(), use Sum(), which stays an expression. "
                    "For x in {1, 2}, write x.isin({1, 2})"
                )
            if not isinstance(constraint, Constraint):
                raise OperandError(f"add() takes constraints, and {constraint!r:.60} is not one")
        self.require_own(added)
        self._constraints += added
        if name is not None:
            self._names.update(dict.fromkeys(added, str(name)))

    def __iadd__(self, constraints: Any) -> Self:
        self.add(constraints)
        return self

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return tuple(self._constraints)

    def minimize(self, objective: Expression | int) -> None:
        self._aim(objective, maximizing=False)

    def maximize(self, objective: Expression | int) -> None:
        self._aim(objective, maximizing=True)

    def _aim(self, objective: object, maximizing: bool) -> None:
        expression = as_expression(objective)
        self.require_own([expression])
        self.objective, self.maximizing = expression, maximizing

    def branch(self, variables: Any, order: str = "input", values: str = "input") -> None:
        """Say how to search. Each call adds a phase. It never changes the set of solutions."""
        phase = Phase.of(variables, order, values)
        self.require_own(phase.variables)
        self.phases += (phase,)

    @property
    def cost(self) -> Expression | None:
        """The objective as a number to minimise."""
        return None if self.objective is None else Sum([self.objective]) * (-1 if self.maximizing else 1)

    @property
    def board(self) -> Any:
        """The `Board` that shows a solution, or None."""
        return self._board

    @board.setter
    def board(self, board: Board | None) -> None:
        if board is not None:
            if not isinstance(board, Board):
                raise OperandError("model.board must be Board.of_columns(...) or Board.of_squares(...)")
            cells = board.cells.flat
            self.require_own(cells[:1] if isinstance(cells, Views) else cells)
        self._board = board

    def require_own(self, expressions: Iterable[Expression]) -> None:
        """Refuse expressions that use another model's variables."""
        stack = list(expressions)
        seen = set(stack)
        while stack:
            node = stack.pop()
            if not hasattr(node, "terms"):
                raise ModelError(f"{type(node).__name__} must define `terms`: the expressions it is about")
            owner: Any = node if isinstance(node, Variable) else node.terms
            if not isinstance(owner, Variable | Views):
                stack += (fresh := set(node.operands) - seen - self._checked)
                seen |= fresh
            elif self.declarations.get(owner.declaration.name) is not owner.declaration:
                raise ModelError(f"the variable {owner.declaration.name!r} belongs to another model")
        if len(seen) > 1000:
            self._checked |= seen

    # Related models

    def copy(self) -> "Model":
        """An independent model, which accepts the variables that it was copied with."""
        self._shared = True
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _constraints=list(self._constraints), _names=dict(self._names), _checked=set())
        return twin

    __copy__ = copy

    def __getstate__(self) -> tuple[list[Expression], dict[str, Any]]:
        """Pickle recurses. With each node stored after its operands, it never has to go deep."""
        nodes: dict[Expression, None] = {}
        for root in [*self._constraints, *([] if self.objective is None else [self.objective])]:
            if not isinstance(root.terms, Views):
                nodes.update(dict.fromkeys(bottom_up(root, nodes.__contains__)))
        return list(nodes), {**vars(self), "_checked": set()}

    def __setstate__(self, state: tuple[list[Expression], dict[str, Any]]) -> None:
        vars(self).update(state[1])

    def given(self, *constraints: Any) -> "Model":
        """A copy with more constraints."""
        twin = self.copy()
        twin.add(*constraints)
        return twin

    def keeping(self, constraints: Iterable[Constraint]) -> "Model":
        """A copy with only these of its constraints."""
        twin = self.copy()
        twin._constraints, twin.rule_count = list(constraints), 0
        return twin

    def without_objective(self) -> "Model":
        """A model with the same solutions, none of them preferred."""
        if self.objective is None:
            return self
        twin = self.given(Defined([self.objective]))
        twin.objective = None
        return twin

    # Reading the model and its solutions

    def name_of(self, constraint: Constraint) -> str | None:
        """The name that a constraint was added under."""
        return self._names.get(constraint)

    def describe(self, constraint: Constraint) -> str:
        """A constraint in the user's words."""
        name, text = self.name_of(constraint), shorten(str(constraint))
        if name is None and self.board and (found := clue(constraint)):
            square = self.board.name(found[0])
            return f"{self.board.piece} on {square}" if found[1] else f"{square} is blocked"
        return text if name is None or name == text else f"{name}: {text}"

    def solution(self, values: Sequence[int]) -> Solution:
        """Values in the order of `variables`, as a `Solution`. They are not checked."""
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
        clues = {found for constraint in self._constraints if (found := clue(constraint))}
        placed = tuple(sorted((square, 1) for square, occupied in clues if occupied))
        empty = Position(board.rows, board.columns, placed, glyphs=board.glyphs, regions=board.regions)
        shown = empty if solution is None else board.position(solution)
        return replace(shown, blocked=frozenset(square for square, occupied in clues if not occupied))

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {self._size} variables, {len(self._constraints)} constraints>"


class UnknownVariableError(ModelError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])
