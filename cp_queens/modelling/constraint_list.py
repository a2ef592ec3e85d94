"""The constraints of a model that are not soft, in the order in which they were added."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import cast

from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.goals import with_penalty


@dataclass(slots=True, eq=False)
class Entry:
    """One constraint in a model. The same constraint may be added several times, under several names.

    Copies of a model share their entries, so none is ever changed. A frozen class would be slower to make.
    """

    constraint: Constraint
    name: str | None = None
    group: str | None = None
    """The name by which `without` drops the entry. It is `name`, except in the rules that a MiniZinc file gave."""
    written: Constraint | None = None
    """If the constraint mentions the penalty, its form before the penalty was replaced by the current total."""


class ConstraintList:
    """A list of entries. What is worked out from them is kept until the list changes."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries = list(entries)
        self.mentions_penalty = any(entry.written is not None for entry in self._entries)
        self._constraints: tuple[Constraint, ...] | None = None
        self._names: dict[Constraint, str] | None = None

    def extend(self, entries: Iterable[Entry], mentions_penalty: bool) -> None:
        self._entries += entries
        self.mentions_penalty |= mentions_penalty
        self._constraints = self._names = None

    def copy(self) -> "ConstraintList":
        twin = object.__new__(ConstraintList)
        vars(twin).update(vars(self), _entries=self._entries.copy())
        return twin

    def with_penalty(self, penalty: Expression) -> "ConstraintList":
        """A copy in which the constraints that mention the penalty have this expression in its place."""
        current = with_penalty(penalty)
        return ConstraintList(
            entry if entry.written is None else replace(entry, constraint=cast(Constraint, current[entry.written]))
            for entry in self._entries
        )

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        if self._constraints is None:
            self._constraints = tuple([entry.constraint for entry in self._entries])
        return self._constraints

    def name_of(self, constraint: Constraint) -> str | None:
        """The last name that the constraint was added under."""
        if self._names is None:
            self._names = {entry.constraint: entry.name for entry in self._entries if entry.name is not None}
        return self._names.get(constraint)

    def __getitem__(self, places: slice) -> list[Entry]:
        return self._entries[places]

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[type, tuple[list[Entry]]]:
        return ConstraintList, (self._entries,)
