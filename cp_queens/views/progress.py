"""A progress bar on standard error. It shows only on a terminal, and only after the first second."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cp_queens.views.terminal import console

DELAY_SECONDS = 1.0
ESTIMATE_SECONDS = 3600.0
"""The time left is estimated from this much of the past, because one cube can take minutes."""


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
