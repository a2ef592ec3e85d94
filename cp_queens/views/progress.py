"""Progress on standard error. It shows only on a terminal, and only after the first second."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from cp_queens.runtime.shortage import ShortageError, start_thread
from cp_queens.views.terminal import console, printable

DELAY_SECONDS = 1.0
REFRESH_SECONDS = 0.25
ESTIMATE_SECONDS = 3600.0
"""The time left is estimated from this much of the past, because one cube can take minutes."""


def status(text: str) -> None:
    """Replace the line of progress. An empty text clears it."""
    if sys.stderr.isatty():
        width = console(sys.stderr).width - 1
        print(f"\r{printable(text):{width}.{width}}", end="\r", file=sys.stderr, flush=True)


@contextmanager
def status_line(describe: Callable[[], str]) -> Iterator[None]:
    """While the block runs, show its seconds and what `describe` says."""
    if not sys.stderr.isatty():
        yield
        return
    done, start = threading.Event(), time.monotonic()

    def refresh() -> None:
        if not done.wait(DELAY_SECONDS):
            while not done.is_set():
                status(f"{time.monotonic() - start:.0f} s: {describe()}")
                done.wait(REFRESH_SECONDS)
            status("")

    with ExitStack() as stack:
        with suppress(ShortageError):  # the work matters more than the line
            stack.callback(start_thread(refresh, "status").join)
        stack.callback(done.set)
        yield


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), "cubes, time left:", TimeRemainingColumn()
    bar = Progress(
        *columns,
        console=console(sys.stderr),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=ESTIMATE_SECONDS,
    )
    start = time.monotonic()

    def update(finished: int, total: int) -> None:
        if not bar.task_ids:  # the cubes that a checkpoint already holds must not count towards the speed
            bar.add_task("", completed=finished, total=total)
        bar.update(bar.task_ids[0], completed=finished, total=total)
        if time.monotonic() - start > DELAY_SECONDS:
            bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
