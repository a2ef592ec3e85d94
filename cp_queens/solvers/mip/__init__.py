"""Mixed-integer programming, with OR-Tools' MathOpt."""

from dataclasses import dataclass

from cp_queens.solvers.contract import Solver


@dataclass(frozen=True)
class Mip(Solver):
    """Mixed-integer programming, with OR-Tools' MathOpt."""

    name = "mip"
