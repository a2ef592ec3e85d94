"""Times 100 questions in a session beside 100 calls of `solve`, and shows the memory as the session goes on.

python -m benchmarks.what_if
"""

import random
from time import perf_counter
from typing import Any

import psutil

from cp_queens import Model, solve, what_if


def ward(nurses: int = 12, days: int = 14) -> Model:
    """It is easy to solve, so most of the time of `solve` goes into the translation."""
    model = Model("ward")
    x = model.bool_vars("x", (nurses, days, 3))
    works = x.sum(axis=2)
    model.add(works <= 1, name="one shift a day")
    model.add((works[:, day : day + 6].sum(axis=1) <= 5 for day in range(days - 5)), name="a day off")
    model.add((x[:, :-1, late] + x[:, 1:, early] <= 1 for late, early in [(2, 0), (2, 1), (1, 0)]), name="rest")
    model.add(x.sum(axis=0) >= 2, name="cover")
    return model


def main() -> None:
    model, chance = ward(), random.Random(0)
    solve(model, solver="lcg")  # the default uses `lcg` only once it is compiled

    def seconds(ask: Any, count: int) -> float:
        start = perf_counter()
        for _ in range(count):
            assert ask([chance.choice(model.variables) == chance.randrange(2) for _ in range(2)]).complete
        return perf_counter() - start

    with what_if(model) as session:
        together = seconds(session.solve, 100)
        for asked in range(1100, 4100, 1000):
            each = seconds(session.solve, 1000)
            print(f"After {asked:,} questions: {each:.2f} ms each, {psutil.Process().memory_info().rss / 1e6:.0f} MB")
    apart = seconds(lambda rules: solve(model.given(rules)), 100)
    print(
        f"100 questions: {together:.2f} s in a session, {apart:.2f} s with solve: {apart / together:.1f} times as fast"
    )


if __name__ == "__main__":
    main()
