"""`bench` and `trace`, which join a question to a view."""

from collections.abc import Callable
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import ParamSpec

from cp_queens.harness.bench.benchmark import bench as run_benchmark
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.questions.results import Interrupted
from cp_queens.teaching.trace.tracing import Trace
from cp_queens.teaching.trace.tracing import trace as record_trace
from cp_queens.views.bench.report import write_report
from cp_queens.views.replay.replay import Replay

Arguments = ParamSpec("Arguments")


def _with_report(run: Callable[Arguments, Benchmark]) -> Callable[Arguments, Benchmark]:
    @wraps(run, assigned=["__doc__"])
    def bench(*arguments: Arguments.args, **options: Arguments.kwargs) -> Benchmark:
        results = run(*arguments, **options)
        if isinstance(output := options.get("output"), str | PathLike):
            write_report(results, Path(output))
        return results

    bench.__qualname__ = "bench"  # so that a pickle finds the function by its name
    return bench


def _with_replay(record: Callable[Arguments, Trace]) -> Callable[Arguments, Replay]:
    @wraps(record, assigned=["__doc__"])
    def trace(*arguments: Arguments.args, **options: Arguments.kwargs) -> Replay:
        try:
            recorded = record(*arguments, **options)
        except Interrupted as stop:
            raise Interrupted(Replay(stop.result.model, stop.result.runs)) from None
        return Replay(recorded.model, recorded.runs)

    trace.__qualname__ = "trace"
    return trace


bench = _with_report(run_benchmark)
trace = _with_replay(record_trace)
