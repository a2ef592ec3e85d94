"""The default count beside Ganak, on models with very many solutions.

    python -m benchmarks.counting FILE.py [SECONDS]

The file has a dict `CASES`. Each value begins with a function that builds a model, and with its number of solutions.
The times leave out imports, and the building of the model.
"""

import runpy
import sys
from statistics import geometric_mean
from time import perf_counter

from cp_queens import Model, count, queens

SOLVERS = ("auto", "ganak")
SLOW = 0.5


def seconds(model: Model, solver: str, answer: int, limit: float) -> float | None:
    count(queens(5), solver="diagram" if solver == "auto" else solver)  # a time limit has killed Ganak's last process
    start = perf_counter()
    result = count(model, solver=solver, time_limit=limit)
    if result.count > answer or (result.complete and result.count != answer):
        sys.exit(f"{solver} counts {result.count}, and the answer is {answer}")
    return perf_counter() - start if result.complete else None


def main(path: str, limit: str = "10") -> None:
    rows = []
    print(f"| model | solutions | {' | '.join(SOLVERS)} |\n| --- | ---: | ---: | ---: |")
    for name, (build, answer, *_) in runpy.run_path(path)["CASES"].items():
        rows.append([seconds(build(), solver, answer, float(limit)) for solver in SOLVERS])
        cells = ("" if each is None else f"{each:.3f} s" for each in rows[-1])
        print(f"| {name} | {answer:.3g} | {' | '.join(cells)} |", flush=True)
    print(f"| finished | | {' | '.join(str(len(list(filter(None, column)))) for column in zip(*rows))} |")
    if ratios := [theirs / ours for ours, theirs in rows if ours and theirs and theirs > SLOW]:
        mean = geometric_mean(ratios)
        print(f"\nOn the {len(ratios)} where Ganak takes over {SLOW} s, the default is {mean:.0f} times as fast.")


if __name__ == "__main__":
    main(*sys.argv[1:])
