"""Small random models over the whole language. Each is kept as source text, so a failing one can be rerun."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from cp_queens.modelling.expressions import RELATIONS, AllOf, AnyOf, Sum
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.model import Model

_API = (AllDifferent, AllOf, AnyOf, Count, Element, LexLessEq, Max, Min, Model, Predicate, Sum, Table)

# In a template, N is a number, B a constraint, T a number or an int, K an int, W a weight, and R a relation.
NUMBERS = (
    *("(N + T)", "(T - N)", "(W * N)", "(N * N)", "(N // T)", "(T // N)", "(N % T)", "(T % N)", "(-N)", "abs(N)"),
    *("Sum([N, T, T])", "(W * N + W * N + W * N)", "Min([N, T])", "Max([N, T, T])", "Count([N, T, T], T)"),
    *("Element([T, T, T], N)", "Element([K, K], N)", "B", "Sum([B, B, B])", "Sum([])"),
)
CONSTRAINTS = (
    *("(N R T)", "(N R N)", "(N R T)", "(N + N + N R K)", "(B & B)", "(B | B)", "(B ^ B)", "(~B)", "B.implies(B)"),
    *("AllOf([B, B, B])", "AnyOf([B, B, B])", "AllOf([])", "AnyOf([])", "(Sum([B, B, B]) R 1)"),
    *("AllDifferent([N, T])", "AllDifferent([N, N, N])", "AllDifferent([N + K, N + K, T, T])"),
    *("Table([N, T], [(K, K), (K, K), (K, K), (K, K)])", "(~Table([N, N, T], [(K, K, K), (K, K, K)]))"),
    *("Table([N], [])", "LexLessEq([N, T], [T, T])", "LexLessEq([N, T], [T])", "LexLessEq([N], [T, T])"),
    *("Predicate(lambda a, b: (a * b + a) % 3 != 1, [N, T])", "Predicate(lambda *v: sum(v) > 0, [N, N, N])"),
)
_SLOT = re.compile(r"\b[NBTKWR]\b")


@dataclass(frozen=True)
class Tree:
    """An expression's text, with `{}` where each child goes."""

    text: str
    boolean: bool
    children: tuple["Tree", ...] = ()

    def __str__(self) -> str:
        return self.text.format(*self.children)

    def simpler(self) -> Iterator["Tree"]:
        """Trees that could stand in its place, and are smaller."""
        for i, child in enumerate(self.children):
            if child.boolean or not self.boolean:
                yield child
            for smaller in child.simpler():
                yield replace(self, children=(*self.children[:i], smaller, *self.children[i + 1 :]))


@dataclass(frozen=True)
class RandomModel:
    domains: dict[str, list[int] | None]
    """None for a boolean."""
    constraints: tuple[Tree, ...]
    objective: Tree | None = None
    sense: str = "minimize"

    @property
    def _body(self) -> list[str]:
        return [
            "model = Model()",
            *(
                f'{x} = model.bool_var("{x}")' if domain is None else f'{x} = model.int_var("{x}", {domain})'
                for x, domain in self.domains.items()
            ),
            *(f"model.add({constraint})" for constraint in self.constraints),
            *([f"model.{self.sense}({self.objective})"] if self.objective else []),
        ]

    @property
    def source(self) -> str:
        """A model file, which `--model` takes."""
        body = "".join(f"    {line}\n" for line in self._body)
        used = ", ".join(kind.__name__ for kind in _API if re.search(rf"\b{kind.__name__}\(", body))
        return f"from cp_queens import {used}\n\n\ndef build(n: int) -> Model:\n{body}    return model\n"

    def build(self) -> Model:
        names: dict[str, Any] = {kind.__name__: kind for kind in _API}
        exec("\n".join(self._body), names)  # our own text, and the very text that a failure prints
        model: Model = names["model"]
        return model

    def simpler(self) -> Iterator["RandomModel"]:
        """Models that are one step smaller."""
        if self.objective:
            yield from (replace(self, objective=smaller) for smaller in (None, *self.objective.simpler()))
        for i, constraint in enumerate(self.constraints):
            for smaller in ((), *((tree,) for tree in constraint.simpler())):
                yield replace(self, constraints=(*self.constraints[:i], *smaller, *self.constraints[i + 1 :]))
        mentioned = set(re.findall(r"\w+", " ".join(map(str, (*self.constraints, self.objective)))))
        for name, domain in self.domains.items():
            if name not in mentioned:
                yield replace(self, domains={x: values for x, values in self.domains.items() if x != name})
            for value in domain if domain and len(domain) > 1 else ():
                yield replace(self, domains={**self.domains, name: [v for v in domain or () if v != value]})


def random_model(chance: random.Random) -> RandomModel:
    numbers, flags = ["x", "y", "z", "w"][: chance.randint(1, 4)], ["p", "q"][: chance.randint(0, 2)]
    domains: dict[str, list[int] | None] = {}
    for name in numbers:
        size, low = chance.randint(1, 7 - len(numbers)), chance.randint(-3, 1)
        domains[name] = sorted(chance.sample(range(-4, 6), size) if chance.random() < 0.4 else range(low, low + size))

    def tree(boolean: bool, depth: int) -> Tree:
        if depth <= 0 and not boolean:
            return Tree(chance.choice(numbers + numbers + flags), False)
        if depth <= 0 and flags and chance.random() < 0.5:
            return Tree(chance.choice(flags), True)
        children: list[Tree] = []

        def fill(slot: re.Match[str]) -> str:
            kind = chance.choice("NK") if slot[0] == "T" else slot[0]
            if kind in "NB":
                children.append(tree(kind == "B", depth - chance.randint(1, 2)))
                return "{}"
            if kind == "R":
                return chance.choice(list(RELATIONS))
            return str(chance.choice([-3, -1, 0, 2, 5, 1009]) if kind == "W" else chance.randint(-2, 3))

        template = "(N R T)" if depth <= 0 else chance.choice(CONSTRAINTS if boolean else NUMBERS)
        return Tree(_SLOT.sub(fill, template), boolean, tuple(children))

    constraints = tuple(tree(True, chance.randint(1, 3)) for _ in range(chance.choice([1, 1, 2, 2, 3])))
    objective = tree(False, chance.randint(0, 2)) if chance.random() < 0.3 else None
    return RandomModel(domains | dict.fromkeys(flags), constraints, objective, chance.choice(["minimize", "maximize"]))
