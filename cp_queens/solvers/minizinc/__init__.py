"""Any solver that MiniZinc knows."""

from dataclasses import dataclass

from cp_queens.solvers.contract import Solver


@dataclass(frozen=True)
class MiniZinc(Solver):
    """Any solver that MiniZinc knows."""

    name = "minizinc"
