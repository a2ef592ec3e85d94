"""Times `mark` on a class of 30 submissions, and on one. Run it as `python -m benchmarks.marking`."""

import argparse
import csv
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

MOST = 10
"""The class may take this many times as long as one submission."""
TIME_LIMIT = 10

MODEL = """from cp_queens import AllDifferent, Model


def build(n):
    model, rows = Model(), range(n)
    {}
    return model
"""
COLUMNS = 'q = model.int_vars("column", n, range(n)); '
RULES = "model += AllDifferent(q), AllDifferent(q + rows), AllDifferent(q - rows)"
PAIRS = "model.add((q[i] != q[j]) & (abs(q[i] - q[j]) != i - j) for i in rows for j in range(i))"
SQUARES = (
    'x = model.bool_vars("x", (n, n)); model += x.sum(axis=0) == 1, x.sum(axis=1) == 1; '
    "model.add(side.diagonal(k).sum() <= 1 for side in (x, x[::-1]) for k in range(2 - n, n - 1))"
)
KINDS = [
    ("correct", COLUMNS + RULES),
    ("under-constrained", COLUMNS + "model += AllDifferent(q), AllDifferent(q + rows)"),
    ("correct", COLUMNS + PAIRS),
    ("over-constrained", COLUMNS + RULES + ", q[0] < q[1]"),
    ("correct", SQUARES),
    ("both", COLUMNS + "model += AllDifferent(q), q[0] == 0"),
    ("correct", 'q = model.int_vars("q", n, range(1, n + 1)); ' + RULES),
    ("error", "raise SystemExit"),
    ("under-constrained", COLUMNS),
    ("correct", "print(n); " + COLUMNS + RULES),
    ("error", "model += ("),
]
ENDLESS = ("timeout", "while True: pass")


def write_class(folder: Path, kinds: list[tuple[str, str]]) -> dict[str, str]:
    """Write the submissions, and return the right verdict for each file."""
    folder.mkdir()
    files = {f"student{number:02}.py": kind for number, kind in enumerate(kinds)}
    for name, (_, body) in files.items():
        (folder / name).write_text(MODEL.format(body), encoding="utf-8")
    return {name: verdict for name, (verdict, _) in files.items()}


def seconds_to_mark(folder: Path, verdicts: dict[str, str], options: list[str]) -> float:
    """The whole command, by the wall clock."""
    sheet = folder.with_suffix(".csv")
    command = ["mark", str(folder), "--against", "queens", "--sizes", "4..8", "-o", str(sheet), *options]
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "cp_queens", *command], check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    with sheet.open(encoding="utf-8", newline="") as file:
        if (found := {row["file"]: row["verdict"] for row in csv.DictReader(file)}) != verdicts:
            raise SystemExit(f"wrong verdicts: {sorted(found.items() - verdicts.items())}")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--workers", type=int, help="the default is one for each core")
    arguments = parser.parse_args()
    options = [f"--time-limit={TIME_LIMIT}"]
    if arguments.workers is not None:
        options.append(f"--workers={arguments.workers}")
    thirty = list(islice(cycle(KINDS), 30))
    classes = {"1 submission": KINDS[:1], "30 submissions": thirty, "30, and an endless loop": [ENDLESS, *thirty]}
    times: dict[str, list[float]] = {name: [] for name in classes}
    with tempfile.TemporaryDirectory() as scratch:
        folders = {name: Path(scratch, str(len(kinds))) for name, kinds in classes.items()}
        verdicts = {name: write_class(folders[name], kinds) for name, kinds in classes.items()}
        for name in [*list(classes)[:2] * arguments.repeats, *list(classes)[2:]]:
            times[name].append(seconds_to_mark(folders[name], verdicts[name], options))
    one, many, _ = medians = [statistics.median(each) for each in times.values()]
    print("| folder | seconds | times the first |\n| --- | --- | --- |")
    for name, seconds in zip(classes, medians):
        print(f"| {name} | {seconds:.2f} | {seconds / one:.1f} |")
    print(f"\nThe endless loop runs to its limit of {TIME_LIMIT} s.")
    return int(many > MOST * one)


if __name__ == "__main__":
    sys.exit(main())
