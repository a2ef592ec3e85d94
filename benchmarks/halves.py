"""The default engine of `compiled` beside `engine=shift`, on plain queens, with a warm JIT.

Each kind of processor gets a process of its own, because Numba reads the features when it is imported.
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

from llvmlite.binding import get_host_cpu_features

from benchmarks.contenders import blocked, ours
from cp_queens import Compiled, queens
from cp_queens.runtime.deadline import Deadline

SHIFT = "compiled:engine=shift"
ROUND_SECONDS, MAX_ROUNDS = 10, 31
"""A pair of runs is repeated until it has used this time."""
SWITCHED_OFF = {"no AVX-512": ("avx512", "evex512", "avx10"), "no AVX2": ("avx512", "evex512", "avx10", "avx2")}


def row(name: str, fast: Callable[[], float], slow: Callable[[], float], fewest_rounds: int = 1) -> None:
    rounds = [(fast(), slow()) for _ in range(fewest_rounds)]
    while sum(map(sum, rounds)) < ROUND_SECONDS and len(rounds) < MAX_ROUNDS:
        rounds.append((fast(), slow()))
    a, b = map(statistics.median, zip(*rounds))
    print(f"| {name} | {a:.3g} s | {b:.3g} s | {b / a:.2f} | {len(rounds)} |", flush=True)


def sampled(n: int, engine: str, share: float) -> float:
    """The time of the whole count, estimated from a random share of its cubes."""
    model, solver = queens(n), Compiled(engine=engine)  # type: ignore[arg-type]
    cubes = list(solver.cubes(model, Deadline()))
    some = random.Random(0).sample(cubes, max(round(share * len(cubes)), 1))
    start = time.perf_counter()
    list(solver.count_cubes(model, some, Deadline()))
    return (time.perf_counter() - start) * len(cubes) / len(some)


def against_shift(n: int, name: str = "") -> None:
    row(f"N = {n}{name}", lambda: ours(n), lambda: ours(n, SHIFT))


def with_features_off(name: str) -> None:
    features = get_host_cpu_features()
    features.update({feature: False for feature in features if feature.startswith(SWITCHED_OFF[name])})
    environment = {**os.environ, "NUMBA_CPU_FEATURES": features.flatten()}
    subprocess.run([sys.executable, "-m", "benchmarks.halves", "--as", name], env=environment, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--as", dest="processor", help=argparse.SUPPRESS)
    parser.add_argument("--estimate", type=int, metavar="N", help="only estimate the time and memory of this count")
    options = parser.parse_args()
    ours(12, "compiled:engine=halves"), ours(12, SHIFT)
    if options.processor:
        return against_shift(18, f", {options.processor}")
    if options.estimate:
        hours = sampled(options.estimate, "auto", 2.0 ** (-2.5 * (options.estimate - 19))) / 3600
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return print(f"N = {options.estimate}: {hours:.3g} core-hours, {megabytes:.0f} MB")
    print("| count | default | `engine=shift` | ratio | runs |\n| --- | ---: | ---: | ---: | ---: |")
    for n in range(8, 20):
        against_shift(n)
    row("N = 20, `shift` sampled", lambda: ours(20), lambda: sampled(20, "shift", 1 / 20))
    row("N = 18, b1 blocked", lambda: blocked(18, "b1"), lambda: blocked(18, "b1", SHIFT))
    for name in SWITCHED_OFF:
        with_features_off(name)
    row("N = 19, two workers against one", lambda: ours(19, workers=2), lambda: ours(19), fewest_rounds=11)


if __name__ == "__main__":
    main()
