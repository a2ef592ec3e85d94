"""What named axes cost: a roster of 100,000 variables, built by label and by position."""

import gc
import statistics
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from cp_queens import AllDifferent, Model

NURSES, DAYS, SHIFTS = [f"nurse {i}" for i in range(250)], range(100), ["E", "D", "L", "N"]
CONTRACTS = pd.Series(range(60, 310), NURSES).sample(frac=1, random_state=0)
TEAMS = pd.Series([i % 10 for i in range(250)], NURSES, name="team")
PAY = pd.Series({"N": 4, "L": 3, "D": 2, "E": 2})
ROWS = [f"row {i}" for i in range(100_000)]
ROUNDS = 7


def roster_by_label() -> None:
    model = Model()
    works = model.bool_vars("works", {"nurse": NURSES, "day": DAYS, "shift": SHIFTS})
    model.add(works.sum("shift") <= 1, name="one shift a day")
    model.add(works.sum(["day", "shift"]) <= CONTRACTS, name="contracts")
    model.add(works.groupby(TEAMS).sum() >= 1, name="each team covers")
    model.add(works.sel(shift="N")[:, :-1] + works.sel(shift="E")[:, 1:] <= 1, name="rest")
    model.minimize((works * PAY).sum())


def roster_by_position() -> None:
    model = Model()
    works = model.bool_vars("works", (len(NURSES), len(DAYS), len(SHIFTS)))
    model.add(works.sum(2) <= 1, name="one shift a day")
    model.add(works.sum((1, 2)) <= np.arange(60, 310), name="contracts")
    model.add((works[team::10].sum(0) >= 1 for team in range(10)), name="each team covers")
    model.add(works[:, :-1, 3] + works[:, 1:, 0] <= 1, name="rest")
    model.minimize((works * [2, 2, 3, 4]).sum())


def loop_by_label() -> None:
    model = Model()
    works = model.bool_vars("works", {"nurse": NURSES, "day": DAYS, "shift": SHIFTS})
    for nurse in NURSES:
        for day in DAYS:
            model.add(works.sel(nurse=nurse, day=day).sum() <= 1)


def loop_by_position() -> None:
    model = Model()
    works = model.bool_vars("works", (len(NURSES), len(DAYS), len(SHIFTS)))
    for nurse in range(len(NURSES)):
        for day in DAYS:
            model.add(works[nurse, day].sum() <= 1)


def queens(shape: int | dict[str, list[str]]) -> None:
    model = Model()
    q, rows = model.int_vars("q", shape, range(len(ROWS))), np.arange(len(ROWS))
    model.add(AllDifferent(q), AllDifferent(q + rows), AllDifferent(q - rows))


def seconds(build: Callable[[], None]) -> float:
    gc.collect()
    start = time.perf_counter()
    build()
    return time.perf_counter() - start


def main() -> None:
    cases: dict[str, tuple[Callable[[], None], Callable[[], None]]] = {
        "roster, in whole arrays": (roster_by_label, roster_by_position),
        "roster, in a loop": (loop_by_label, loop_by_position),
        "queens": (lambda: queens({"row": ROWS}), lambda: queens(len(ROWS))),
    }
    print("| model | by label | by position | ratio |\n| --- | --- | --- | --- |")
    for name, builds in cases.items():
        rounds = [[seconds(build) for build in builds] for _ in range(ROUNDS)]
        labelled, plain = map(statistics.median, zip(*rounds))
        print(f"| {name} | {labelled:.3f} s | {plain:.3f} s | {labelled / plain:.2f} |")


if __name__ == "__main__":
    main()
