"""The one judge of what a run claims, against the evidence. `compare`, `verify` and `bench` all ask it."""

import math
from dataclasses import dataclass
from typing import Literal

Contradiction = Literal["no solution", "bound", "count"]


@dataclass(frozen=True)
class Knowledge:
    """What is said about the solutions of one model. A cost is the objective, with the sign that makes less better."""

    at_least: int = 0
    at_most: float = math.inf
    best: float = math.inf
    """Some solution has this cost."""
    bound: float = -math.inf
    """No solution costs less."""

    @staticmethod
    def counted(count: int) -> "Knowledge":
        return Knowledge(count, count)

    @staticmethod
    def optimum(cost: int | None) -> "Knowledge":
        """The end of a complete search. None says that there is no solution."""
        return Knowledge.counted(0) if cost is None else Knowledge(1, best=cost, bound=cost)


def contradiction(claim: Knowledge, evidence: Knowledge) -> Contradiction | None:
    """What is wrong with the claim, if the evidence is true."""
    if claim.at_most == 0 < evidence.at_least:
        return "no solution"
    if evidence.best < claim.bound:
        return "bound"
    return "count" if claim.at_most < evidence.at_least or evidence.at_most < claim.at_least else None
