"""How long the program takes to start, beside the libraries that it needs. Give another checkout to time that too."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 15
PROGRAMS = {
    "cp-queens --help": ["-m", "cp_queens", "--help"],
    "cp-queens count 8": ["-m", "cp_queens", "count", "8"],
    "import cp_queens": ["-c", "import cp_queens"],
    "from cp_queens import count, queens": ["-c", "from cp_queens import count, queens"],
    "import numpy": ["-c", "import numpy"],
    "import typer.rich_utils": ["-c", "import typer.rich_utils"],
}


def seconds(arguments: list[str], checkout: Path) -> float:
    start, environment = time.perf_counter(), {**os.environ, "PYTHONPATH": str(checkout)}
    subprocess.run([sys.executable, *arguments], cwd=checkout, env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> None:
    checkouts = [Path(__file__).parent.parent, *(Path(each).resolve() for each in sys.argv[1:])]
    for name, arguments in PROGRAMS.items():
        rounds = [[seconds(arguments, checkout) for checkout in checkouts] for _ in range(ROUNDS)]
        ours, *others = map(statistics.median, zip(*rounds))
        print(f"| `{name}` | {ours:.3f} s |" + "".join(f" {each:.3f} s | {ours / each:.2f} |" for each in others))


if __name__ == "__main__":
    main()
