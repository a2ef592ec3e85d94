"""Any SAT solver program that reads DIMACS."""

from dataclasses import dataclass

from cp_queens.solvers.contract import Solver


@dataclass(frozen=True)
class Dimacs(Solver):
    """Any SAT solver program that reads DIMACS."""

    name = "dimacs"
