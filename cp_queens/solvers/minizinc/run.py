"""One run of the `minizinc` program on a model."""

import re
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

from cp_queens.inputs.minizinc.messages import Message, messages, run_minizinc, words
from cp_queens.modelling.containers import flatten
from cp_queens.modelling.errors import NotInstalledError
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.programs import Program
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.floats import whole_bound
from cp_queens.solvers.found import SolverError
from cp_queens.solvers.minizinc.text import identifiers, minizinc
from cp_queens.solvers.outside import accepted, workspace_until

BITS = 31
"""Gecode and Chuffed have 32-bit integers, and lose the solutions that need more. One bit is kept spare for the sums
that MiniZinc adds."""

FOR_GECODE = """
predicate int_lin_ne_reif(array[int] of int: as, array[int] of var int: bs, int: c, var bool: r) =
    int_lin_eq_reif(as, bs, c, not r);
"""
"""Gecode 6.2 gets a reified `!=` wrong on booleans whose weights have a common factor. Its `=` is right.
MiniZinc may make such a sum out of any other, so the predicate is replaced. Some other solvers do not allow that."""

_GECODE = re.compile("gecode|^(cp|gist)$", re.IGNORECASE)
_COUNTERS = ("nodes", "failures", "propagations", "restarts")
_COMPLETE = ("ALL_SOLUTIONS", "OPTIMAL_SOLUTION")
_NO_SOLVER = re.compile(r"no solver with|Solver .* not found|plugin loading error")


class Unfinished(GaveUp):
    """The solver ended without a fault, but did not say that its search was complete."""


def run(solver: str, model: Model, deadline: Deadline, every: bool) -> Generator[Solution, None, None]:
    """One solution; or with `every` all of them, or ever better ones. It ends only if that answer is complete."""
    with deadline.timing("translation"):
        text = "".join(minizinc(model, deadline, over=model.declarations, bits=BITS))
        text += FOR_GECODE if _GECODE.search(solver) else ""
    reading = _Reading(f"minizinc:solver={solver}", model, deadline)
    flags = []
    if every:
        flags.append("-a" if model.objective is None else "-i")  # all solutions, or the intermediate ones
    chosen = Path(solver).absolute() if solver.endswith(".msc") else solver
    with workspace_until(deadline) as space:
        deadline.stopwatch.switch("translation")  # until MiniZinc has flattened the model
        arguments = ["--solver", chosen, "--statistics", "--output-mode", "json", *flags]
        with run_minizinc(space, [*arguments, space.write("model.mzn", text)]) as program:
            for message in messages(program):
                if (solution := reading.take(message)) is not None:
                    yield solution
            reading.require_end(program, every)


class _Reading:
    """What the messages of one run have said so far."""

    def __init__(self, label: str, model: Model, deadline: Deadline) -> None:
        self.label, self.model, self.deadline = label, model, deadline
        self.names, self.found, self.status = identifiers(model), 0, "UNKNOWN"
        self.error = self.garbled = ""

    def take(self, message: Message) -> Solution | None:
        match message:
            case {"type": "solution", "output": {"json": dict(values)}} if not self.garbled:
                self.deadline.stopwatch.switch("search")
                self.found += 1
                return accepted(self.model, self._in_order(values), self.label)
            case {"type": "statistics", "statistics": dict(values)}:
                self.deadline.stopwatch.switch("search")
                self._note(values)
            case {"type": "status", "status": str(status)}:
                self.status = "UNKNOWN" if status == "SATISFIED" else status
            case {"type": "error"}:
                self.error = self.error or words(message)
            case {"type": "text" | "solution" | "status"}:
                self.garbled = self.garbled or f"{message.get('message', message)!r:.120}"
        return None

    def _in_order(self, values: Mapping[str, Any]) -> list[int]:
        found: list[int] = []
        for name, declaration in self.model.declarations.items():
            part = list(flatten([values.get(self.names[name], [])]))
            if len(part) != declaration.size or not all(isinstance(value, int) for value in part):
                raise SolverError(f"{self.label} gave {part!r:.60} for {name!r}, which is no value of it")
            found += map(int, part)
        return found

    def _note(self, values: Mapping[str, Any]) -> None:
        self.deadline.stats.tally(**{name: values[name] for name in _COUNTERS if type(values.get(name)) is int})
        if "flatTime" in values:
            for name, ending in (("variables", "Vars"), ("constraints", "Constraints")):
                self.deadline.stats[name] = sum(values.get(f"flat{kind}{ending}", 0) for kind in ("Int", "Bool"))
        bound = values.get("objectiveBound")
        if self.model.objective is not None and isinstance(bound, int | float) and abs(bound) < 2**BITS:
            self.deadline.progress.bound = whole_bound(-bound if self.model.maximizing else bound)

    def require_end(self, program: Program, every: bool) -> None:
        if self.error or program.exit_code or self.status not in ("UNKNOWN", "UNSATISFIABLE", *_COMPLETE):
            cause = self.error or f"minizinc {program.ending}"
            if _NO_SOLVER.search(cause):
                raise NotInstalledError(f"{self.label} is not installed; `minizinc --solvers` lists the solvers")
            raise SolverError(f"{self.label} failed: {cause}")
        if self.garbled:
            raise SolverError(f"{self.label} printed {self.garbled}, which is not one of MiniZinc's messages")
        if self.status != "UNKNOWN" and bool(self.found) != (self.status in _COMPLETE):
            raise SolverError(f"{self.label} said {self.status} after {self.found} solutions")
        if self.status == "UNKNOWN" and (every or not self.found):
            raise Unfinished(f"{self.label} stopped before its search was complete")
