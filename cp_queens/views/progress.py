"""A progress bar on standard error. It shows only on a terminal, and only once the work has proved long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from cp_queens.views.terminal import console

DELAY_SECONDS = 1.0


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    columns = BarColumn(), MofNCompleteColumn(), "cubes, {task.fields[left]}"
    bar = Progress(*columns, console=console(sys.stderr), transient=True, redirect_stdout=False, refresh_per_second=4)
    task, start, resumed = bar.add_task("", left=""), time.monotonic(), None

    def update(finished: int, total: int) -> None:
        nonlocal resumed
        resumed = finished if resumed is None else resumed
        elapsed, left = time.monotonic() - start, "estimating the time left"
        if finished > resumed:
            left = f"about {timedelta(seconds=round(elapsed * (total - finished) / (finished - resumed)))} left"
        bar.update(task, completed=finished, total=total, left=left)
        if elapsed > DELAY_SECONDS:
            bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
