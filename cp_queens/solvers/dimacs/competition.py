"""The output format of the SAT competition: comments after `c`, a verdict after `s`, and literals after `v`."""

import re

from cp_queens.runtime.processes.programs import Program
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.found import SolverError

EXIT_CODES = {"SATISFIABLE": 10, "UNSATISFIABLE": 20, "UNKNOWN": 0}
"""Besides these, 0 goes with any verdict."""


def read_answer(program: Program, name: str, variables: int) -> list[int] | None:
    """A literal for each variable, or None if there is no solution. A variable that is left out is false."""
    verdict, literals = None, list[int]()
    for line in program.lines():
        kind, *words = line.split()
        if kind == "s" and verdict is None and " ".join(words) in EXIT_CODES:
            verdict = words[0]
        elif kind == "v" and all(re.fullmatch("-?[0-9]{1,18}", word) for word in words):
            literals += map(int, words)
        elif not line.startswith("c"):
            raise SolverError(f"{name} printed {line!r:.80}, which is not in the SAT competition's format")
    if verdict is None or program.exit_code not in (0, EXIT_CODES[verdict]):
        said = "gave no `s` line" if verdict is None else f"said {verdict}"
        raise SolverError(f"{name} {said}, and {program.ending}")
    if verdict == "UNKNOWN":
        raise GaveUp(f"{name} stopped without an answer")
    if verdict == "UNSATISFIABLE":
        if literals:
            raise SolverError(f"{name} said UNSATISFIABLE, but gave values too")
        return None
    if literals[-1:] != [0]:
        raise SolverError(f"{name} said SATISFIABLE, but gave no `v` lines that end with 0")
    given = set(literals[:-1])
    if odd := [literal for literal in given if -literal in given or abs(literal) > variables]:
        raise SolverError(f"{name} gave the literal {odd[0]}, which is out of range or has its opposite beside it")
    return [variable if variable in given else -variable for variable in range(1, variables + 1)]
