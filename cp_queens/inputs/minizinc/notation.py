"""Sets and optional values as MiniZinc writes them. In a model they are booleans, and integers with flags."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from cp_queens.modelling.solution import Solution, nest

HELPER = "X_INTRODUCED_"
"""MiniZinc's own variables have names that begin so. No message shows them."""


@dataclass(frozen=True)
class Notation:
    """Shows a solution with its sets as sets, and with `<>` for an absent value."""

    flags: Mapping[str, str]
    """For each optional variable, the name of the booleans that say where it occurs."""
    members: Mapping[str, Sequence[int]]
    """For each set, the values that it may hold."""
    hidden: Collection[str] = ()

    def __call__(self, solution: Solution) -> str:
        is_whole = all(name in solution.declarations for name in self.hidden)
        names = [name for name in solution if not (is_whole and name in self.hidden)] or list(solution)
        flags = {self.flag_of(name) for name in names}
        return "\n".join(f"{name} = {self._text(name, solution)}" for name in names if name not in flags)

    def flag_of(self, name: str) -> str | None:
        """The name of the flags of an optional array, or of the flag of one element such as `a[0]`."""
        array, bracket, indices = name.partition("[")
        return self.flags[array] + bracket + indices if array in self.flags else self.flags.get(name)

    def _text(self, name: str, solution: Solution) -> str:
        values, shape = solution.part(name), solution.declarations[name].shape
        texts = list(map(str, values))
        if name in self.members:
            members, shape = self.members[name], shape[:-1]
            rows = nest(values, (math.prod(shape), len(members)))
            texts = [f"{{{', '.join(str(m) for m, is_in in zip(members, row) if is_in)}}}" for row in rows]
        elif (flag := self.flag_of(name)) and flag in solution.declarations:
            texts = [text if occurs else "<>" for text, occurs in zip(texts, solution.part(flag))]
        return _bracketed(nest(texts, shape) if shape else texts[0])


Texts = str | Iterable["Texts"]


def _bracketed(value: Texts) -> str:
    return value if isinstance(value, str) else f"[{', '.join(map(_bracketed, value))}]"
