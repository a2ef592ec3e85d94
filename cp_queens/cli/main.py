"""Where the program starts. This module imports little, so that it can handle Ctrl-C during the other imports."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module


def main() -> None:
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:
        # There is nothing to save yet, and some libraries turn a KeyboardInterrupt into an ImportError.
        signal.signal(signal.SIGINT, lambda number, frame: os._exit(128 + number))
    gc.set_threshold(50_000)  # imports make many objects and little garbage
    from cp_queens.cli.process import run_as_process

    sys.exit(run_as_process(sys.argv[1:], handler))


def run(arguments: Sequence[str]) -> int:
    """Run one command inside this process, and return its exit code."""
    from cp_queens.cli.app import application, run_command

    return run_command(application(arguments), arguments)


def __getattr__(name: str) -> object:
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("cp_queens.cli.app").application()
