"""Satisfiability modulo theories, with Z3."""

from dataclasses import dataclass

from cp_queens.solvers.contract import Solver


@dataclass(frozen=True)
class Smt(Solver):
    """Satisfiability modulo theories, with Z3."""

    name = "smt"
