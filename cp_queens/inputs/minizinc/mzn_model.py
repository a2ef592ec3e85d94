"""The model of a .mzn file. To drop one of the file's constraints, it has MiniZinc flatten the file again."""

from __future__ import annotations

from collections.abc import Collection, Iterable, MutableMapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, cast

from cp_queens.inputs.minizinc.notation import HELPER, Notation
from cp_queens.modelling.constraint_list import ConstraintList
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import AnyOf, Constraint, Expression, Sum, Variable, as_constraint
from cp_queens.modelling.goals import Goal
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.model import Model, Node
from cp_queens.modelling.solution import nest
from cp_queens.modelling.variables import Declaration

if TYPE_CHECKING:  # most commands read no MiniZinc
    from cp_queens.inputs.minizinc.parts import Part

Unbounded = Literal["refuse", "restrict", "relax"]
"""What to do with a variable that has no bounds. To restrict is to try only some values, so solutions may be lost. To
relax is to leave it out with its constraints, so solutions may be added."""


class Instance(Protocol):
    """A file with its data."""

    @property
    def declarations(self) -> MutableMapping[Declaration, Sequence[int] | None]: ...

    @property
    def names(self) -> list[str]: ...
    @property
    def unnamed(self) -> list[Part]: ...
    def without(self, dropped: frozenset[str | Part], unbounded: Unbounded) -> MznModel: ...
    def with_switches(self, dropped: frozenset[str | Part], names: Sequence[str]) -> MznModel: ...


class MznModel(Model):
    """A model whose rules are the FlatZinc. Its groups are the named constraints of the text, and those of Python.

    Each flattening gives other domains and other helpers, and so other variables. A model accepts the variables of the
    other models of its instance, and reads them by their names.
    """

    _how_to_name = 'give one in the file, as in: constraint :: "name" x < y;'

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._is_loaded = False

    def comes_from(self, instance: Instance, dropped: frozenset[str | Part], notation: Notation) -> None:
        """Record what the file gave, before the user adds to it."""
        self._instance, self._dropped, self.notation = instance, dropped, notation
        self._file_declarations, self._file_phases = len(self.declarations), len(self.phases)
        self._file_goals, self._is_loaded = self._goals, True
        self._entries = ConstraintList(replace(entry, group=None) for entry in self._entries)
        self.show = notation if notation.flags or notation.members else None
        self._register()

    def _register(self) -> None:
        for name, declaration in self.declarations.items():
            if not self.is_helper(name):
                self._instance.declarations[declaration] = self.notation.members.get(name)

    def is_helper(self, name: str) -> bool:
        """Whether MiniZinc made this variable. Another flattening gives the name to another helper."""
        return name.startswith(HELPER)

    # The groups

    @property
    def file_names(self) -> list[str]:
        """The names of the file's constraints that this model has."""
        return [name for name in self._instance.names if name not in self._dropped]

    @property
    def unnamed_parts(self) -> list[Part]:
        return [part for part in self._instance.unnamed if part not in self._dropped]

    @property
    def groups(self) -> dict[str, list[Constraint]]:
        """A group of the file shows only those of its constraints that kept their name in the FlatZinc."""
        groups = {name: list[Constraint]() for name in self.file_names}
        for rule in self.constraints[: self.rule_count]:
            if (name := self.name_of(rule)) is not None and name in groups:
                groups[name].append(rule)
        for name, added in super().groups.items():
            groups.setdefault(name, []).extend(added)
        return groups

    def without(self, *names: Iterable[str] | str) -> MznModel:
        dropped = self.known_names(names)
        try:
            return self.dropping(dropped)
        except ModelError as error:
            raise ModelError(f"without {', '.join(map(repr, sorted(dropped)))}: {error}") from None

    def dropping(self, dropped: Collection[str | Part], unbounded: Unbounded = "refuse") -> MznModel:
        """A copy without these groups, and these parts of the file that have no name."""
        names, in_file = {each for each in dropped if isinstance(each, str)}, set(self.file_names)
        rest = self._without_names(names)
        if off := {each for each in dropped if each in in_file or each not in names}:
            return rest._added_to(self._instance.without(self._dropped | off, unbounded))
        return rest

    def with_switches(self, names: Sequence[str]) -> Model:
        """A plain model, in which each of these groups of the file is one constraint: that its switch is on."""
        return self._added_to(self._instance.with_switches(self._dropped, names)).as_plain()

    def as_plain(self) -> Model:
        """A copy in which the file's constraints are in no group, so they always hold."""
        plain = Model()
        vars(plain).update({key: value for key, value in vars(self.copy()).items() if key in vars(plain)})
        return plain

    def rules_only(self) -> Self:
        """A copy without the constraints and the objectives that were added to the file's."""
        twin = self.copy()
        twin._entries, twin._goals = ConstraintList(self._entries[: self.rule_count]), self._file_goals
        twin._wishes, twin._ranks_penalty = [], False
        twin._refresh()
        return twin

    def keeping(self, constraints: Iterable[Constraint]) -> Model:
        return self.as_plain().keeping(constraints)

    # The variables of another flattening

    def _added_to(self, twin: MznModel) -> MznModel:
        """Give another flattening all that was added to this one."""
        if not twin._file_declarations and self._file_declarations:
            twin.declare_refuted(self)
        for declaration in list(self.declarations.values())[self._file_declarations :]:
            twin._declare_like(declaration)
        self._register()
        twin._register()
        own = twin._translation(self)
        for entry in self._entries[self.rule_count :]:
            twin.add(as_constraint(own[entry.constraint if entry.written is None else entry.written]), name=entry.group)
        for constraint, weight, name in self._wishes:
            twin.add(as_constraint(own[constraint]), name=name, weight=weight)
        if self._goals is not self._file_goals:
            twin._goals = tuple(Goal(own[each.expression], each.maximizing) for each in self._goals)
        twin.name, twin._ranks_penalty = self.name, self._ranks_penalty
        twin._refresh()
        for phase in self.phases[self._file_phases :]:
            twin.branch(phase.variables, phase.order, phase.values)
        return twin

    def declare_refuted(self, like: MznModel | None = None) -> None:
        """FlatZinc has no variables if MiniZinc finds that there is no solution. Declare those that the text has."""
        if self.declarations or all(rule.evaluate({}) for rule in self.constraints[: self.rule_count]):
            return
        if like is None:
            like = self._instance.without(frozenset([*self._instance.names, *self._instance.unnamed]), "restrict")
        for declaration in list(like.declarations.values())[: like._file_declarations]:
            self._declare_like(declaration)
        self.hidden, self.notation, self.show = like.hidden, like.notation, like.show
        self._file_declarations = len(self.declarations)
        self._register()

    def __getitem__(self, name: str) -> Any:
        if name not in self.declarations:
            self.declare_refuted()
        return super().__getitem__(name)

    def _declare_like(self, other: Declaration) -> None:
        domain = other.domain if other.domains is None else nest(other.domains, other.shape)
        self._declare(other.name, other.shape, domain, other.boolean, other.labels)

    def own(self, expressions: list[Node]) -> list[Node]:
        if not self._is_loaded:
            return expressions
        try:
            self.require_own(each for each in expressions if isinstance(each, Expression))
        except ModelError:
            own = self._translation()
            return [cast(Node, own[each]) if isinstance(each, Expression) else each for each in expressions]
        return expressions

    def _translation(self, other: MznModel | None = None) -> Fold[Expression]:
        """For an expression over the variables of another flattening, the same over this model's."""

        def translated(node: Expression, terms: list[Expression]) -> Expression:
            if isinstance(node, Variable):
                return self._namesake(node)
            if isinstance(node, Sum):
                return Sum.weighted(zip(node.weights, terms), node.constant)
            return node.with_terms(terms) if terms else node

        fold = Fold(translated)
        for theirs, mine in zip(other._file_goals if other else (), self._file_goals):
            objective = theirs.expression
            if not (isinstance(objective, Variable) and objective.declaration in self._instance.declarations):
                fold[objective] = mine.expression
        return fold

    def _namesake(self, x: Variable) -> Expression:
        theirs, known = x.declaration, self._instance.declarations
        if self.declarations.get(theirs.name) is theirs:
            return x
        if theirs not in known:
            raise ModelError(f"the variable {theirs.name!r} belongs to another model")
        self[theirs.name]
        mine, position = self.declarations[theirs.name], x.index - theirs.start
        if (members := self.notation.members.get(mine.name)) is not None:  # MiniZinc leaves out what cannot be a member
            their_members = known[theirs] or ()
            row, column = divmod(position, len(their_members))
            if their_members[column] not in members:
                return AnyOf([])
            position = row * len(members) + members.index(their_members[column])
        return mine.variable(position)
