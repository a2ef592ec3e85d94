"""The gallery's models in CPMpy: `python cpmpy_models.py MODEL < data.json` prints the objective and the seconds.

It does not import cp_queens, so it can run in an environment of its own.
"""

import json
import sys
import time
from itertools import pairwise, product
from typing import Any

import cpmpy as cp
import numpy as np


def jobshop(machines: Any, durations: Any) -> Any:
    machine, duration = np.array(machines), np.array(durations)
    start, end = (cp.intvar(0, int(duration.sum()), shape=machine.shape) for _ in range(2))
    model = cp.Model(end[:, :-1] <= start[:, 1:], minimize=cp.max(end[:, -1]))
    model += [cp.NoOverlap(start[machine == m], duration[machine == m], end[machine == m]) for m in np.unique(machine)]
    return model


def knapsack(values: Any, weights: Any, capacity: int) -> Any:
    take = cp.boolvar(shape=len(values))
    return cp.Model(cp.sum(weights * take) <= capacity, maximize=cp.sum(values * take))


def tsp(distances: Any) -> Any:
    following = cp.intvar(0, len(distances) - 1, shape=len(distances))
    length = cp.sum(cp.Element(row, city) for row, city in zip(distances, following))
    return cp.Model(cp.Circuit(following), minimize=length)


def rcpsp(durations: Any, demands: Any, capacities: Any, precedences: Any) -> Any:
    start, end = (cp.intvar(0, sum(durations), shape=len(durations)) for _ in range(2))
    model = cp.Model([end[first] <= start[second] for first, second in precedences], minimize=cp.max(end))
    model += [cp.Cumulative(start, durations, end, *resource) for resource in zip(demands, capacities)]
    return model


def roster(dislike: Any) -> Any:
    shift = cp.intvar(0, 3, shape=(len(dislike), len(dislike[0])))
    model = cp.Model([cp.GlobalCardinalityCount(day, [1, 2, 3], [2, 1, 1]) for day in shift.T])
    for week in shift:
        model += cp.GlobalCardinalityCount(week, [0, 3], [cp.intvar(2, 3), cp.intvar(0, 2)])
        model += [cp.NegativeTable(days, [[3, 1], [3, 2]]) for days in pairwise(week)]
    model.minimize(cp.sum(cp.Element(costs, s) for row, week in zip(dislike, shift) for costs, s in zip(row, week)))
    return model


def colouring(nodes: int, edges: Any) -> Any:
    colour = [cp.intvar(0, i) for i in range(nodes)]
    return cp.Model([colour[a] != colour[b] for a, b in edges], minimize=cp.max(colour) + 1)


def sudoku(givens: str) -> Any:
    x = cp.intvar(1, 9, shape=(9, 9))
    boxes = [x[row : row + 3, column : column + 3] for row, column in product((0, 3, 6), repeat=2)]
    model = cp.Model([cp.AllDifferent(group) for group in [*x, *x.T, *boxes]])
    model += [cell == int(given) for cell, given in zip(x.flat, givens) if given != "0"]
    return model


def nonogram(rows: Any, columns: Any) -> Any:
    x, model = cp.intvar(0, 1, shape=(len(rows), len(columns))), cp.Model()
    for line, runs in zip([*x, *x.T], [*rows, *columns]):
        pattern = [0, *(symbol for run in runs for symbol in [1] * run + [0])]
        forward = [(i, symbol, i + 1) for i, symbol in enumerate(pattern[1:])]
        stay = [(i, 0, i) for i, symbol in enumerate(pattern) if symbol == 0]
        model += cp.Regular(line, forward + stay, 0, [len(pattern) - 2, len(pattern) - 1])
    return model


def knight(n: int) -> Any:
    squares, following = list(product(range(n), repeat=2)), cp.intvar(0, n * n - 1, shape=n * n)
    moves = [[to for to, (r, c) in enumerate(squares) if abs((r - row) * (c - col)) == 2] for row, col in squares]
    return cp.Model(cp.Circuit(following), [cp.InDomain(square, each) for square, each in zip(following, moves)])


if __name__ == "__main__":
    build, data = globals()[sys.argv[1]], json.load(sys.stdin)
    knapsack([1, 2], [1, 1], 1).solve(solver="ortools", num_workers=1)  # imports are not timed
    started = time.perf_counter()
    built = build(**data)
    if not built.solve(solver="ortools", num_workers=1, time_limit=float(sys.argv[2])):
        sys.exit("CPMpy found no solution")
    print(json.dumps([built.objective_value() if built.has_objective() else None, time.perf_counter() - started]))
