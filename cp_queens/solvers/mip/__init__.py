"""Mixed-integer programming, with OR-Tools' MathOpt."""

from dataclasses import dataclass, field
from typing import Literal

from cp_queens.solvers.mip.translation import LinearProgram
from cp_queens.solvers.paradigms.driver import Paradigm


@dataclass(frozen=True)
class Mip(Paradigm):
    """Mixed-integer programming, with OR-Tools' MathOpt."""

    name = "mip"
    library = "ortools"
    writer = LinearProgram
    batch = 2  # an engine starts afresh for each solution, and is far quicker on a small piece
    engine: Literal["highs", "scip"] = field(default="highs", metadata={"help": "the MIP solver"})
