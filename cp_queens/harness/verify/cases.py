"""A model that is kept as source text, so that it can be printed, sent to another process, and made smaller."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cp_queens.harness.verify import state
from cp_queens.harness.verify.templates import NAMES
from cp_queens.modelling.model import Model

MAX_BRUTE_FORCE = 400
"""A model with at most this many assignments is small."""

Domain = Sequence[Any] | None
"""Numbers or labels. None stands for a boolean."""


@dataclass(frozen=True)
class Tree:
    """An expression, as pieces of text and the expressions between them."""

    parts: tuple["str | Tree", ...]
    boolean: bool

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def simpler(self) -> Iterator["Tree"]:
        """Smaller trees that could stand in its place."""
        for i, child in enumerate(self.parts):
            if isinstance(child, Tree):
                if child.boolean or not self.boolean:
                    yield child
                for smaller in child.simpler():
                    yield replace(self, parts=(*self.parts[:i], smaller, *self.parts[i + 1 :]))


@dataclass(frozen=True)
class Case:
    domains: Mapping[str, Domain]
    constraints: tuple[Tree, ...]
    objective: Tree | None = None
    sense: str = "minimize"
    planted: Mapping[str, int] = field(default_factory=dict)
    """The assignment that the constraints were written for. Only the oracle says whether it is a solution."""
    wishes: tuple[Tree, ...] = ()
    """Soft constraints, with the weights 1, 2 and so on. Their penalty ranks before the objective."""
    state: int | None = None
    """The value that the model gives to `state`, which its predicates read."""
    number: int = 0
    """The case's place in the run. It chooses the hint and the other questions, which so stay as the model shrinks."""

    @property
    def small(self) -> bool:
        return assignments(self.domains) <= MAX_BRUTE_FORCE

    @property
    def _body(self) -> list[str]:
        return [
            *([] if self.state is None else [f"state.change({self.state})"]),
            "model = Model()",
            *(f"{x} = model.{_declaration(x, domain)}" for x, domain in self.domains.items()),
            *(f"model.add({constraint})" for constraint in self.constraints),
            *(f"model.add({wish}, weight={weight})" for weight, wish in enumerate(self.wishes, 1)),
            *([f"model.{self.sense}({self.objective})"] if self.objective else []),
        ]

    @property
    def source(self) -> str:
        """A model file, which `--model` takes."""
        body = "".join(f"    {line}\n" for line in self._body)
        used = ", ".join(sorted({"Model", *NAMES.keys() & re.findall(r"\w+", body)}))
        imports = f"from cp_queens import {used}\n"
        if self.state is not None:
            imports += f"from {state.__package__} import state\n"
        return f"{imports}\n\ndef build() -> Model:\n{body}    return model\n"

    def build(self) -> Model:
        names: dict[str, Any] = {**NAMES, "Model": Model, "state": state}
        exec("\n".join(self._body), names)  # this is our own text, and the same text that a failure prints
        model: Model = names["model"]
        return model

    def simpler(self) -> Iterator["Case"]:
        """Cases that are one step smaller, with the largest steps first."""
        mentioned = set(re.findall(r"\w+", " ".join(map(str, (*self.constraints, *self.wishes, self.objective)))))
        for unused in [name for name in self.domains if name not in mentioned]:
            yield replace(self, domains={x: values for x, values in self.domains.items() if x != unused})
        for i in range(len(self.constraints)):
            yield replace(self, constraints=self.constraints[:i] + self.constraints[i + 1 :])
        for i in range(len(self.wishes)):
            yield replace(self, wishes=self.wishes[:i] + self.wishes[i + 1 :])
        if self.objective:
            yield from (replace(self, objective=smaller) for smaller in (None, *self.objective.simpler()))
        for i, constraint in enumerate(self.constraints):
            for smaller in constraint.simpler():
                yield replace(self, constraints=(*self.constraints[:i], smaller, *self.constraints[i + 1 :]))
        for name, domain in self.domains.items():
            yield from (replace(self, domains={**self.domains, name: fewer}) for fewer in _narrower(domain or ()))


def _declaration(name: str, domain: Domain) -> str:
    if domain is None:
        return f'bool_var("{name}")'
    return f'{"enum" if isinstance(domain[0], str) else "int"}_var("{name}", {domain})'


def assignments(domains: Mapping[str, Domain]) -> int:
    return math.prod(2 if domain is None else len(domain) for domain in domains.values())


def _narrower(domain: Sequence[Any]) -> Iterator[Sequence[int]]:
    """A long domain loses a half, and a short one loses a value. Labels stay, because the constraints name them."""
    if len(domain) > 10:
        yield from (domain[: len(domain) // 2], domain[len(domain) // 2 :])
    elif len(domain) > 1 and not isinstance(domain[0], str):
        yield from ([value for value in domain if value != dropped] for dropped in domain)
