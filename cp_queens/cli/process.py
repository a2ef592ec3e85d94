"""What a command sets up because it has the process to itself: its streams, its signals and its child processes."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from types import FrameType

from cp_queens.cli.app import application, run_command
from cp_queens.cli.output import Exit, OutputStream
from cp_queens.runtime.processes.tree import own_children
from cp_queens.runtime.watchdog import WAKE_SIGNAL

MAX_DIGITS = 300_000
"""A count can be longer than the 4300 digits that Python prints by default."""


def run_as_process(
    arguments: Sequence[str], ctrl_c_handler: Callable[[int, FrameType | None], object] | int | None
) -> int:
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:  # no file may get the number of a stream that is closed
        os.set_inheritable(spare, True)
    os.close(spare)
    # Results get a descriptor of their own. What native code or a child process writes to 1 goes to standard error.
    sys.stdout, sys.stderr = OutputStream(sys.stdout, "standard output"), OutputStream(sys.stderr, "standard error")
    os.dup2(2, 1)
    sys.set_int_max_str_digits(MAX_DIGITS)
    if WAKE_SIGNAL:
        signal.signal(WAKE_SIGNAL, lambda number, frame: None)
    if any(".py" in argument.lower() for argument in arguments):
        own_children()
    app = application(arguments)
    gc.freeze()  # the collector need not look at the modules again, not even at the exit
    exit_at_once = signal.getsignal(signal.SIGINT)
    try:
        signal.signal(signal.SIGINT, ctrl_c_handler)
        return run_command(app, arguments)
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    finally:
        signal.signal(signal.SIGINT, exit_at_once)  # from here on, a KeyboardInterrupt would print a traceback
        results, sys.stdout = sys.stdout, sys.stderr  # a solver's thread may still print
        results.close()
