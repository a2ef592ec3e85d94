"""Mixed-integer programming, with OR-Tools' MathOpt."""

from dataclasses import dataclass, field
from typing import Literal

from cp_queens.solvers.driver.solver import LibrarySolver
from cp_queens.solvers.mip.translation import LinearProgram


@dataclass(frozen=True)
class Mip(LibrarySolver):
    """Mixed-integer programming, with OR-Tools' MathOpt."""

    name = "mip"
    library = "ortools"
    engine_class = "cp_queens.solvers.mip.engine:MathOpt"
    writer = LinearProgram
    batch = 2  # an engine starts afresh for each solution, and is far quicker on a small piece
    engine: Literal["highs", "scip"] = field(default="highs", metadata={"help": "the MIP solver"})
