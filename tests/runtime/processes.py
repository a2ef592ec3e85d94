"""What the tests of processes share."""

import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

from tests.system import OWN_TERMINAL

SPINNERS = """
import os, signal, sys, time
from cp_queens import load_model, solve
from cp_queens.solvers.auto import table

signal.signal(signal.SIGINT, signal.default_int_handler)

def spin(**options):
    '''Three members that never finish share one core, so two are paused at any time.'''
    table.TABLE["solve"] = [table.Stage([table.Row("backtrack")] * 3, in_workers=True)]
    return solve(load_model("golomb", 14), workers=1, **options)
"""


def wait_until(condition):
    """Pytest's own time limit ends a wait that is in vain."""
    while not (result := condition()):
        time.sleep(0.02)
    return result


def status(process):
    try:
        return process.status()
    except psutil.NoSuchProcess:
        return psutil.STATUS_ZOMBIE


def have_ended(processes):
    return all(status(each) == psutil.STATUS_ZOMBIE for each in processes)


def workers_of(process):
    """Without their keepers."""
    found = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if "channel import main" in " ".join(child.cmdline()):
                found.append(child)
    return found


@contextmanager
def running(script, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-u", "-c", script], text=True, **pipes | options, **OWN_TERMINAL
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def outcome(script, **options):
    with running(script, **options) as process:
        printed, errors = process.communicate()
    return process.returncode, printed, errors
