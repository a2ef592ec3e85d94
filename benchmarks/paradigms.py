"""The study behind "who wins where" in docs/paradigms.md: queens and the suite, on a solver of each paradigm.

A stopped study resumes.
"""

import argparse
import sys
from pathlib import Path

from benchmarks import suite
from cp_queens import bench
from cp_queens.harness.bench.agreement import answer
from cp_queens.harness.bench.folder import REPORT
from cp_queens.harness.bench.records import Record, instance_name
from cp_queens.views.bench import table

SOLVERS = [
    *("cpsat", "sat", "sat:encoding=direct|order|log"),
    *("backtrack", "compiled", "lcg", "local"),
    *("mip", "asp", "smt", "minizinc:solver=gecode"),
]
QUEENS: list[dict[str, object]] = [{"task": "count", "sizes": [10, 12]}, {"task": "solve", "sizes": 50}]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder for the runs and the report")
    parser.add_argument("--time-limit", type=float, default=5, help="seconds for each run")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--solver", action="append", help="in place of the usual ones; repeatable")
    options = parser.parse_args()

    problems = {str(each.save(options.output / "suite")): each for each in suite.problems()}
    parts = [{"task": each.task, "models": suite.MODELS[each.name], "data": file} for file, each in problems.items()]
    results = bench(
        parts=[*QUEENS, *parts],
        solvers=options.solver or SOLVERS,
        time_limit=options.time_limit,
        repeats=options.repeats,
        output=options.output,
        progress=_tell,
    )
    unexpected = [
        f"{instance_name(run)}: {run['solver']} says {answer(run)}, and the suite says {problem.answer}"
        for run in results
        if (problem := problems.get(run["board"])) and run["status"] == "finished" and not problem.accepts(run)
    ]
    print(*table.problems(results), *results.disagreements, *unexpected, table.verdict(results), sep="\n")
    print(f"The report is {options.output / REPORT}")
    return 1 if results.disagreements or unexpected else 0


def _tell(run: Record, disagreement: str | None) -> None:
    print(f"{instance_name(run)}: {run['solver']}: {run['status']}", disagreement or "", file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
