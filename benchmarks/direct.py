"""What our layer costs on `mip`, `asp` and `smt`: each beside a model that is written directly for its library.

Both sides are timed from the data to the answer, without imports.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

import clingo
import psutil
import z3
from ortools.math_opt.python import mathopt  # type: ignore[import-untyped]

from benchmarks.suite import problems
from cp_queens import count, load_model, queens, solve
from cp_queens.inputs.published import QUEENS


class Direct(Protocol):
    def queens(self, n: int, every: bool) -> int:
        """How many boards it finds: all of them, or one."""

    def knapsack(self, values: Sequence[int], weights: Sequence[int], capacity: int) -> int:
        """The best value."""


def lines(squares: list[list[Any]]) -> tuple[list[list[Any]], list[list[Any]]]:
    """The rows and columns of a board, and its diagonals of two squares or more."""
    n = len(squares)
    diagonals = [
        [side[row][row + k] for row in range(n) if 0 <= row + k < n]
        for side in (squares, squares[::-1])
        for k in range(2 - n, n - 1)
    ]
    return [*squares, *map(list, zip(*squares))], diagonals


class MathOpt(NamedTuple):
    engine: Any

    def _solve(self, model: Any) -> Any:
        parameters = mathopt.SolveParameters(relative_gap_tolerance=0)
        parameters.highs.int_options["threads"] = 1
        return mathopt.solve(model, self.engine, params=parameters)

    def queens(self, n: int, every: bool) -> int:
        """A cut forbids each board that is found. The first two rows are fixed in turn, to keep the cuts few."""
        model = mathopt.Model()
        squares = [[model.add_binary_variable() for _ in range(n)] for _ in range(n)]
        straight, diagonals = lines(squares)
        for line in straight:
            model.add_linear_constraint(mathopt.fast_sum(line) == 1)
        for line in diagonals:
            model.add_linear_constraint(mathopt.fast_sum(line) <= 1)
        if not every:
            return int(self._solve(model).has_primal_feasible_solution())
        found = 0
        for first, second in ((a, b) for a in range(n) for b in range(n) if abs(a - b) > 1):
            added = [model.add_linear_constraint(squares[0][first] + squares[1][second] == 2)]
            while (result := self._solve(model)).has_primal_feasible_solution():
                taken = [square for square, value in result.variable_values().items() if value > 0.5]
                added.append(model.add_linear_constraint(mathopt.fast_sum(taken) <= n - 1))
                found += 1
            for row in added:
                model.delete_linear_constraint(row)
        return found

    def knapsack(self, values: Sequence[int], weights: Sequence[int], capacity: int) -> int:
        model = mathopt.Model()
        take = [model.add_binary_variable() for _ in values]
        model.add_linear_constraint(mathopt.fast_sum(w * x for w, x in zip(weights, take)) <= capacity)
        model.maximize(mathopt.fast_sum(v * x for v, x in zip(values, take)))
        return round(float(self._solve(model).objective_value()))


class Clingo:
    QUEENS = """
        { queen(R,1..n) } = 1 :- R = 1..n.
        { queen(1..n,C) } = 1 :- C = 1..n.
        :- D = 1..2*n-1, { queen(R,D-R+1) } > 1.
        :- D = 1..2*n-1, { queen(R,D+R-n) } > 1.
    """
    KNAPSACK = """
        { take(I) } :- item(I,_,_).
        :- #sum { W,I : take(I), item(I,_,W) } > capacity.
        #maximize { V,I : take(I), item(I,V,_) }.
    """

    def _solve(self, program: str, *arguments: str) -> Any:
        control = clingo.Control(["--warn=none", *arguments])
        control.add(program)
        control.ground()
        control.solve()
        return control.statistics["summary"]

    def queens(self, n: int, every: bool) -> int:
        return int(self._solve(self.QUEENS, f"--const=n={n}", f"--models={int(not every)}")["models"]["enumerated"])

    def knapsack(self, values: Sequence[int], weights: Sequence[int], capacity: int) -> int:
        items = "".join(f"item({i},{value},{weight})." for i, (value, weight) in enumerate(zip(values, weights)))
        return -int(self._solve(items + self.KNAPSACK, f"--const=capacity={capacity}")["costs"][0])


class Z3:
    def queens(self, n: int, every: bool) -> int:
        """A boolean for each square. With an `Int` for each row, Z3 takes minutes for 50 queens."""
        solver, squares = z3.Solver(), [[z3.Bool(f"x{row}_{column}") for column in range(n)] for row in range(n)]
        straight, diagonals = lines(squares)
        solver.add(*(z3.PbEq([(square, 1) for square in line], 1) for line in straight))
        solver.add(*(z3.AtMost(*line, 1) for line in diagonals))
        found = 0
        while (every or not found) and solver.check() == z3.sat:
            board = solver.model()
            solver.add(z3.Not(z3.And([next(x for x in row if z3.is_true(board[x])) for row in squares])))
            found += 1
        return found

    def knapsack(self, values: Sequence[int], weights: Sequence[int], capacity: int) -> int:
        """Weighted MaxSAT with the engine wmax. Z3's default engine, and arithmetic, take several times as long."""
        optimiser, take = z3.Optimize(), [z3.Bool(f"take{i}") for i in range(len(values))]
        optimiser.set("maxsat_engine", "wmax")
        optimiser.add(z3.PbLe(list(zip(take, weights)), capacity))
        for item, value in zip(take, values):
            optimiser.add_soft(item, value)
        optimiser.check()
        return sum(value for item, value in zip(take, values) if z3.is_true(optimiser.model()[item]))


DIRECT: dict[str, Direct] = {
    "mip": MathOpt(mathopt.SolverType.HIGHS),
    "mip:engine=scip": MathOpt(mathopt.SolverType.GSCIP),
    "asp": Clingo(),
    "smt": Z3(),
}


class Task(NamedTuple):
    answer: int
    ours: Callable[[str], object]
    direct: Callable[[Direct], int]


def tasks() -> dict[str, Task]:
    def counting(n: int) -> Task:
        return Task(QUEENS[n], lambda name: count(queens(n), solver=name).count, lambda each: each.queens(n, True))

    (knapsack,) = (problem for problem in problems() if problem.name == "knapsack50")
    return {
        **{f"count {n} queens": counting(n) for n in (8, 10)},
        "solve 50 queens": Task(
            1, lambda name: bool(solve(queens(50), solver=name)), lambda each: each.queens(50, False)
        ),
        knapsack.name: Task(
            knapsack.answer,
            lambda name: solve(load_model("knapsack", **knapsack.data), solver=name).objective,
            lambda each: each.knapsack(**knapsack.data),
        ),
    }


def cpu_time() -> float:
    """It includes the processes in which our solvers run their libraries."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def timed(run: Callable[[], object], answer: int, clock: Callable[[], float]) -> float:
    start, found = clock(), run()
    if found != answer:
        raise SystemExit(f"{run} gives {found}, and the answer is {answer}")
    return clock() - start


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.direct", description=__doc__)
    parser.add_argument("only", nargs="*", help="run only the rows that contain one of these texts")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--budget", type=float, default=10, help="seconds after which a row gets no more rounds")
    parser.add_argument("--cpu", action="store_true", help="measure CPU time, for a machine that is busy")
    arguments = parser.parse_args()
    clock = cpu_time if arguments.cpu else time.perf_counter
    print("| solver | task | ours | direct | ratio |\n| --- | --- | ---: | ---: | ---: |")
    for name, direct in DIRECT.items():
        solve(queens(4), solver=name), direct.queens(4, False)  # imports are not timed
        for title, task in tasks().items():
            if not any(text in f"{name} {title}" for text in arguments.only or [""]):
                continue
            runs, rounds = (partial(task.ours, name), partial(task.direct, direct)), list[list[float]]()
            while len(rounds) < arguments.rounds and sum(map(sum, rounds)) < arguments.budget:
                rounds.append([timed(run, task.answer, clock) for run in runs])
            mine, theirs = map(statistics.median, zip(*rounds))
            print(f"| `{name}` | {title} | {mine:.3f} s | {theirs:.3f} s | {mine / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
