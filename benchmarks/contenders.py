"""What is timed. Each function does one run, checks its answer, and returns the seconds."""

import gc
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.peers import NOT_INSTALLED
from cp_queens import count, load_model
from cp_queens.inputs.published import QUEENS

HERE = Path(__file__).parent

peak_megabytes: dict[str, float] = {}


class Missing(Exception):
    """A peer is not installed."""


def _check(found: int, n: int) -> None:
    if found != QUEENS[n]:
        raise SystemExit(f"wrong count for N={n}: {found}")


def ours(n: int, solver: str = "compiled", model: str = "queens", **settings: Any) -> float:
    """Translation plus search, which leaves out JIT compilation."""
    gc.collect()  # or one contender would pay for the garbage of another
    result = count(load_model(model, n), solver=solver, **settings)
    _check(result.count, n)
    return result.seconds


def blocked(n: int, square: str, solver: str = "compiled") -> float:
    model = load_model("queens", n)
    without, through = (count(model.given(c), solver=solver) for c in (~model.board.at(square), model.board.at(square)))
    _check(without.count + through.count, n)
    return without.seconds


def checkpointed(n: int) -> float:
    with tempfile.TemporaryDirectory(dir=HERE) as folder:  # a real disk, where /tmp may be memory
        return ours(n, workers=2, checkpoint=Path(folder, "count.db"))


def on_dask(n: int) -> float:
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise Missing("dask.distributed") from None
    local = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with local, Client(local) as client:
        ours(15, executor=client)  # the workers load the kernel
        return ours(n, executor=client)


def whole_process(*arguments: str) -> float:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "cp_queens", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"cp-queens {' '.join(arguments)} failed")
    peak_megabytes[" ".join(arguments)] = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - start


def baseline(n: int) -> float:
    if not shutil.which("cc"):
        raise Missing("a C compiler")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "bitboard")
        subprocess.run(["cc", "-O3", "-march=native", HERE / "bitboard.c", "-o", program], check=True)
        start = time.perf_counter()
        _check(int(subprocess.check_output([program, str(n)])), n)
        return time.perf_counter() - start


def gecode(n: int) -> float:
    """Gecode's own solving time, without MiniZinc's flattening or its handling of the output."""
    if not (shutil.which("minizinc") and shutil.which("fzn-gecode")):
        raise Missing("MiniZinc with Gecode")
    with tempfile.TemporaryDirectory() as folder:
        flat = f"{folder}/queens.fzn"
        flatten = ["minizinc", "-c", "--solver", "gecode", f"-Dn={n}", "--no-output-ozn", "--fzn", flat]
        subprocess.run([*flatten, HERE / "queens.mzn"], check=True, capture_output=True)
        with open(f"{folder}/output", "w+") as output:
            subprocess.run(["fzn-gecode", "-a", "-s", flat], check=True, stdout=output)
            output.seek(0)
            statistics = dict(re.findall(r"mzn-stat: (\w+)=(\S+)", output.read()))
    _check(int(statistics["solutions"]), n)
    return float(statistics["solveTime"])


def peer(name: str, n: int) -> float:
    python = os.environ.get("PEERS_PYTHON", sys.executable)
    done = subprocess.run([python, HERE / "peers.py", name, str(n)], stdout=subprocess.PIPE, text=True)
    if done.returncode == NOT_INSTALLED:
        raise Missing(name)
    done.check_returncode()
    found, seconds = done.stdout.split()[-2:]
    _check(int(found), n)
    return float(seconds)
