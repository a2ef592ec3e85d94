"""The hardware and the versions that a run is measured on."""

import platform
import re
from importlib import metadata
from pathlib import Path

from cp_queens.version import __version__


def hardware() -> str:
    import psutil

    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*:\s*(.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor() or "unknown processor"
    memory = psutil.virtual_memory().total / 2**30
    return f"{processor}, {psutil.cpu_count()} logical cores, {memory:.0f} GB, {platform.system()} {platform.machine()}"


def versions() -> str:
    libraries = (f"{name} {metadata.version(name)}" for name in ("ortools", "python-sat", "numba", "numpy"))
    return ", ".join([f"cp-queens {__version__}", f"Python {platform.python_version()}", *libraries])
