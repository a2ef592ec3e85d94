"""Compares `auto` with the best single solver, and `local` with known optima. It prints Markdown tables.

    CP_QUEENS_DATA=FOLDER python -m benchmarks.portfolio

The folder holds `hard-diagonals.param`. The times are each result's `seconds`, which leave out
imports and compilation. The exit code is 1 if a target is missed. A wrong answer stops the run.
"""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks import suite
from cp_queens import LimitError, Model, count, solve
from cp_queens.inputs.recipe import Recipe

DIAGONALS = {17: True, 18: True, 19: False, 20: False, 21: False}
"""Whether the board with this many diagonals has a solution."""
SINGLE_SOLVERS = ("compiled", "cpsat", "sat", "backtrack", "local")
LIMITS = (0.5, 2.0, 8.0)
"""The single solvers get the next limit only if none has finished."""
LOCAL_GAPS = {"myciel4": 0.0, "knapsack50": 0.05, "tsp12": 0.05}
LOCAL_SECONDS = 10


class Problem(NamedTuple):
    name: str
    model: Model
    question: str
    """The key of its answer in the suite: optimum, count or satisfiable."""
    answer: int

    def run(self, solver: str, time_limit: float) -> Any:
        """The result if it is complete, or else None."""
        result: Any
        try:
            result = (count if self.question == "count" else solve)(self.model, solver=solver, time_limit=time_limit)
        except LimitError:
            return None
        if not result.complete:
            return None
        given = getattr(result, {"optimum": "objective", "count": "count"}.get(self.question, ""), bool(result))
        if given != self.answer:
            sys.exit(f"{solver} gives {given} for {self.name}, and the answer is {self.answer}")
        return result


def problems() -> Iterator[Problem]:
    yield from (Problem(each.name, each.model(), each.question, each.answer) for each in suite.problems())
    for diagonals, answer in DIAGONALS.items():
        recipe = Recipe(board=str(suite.data_folder() / "hard-diagonals.param"), params={"diagonals": diagonals})
        yield Problem(f"diagonals={diagonals}", recipe.build(None), "satisfiable", answer)


def best_single(problem: Problem) -> Any:
    """The fastest result. Once a solver has finished, the others get only its time."""
    best = None
    for limit in LIMITS:
        for solver in SINGLE_SOLVERS:
            result = problem.run(solver, limit if best is None else best.seconds)
            if result is not None and (best is None or result.seconds < best.seconds):
                best = result
        if best is not None:
            return best
    sys.exit(f"no solver finishes {problem.name} in {LIMITS[-1]} s")


def auto_row(problem: Problem) -> tuple[bool, list[str]]:
    best = best_single(problem)
    allowed = 4 * best.seconds + 1
    auto = problem.run("auto", 2 * allowed)
    cells = [problem.name, f"`{best.solver}`", f"{best.seconds:.2f}"]
    if auto is None:
        return False, [*cells, "none", f"over {2 * allowed:.2f}", "", "over 2"]
    ratios = f"{auto.seconds / best.seconds:.1f}", f"{auto.seconds / allowed:.2f}"
    return auto.seconds <= allowed, [*cells, f"`{auto.solver}`", f"{auto.seconds:.2f}", *ratios]


def local_row(problem: Problem) -> tuple[bool, list[str]]:
    result = solve(problem.model, solver="local", time_limit=LOCAL_SECONDS)
    if result.objective is None:
        return False, [problem.name, str(problem.answer), "none", "", ""]
    gap = (result.objective - problem.answer) / problem.answer * (-1 if problem.model.maximizing else 1)
    if gap < 0:
        sys.exit(f"local gives {result.objective} for {problem.name}, which is better than the optimum")
    cells = [
        problem.name,
        str(problem.answer),
        str(result.objective),
        f"{abs(gap):.1%}",
        f"{result.history[-1][0]:.2f}",
    ]
    return gap <= LOCAL_GAPS[problem.name], cells


def table(heading: list[str], rows: Iterator[tuple[bool, list[str]]]) -> bool:
    """Print each row as it comes. Returns whether every row met its target."""
    print("| " + " | ".join([*heading, "met"]) + " |\n|" + " --- |" * (len(heading) + 1))
    all_met = True
    for met, cells in rows:
        print("| " + " | ".join([*cells, "yes" if met else "**no**"]) + " |", flush=True)
        all_met &= met
    print()
    return all_met


def main() -> int:
    every = list(problems())
    heading = ["problem", "best solver", "its s", "`auto` answers with", "its s", "ratio", "over 4 × best + 1 s"]
    auto_met = table(heading, map(auto_row, every))
    heading = ["problem", "optimum", f"`local` in {LOCAL_SECONDS} s", "gap", "found after s"]
    local_met = table(heading, (local_row(problem) for problem in every if problem.name in LOCAL_GAPS))
    return 0 if auto_met and local_met else 1


if __name__ == "__main__":
    sys.exit(main())
