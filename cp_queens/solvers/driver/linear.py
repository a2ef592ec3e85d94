"""Weighted sums of atoms.

An atom is a boolean or an integer of the library, and has a number. A literal is the number of a boolean atom, with a
minus sign for its negation.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

TRUE, FALSE = 1, -1
"""The literals of the atom 1, which is never written."""


@dataclass(frozen=True)
class Linear:
    weights: dict[int, int] = field(default_factory=dict)
    """The weight of each atom. None is 0."""
    constant: int = 0

    def __add__(self, other: "Linear | int") -> "Linear":
        if isinstance(other, int):
            return Linear(self.weights, self.constant + other)
        return combined([(1, self), (1, other)])

    def __sub__(self, other: "Linear | int") -> "Linear":
        return self + other * -1

    def __mul__(self, factor: int) -> "Linear":
        return combined([(factor, self)])


def combined(parts: Iterable[tuple[int, Linear]], constant: int = 0) -> Linear:
    weights: dict[int, int] = {}
    for factor, part in parts:
        constant += factor * part.constant
        for atom, weight in part.weights.items():
            weights[atom] = weights.get(atom, 0) + factor * weight
    return Linear({atom: weight for atom, weight in weights.items() if weight}, constant)


def weighted(literals: Iterable[tuple[int, int]]) -> Linear:
    """The sum of the weights whose literals are true. Each pair is a weight and a literal."""
    weights: dict[int, int] = {}
    constant = 0
    for weight, literal in literals:
        if literal < 0:
            constant, weight, literal = constant + weight, -weight, -literal
        weights[literal] = weights.get(literal, 0) + weight
    constant += weights.pop(TRUE, 0)
    return Linear({atom: weight for atom, weight in weights.items() if weight}, constant)


def how_many(literals: Iterable[int]) -> Linear:
    return weighted((1, literal) for literal in literals)
