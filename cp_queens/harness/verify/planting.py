"""Draws variables and expressions around one assignment, the planted one, so that a constraint can be made to hold.

A template is filled in three steps. First its terms are drawn freely. Then values are tried in its slots until the
template has the value that is wanted. Last, each term is shifted or negated to take the value that its slot needs.
"""

import random
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from cp_queens.harness.verify import templates
from cp_queens.harness.verify.cases import Domain, Tree, assignments
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import RELATIONS, Constant

MAX_ATTEMPTS = 2000
FREE_ATTEMPTS = 6
"""The first attempts change only the constants, and leave the terms as they were drawn."""
SIZES = (1, *(2, 2, 2, 3, 3, 3, 4, 4, 5) * 2)
WEIGHTS = (-7, -3, -3, -2, -2, -1, -1, 0, 1, 2, 2, 3, 5, 1009)

_SLOT = re.compile(r"\b([NBITKWR])\b")


class Term(NamedTuple):
    tree: Tree
    value: int | None
    """Under the planted assignment. None means undefined."""


class Planter:
    """A planter declares variables as its terms need them, while the model has at most `room` assignments."""

    def __init__(self, chance: random.Random, room: int, variables: int) -> None:
        self.chance, self.room, self.variables = chance, room, variables
        self.domains: dict[str, Domain] = {}
        self.planted: dict[str, int] = {}
        self._values_in_use = chance.sample(range(-7, 8), max(SIZES) + 1)
        self._waiting: list[str] = []

    def declare(self, domain: Domain, value: int | None = None) -> Term:
        name = f"{'b' if domain is None else 'x'}{len(self.domains)}"
        self.domains[name] = domain
        self.planted[name] = self.chance.choice(domain or (0, 1)) if value is None else value
        return self.named(name)

    def named(self, name: str) -> Term:
        return Term(Tree((name,), self.domains[name] is None), self.planted[name])

    def variable(self) -> Term:
        """A new variable or a declared one. The declared ones mostly take turns, so that few terms cancel out."""
        chance, size = self.chance, self.chance.choice(SIZES)
        if not self.domains or (chance.random() * self.variables > len(self.domains) - 1 and self._fits(max(size, 2))):
            return self.declare(None if chance.random() < 0.25 else self.domain(size))
        if chance.random() < 0.2:
            return self.named(chance.choice(list(self.domains)))
        self._waiting = self._waiting or chance.sample(list(self.domains), len(self.domains))
        return self.named(self._waiting.pop())

    def domain(self, size: int) -> Sequence[int]:
        """Domains with holes draw from the same few values, so that variables can be equal."""
        if self.chance.random() < 0.75:
            return sorted(self.chance.sample(self._values_in_use[: size + 1], size))
        low = self.chance.randint(-3, 1)
        return range(low, low + size)

    def number(self, depth: int) -> Term:
        """A random integer term that is nearly always defined under the planted assignment."""
        if depth <= 0:
            return self.variable()
        return self.fill(self._template(templates.NUMBERS), depth, steer=self.chance.random() < 0.9)

    def constraint(self, truth: bool, depth: int) -> Term:
        """A random constraint that has this truth value under the planted assignment."""
        if depth > 0:
            negate = self.chance.random() < 0.25
            term = self.fill(self._template(templates.CONSTRAINTS), depth, truth=truth != negate)
        elif not (term := self.variable()).tree.boolean:
            term = self.fill("(N R T)", 0, truth=truth)
        return term if term.value == truth else _negated(term)

    def fill(self, template: str, depth: int, *given: Term, truth: bool | None = None, steer: bool = True) -> Term:
        """The template with its slots filled, starting with the `given` terms.

        It is steered to have this `truth`. Without one it is a number, and is steered to be defined.
        """
        chance, (*pieces, last) = self.chance, _SLOT.split(template)
        texts = [*pieces[::2], last]
        slots = [chance.choice("NK") if slot == "T" else slot for slot in pieces[1::2]]
        places = [i for i, slot in enumerate(slots) if slot in "NB"]
        terms = dict(zip(places, given))
        terms |= {i: self._term(slots[i], depth - chance.randint(1, 2)) for i in places[len(given) :]}
        lists = _index_lists(texts, slots)
        found = None
        for attempt in range(min(100 * len(slots) ** 2 + 1, MAX_ATTEMPTS)):
            values = self._values(slots, terms, lists, change=(attempt - FREE_ATTEMPTS) / 20)
            with suppress(ModelError):  # a class may refuse some constants, such as a negative exponent
                found = values, _value("".join(_between(texts, list(map(_literal, slots, values)))))
                if not steer or (found[1] is not None and truth in (None, found[1])):
                    break
        if found is None:
            raise ModelError(f"no values were found that the template {template} takes")
        values, value = found
        fillings: list[str | Tree] = list(map(str, values))
        for i, term in terms.items():
            fillings[i] = self._steered(term, values[i], slots[i] == "B")
        for indices, length in lists:
            for i in indices:
                fillings[i] = self._index(values[i], length)
        return Term(Tree(_between(texts, fillings), truth is not None), value)

    def _fits(self, size: int) -> bool:
        return assignments(self.domains) * size <= self.room

    def _template(self, groups: Sequence[Sequence[str]]) -> str:
        return self.chance.choice(self.chance.choice(groups))

    def _term(self, slot: str, depth: int) -> Term:
        return self.constraint(self.chance.random() < 0.5, depth) if slot == "B" else self.number(depth)

    def _values(
        self, slots: Sequence[str], terms: dict[int, Term], lists: Sequence[tuple[list[int], int]], change: float
    ) -> list[Any]:
        """A value for each slot. A term keeps its own value, except with the probability `change`."""
        chance, values = self.chance, dict[int, Any]()
        low, high = chance.choice([(0, 1), (0, 2), (0, 3), (-2, 3)])
        for i, term in terms.items():
            other = chance.randint(0, 1) if slots[i] == "B" else chance.randint(low, high)
            values[i] = other if chance.random() < change else term.value
        for places, length in lists:
            for i, index in zip(places, chance.sample(range(length), len(places))):
                values[i] = index if chance.random() < 0.9 else chance.randint(-1, length)
        # A constant matters most where it is near the value of a term.
        near = [value for value in values.values() if value is not None and abs(value) < 10] or [0]
        for i, slot in enumerate(slots):
            if slot == "K" and chance.random() < 0.6:
                values[i] = chance.choice(near) + chance.choice([-1, 0, 0, 1])
            elif slot == "K":
                values[i] = chance.randint(-2, 3)
            elif slot in "WR":
                values[i] = chance.choice(WEIGHTS if slot == "W" else [*RELATIONS, "!="])
        return [values[i] for i in range(len(slots))]

    def _steered(self, term: Term, value: int | None, boolean: bool) -> Tree:
        """The term, changed so that it has this value under the planted assignment."""
        if term.value == value or value is None:
            return term.tree
        if boolean:
            return _negated(term).tree
        if term.value is None:
            return self._steered(self.variable(), value, boolean)
        return Tree(("(", term.tree, f" {'+' if value > term.value else '-'} {abs(value - term.value)})"), False)

    def _index(self, value: int, length: int) -> Tree:
        domain = {*range(length), value, self.chance.choice([-1, length, *[value] * 8])}
        if self.chance.random() < 0.9 and self._fits(len(domain)):
            return self.declare(sorted(domain), value).tree
        return self._steered(self.variable(), value, False)


def _negated(term: Term) -> Term:
    return Term(Tree(("(~", term.tree, ")"), True), int(not term.value))


Filling = TypeVar("Filling", bound=str | Tree)


def _between(texts: Sequence[str], fillings: Sequence[Filling]) -> tuple[str | Filling, ...]:
    return (*(part for pair in zip(texts, fillings) for part in pair), texts[-1])


def _index_lists(texts: Sequence[str], slots: Sequence[str]) -> list[tuple[list[int], int]]:
    """For each list that has I slots: their places among all slots, and the length of the list."""
    lists, first = [], 0
    for items in re.split(r"[][]", "?".join(text.replace("?", "") for text in texts)):
        inside = range(first, first := first + items.count("?"))
        if places := [i for i in inside if slots[i] == "I"]:
            lists.append((places, max(items.count(",") + 1, len(places))))
    return lists


def _literal(slot: str, value: object) -> str:
    """An expression without variables, which has this value and fits this slot."""
    if slot == "B":
        return "AllOf([])" if value else "AnyOf([])"
    if slot in "NI":
        return "(Constant(0) // 0)" if value is None else f"Constant({value})"
    return str(value)


@lru_cache(maxsize=10_000)
def _value(text: str) -> int | None:
    value: int | None = eval(text, {**templates.NAMES, "Constant": Constant}).evaluate({})
    return value
