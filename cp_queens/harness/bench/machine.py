"""The hardware and the versions that a run is measured on."""

import platform
import re
import shutil
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

from cp_queens.runtime.processes.programs import Workspace
from cp_queens.version import __version__

EXTRAS = {"asp": ["clingo"], "smt": ["z3-solver"]}


def hardware() -> str:
    import psutil

    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*:\s*(.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor() or "unknown processor"
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor}, {psutil.cpu_count()} logical cores, {memory:.0f} GB, {platform.system()} {platform.machine()}"


@cache
def versions(solver: str) -> str:
    """The versions of the libraries that every installation has, and of what this solver needs besides."""
    libraries = ["ortools", "python-sat", "numba", "numpy", *EXTRAS.get(solver, ())]
    found = [f"cp-queens {__version__}", f"Python {platform.python_version()}"]
    with suppress(metadata.PackageNotFoundError):  # the run itself reports a missing extra
        for name in libraries:
            found.append(f"{name} {metadata.version(name)}")
    if solver == "minizinc" and shutil.which("minizinc"):
        with Workspace() as space, space.run(["minizinc", "--version"], "install it") as program:
            printed = " ".join(program.lines())
        found += [f"MiniZinc {number}" for number in re.findall(r"version ([\d.]+)", printed)[:1]]
    return ", ".join(found)
