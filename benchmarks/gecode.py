"""Times `compiled` against Gecode, on the same models with the same search: `python -m benchmarks.gecode [NAME ...]`.

Our time is translation plus search. Gecode's is its own `solveTime`, without MiniZinc's flattening and without the
posting of its constraints.
"""

import gc
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import contenders, suite
from cp_queens import Model, count, export, load_model, solve
from cp_queens.modelling.linear import linear

TIME_LIMIT = 10
SAME_SEARCH = "compiled:engine=general,restarts=false"
GOAL = re.compile(r"(?:minimize|maximize) (\w+);")
GALLERY = [
    ("golomb", 9, 44),
    ("golomb", 10, 55),
    ("langford", 11, 17792),
    ("magic_square", 4, 880),
    ("costas", 11, 4368),
    ("domination", 8, 5),
]


class Problem(NamedTuple):
    name: str
    model: Model
    answer: int
    """The optimum, or the number of solutions."""
    wants_one: bool = False


def problems() -> Iterator[Problem]:
    for each in suite.problems():
        yield Problem(each.name, each.model(), each.answer, each.question == "satisfiable")
    for name, n, answer in GALLERY:
        yield Problem(f"{name} {n}", load_model(name, n), answer)


def with_search(model: Model) -> Model:
    """The model with the default search of `compiled` written into it, so that Gecode follows it too."""
    model = model.copy()
    weights = {} if model.cost is None else linear(model.cost).weights
    larger_is_better = all(weights.get(x, 0) < 0 for x in model.variables)
    model.branch(model.variables, order="smallest", values="descending" if larger_is_better else "input")
    return model


def check(problem: Problem, who: str, answer: int | None) -> None:
    if answer != problem.answer:
        raise SystemExit(f"{who} answered {answer} on {problem.name}, and the right answer is {problem.answer}")


def ours(problem: Problem, solver: str, time_limit: float = TIME_LIMIT) -> float | None:
    gc.collect()
    if problem.model.objective is None and not problem.wants_one:
        counted = count(problem.model, solver=solver, time_limit=time_limit)
        answer, seconds, complete = counted.count, counted.seconds, counted.complete
    else:
        solved = solve(problem.model, solver=solver, time_limit=time_limit)
        answer = int(bool(solved)) if solved.objective is None else solved.objective
        seconds, complete = solved.seconds, solved.complete
    if complete:
        check(problem, solver, answer)
    return seconds if complete else None


def gecode(problem: Problem, flat: Path) -> float | None:
    counts = problem.model.objective is None and not problem.wants_one
    command = ["fzn-gecode", "-s", "-time", str(1000 * TIME_LIMIT), *(["-a"] if counts else []), str(flat)]
    with tempfile.TemporaryFile("w+") as file:
        subprocess.run(command, check=True, stdout=file)
        file.seek(0)
        output = file.read()
    if ("----------" if problem.wants_one else "==========") not in output:
        return None
    figures = dict(re.findall(r"mzn-stat: (\w+)=(\S+)", output))
    goal = GOAL.search(flat.read_text(encoding="utf-8"))
    answer = re.findall(rf"^{goal[1]} = (-?\d+);", output, re.MULTILINE)[-1] if goal else figures["solutions"]
    check(problem, "Gecode", int(answer))
    return float(figures["solveTime"])


def flatten(model: Model, folder: Path) -> Path:
    source, flat = folder / "model.mzn", folder / "model.fzn"
    source.write_text(export(model, to="minizinc"), encoding="utf-8")
    command = ["minizinc", "-c", "--solver", "gecode", "--no-output-ozn", "--fzn", str(flat), str(source)]
    subprocess.run(command, check=True, capture_output=True)
    text = flat.read_text(encoding="utf-8")
    if goal := GOAL.search(text):  # Gecode prints the objective only if it is marked for output
        flat.write_text(re.sub(rf": {goal[1]}\b", r"\g<0> :: output_var", text, count=1), encoding="utf-8")
    return flat


def median(run: Callable[[], float | None]) -> float | None:
    """Of up to nine runs, which stop once they have taken a second in all. None if the time limit ends one."""
    times: list[float] = []
    while len(times) < 9 and sum(times) < 1:
        if (seconds := run()) is None:
            return None
        times.append(seconds)
    return statistics.median(times)


def spell(seconds: float | None) -> str:
    return "unfinished" if seconds is None else f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def main(names: list[str]) -> None:
    if not (shutil.which("minizinc") and shutil.which("fzn-gecode")):
        raise SystemExit("This needs MiniZinc with Gecode.")
    print("| problem | Gecode | `compiled`, same search | ratio | `compiled`, its defaults |\n" + "| --- " * 5 + "|")
    ratios, long_ratios, missed = [], [], []
    for problem in problems():
        if names and problem.name.split()[0] not in names:
            continue
        searched = problem._replace(model=with_search(problem.model))
        with tempfile.TemporaryDirectory() as folder:
            theirs = median(partial(gecode, searched, flatten(searched.model, Path(folder))))
        same = median(partial(ours, searched, SAME_SEARCH)) if theirs else None  # without a ratio, save the time
        default = median(partial(ours, problem, "compiled", 60 if problem.name == "la01" else TIME_LIMIT))
        ratio = same / theirs if same and theirs else None
        if ratio and theirs:
            ratios.append(ratio)
            if theirs >= 0.1:
                long_ratios.append(ratio)
        if theirs is not None and same is None:
            missed.append(problem.name)
        cells = (
            problem.name,
            spell(theirs),
            spell(same) if theirs else "",
            f"{ratio:.3g}" if ratio else "",
            spell(default),
        )
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nProblems that only Gecode finishes in {TIME_LIMIT} s: {', '.join(missed) or 'none'}.")
    for which, each in ("that both finish", ratios), ("on which Gecode needs 0.1 s or more", long_ratios):
        if each:
            mean = statistics.geometric_mean(each)
            print(f"Geometric mean over the {len(each)} problems {which}: {mean:.2f}.")
    if not names:
        theirs = median(partial(contenders.gecode, 13))
        pairwise = median(partial(contenders.ours, 13, model="queens_pairwise"))
        assert theirs and pairwise
        print(f"`queens_pairwise` 13 takes {spell(pairwise)}: {theirs / pairwise:.0f} times as fast as Gecode.")


if __name__ == "__main__":
    main(sys.argv[1:])
