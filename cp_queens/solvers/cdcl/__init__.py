"""Conflict-driven clause learning in plain Python, for reading and watching."""

from dataclasses import dataclass

from cp_queens.solvers.contract import Solver


@dataclass(frozen=True)
class Cdcl(Solver):
    """Conflict-driven clause learning in plain Python, for reading and watching."""

    name = "cdcl"
