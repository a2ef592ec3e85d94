"""Answer set programming, with clingo."""

from dataclasses import dataclass

from cp_queens.solvers.contract import Solver


@dataclass(frozen=True)
class Asp(Solver):
    """Answer set programming, with clingo."""

    name = "asp"
