"""`bench` and `trace`, which join a question to a view."""

from functools import wraps
from pathlib import Path
from typing import Any

from cp_queens.harness.bench.benchmark import bench as run_benchmark
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.questions.results import Interrupted
from cp_queens.teaching.trace.tracing import trace as record_trace
from cp_queens.views.bench.report import write_report
from cp_queens.views.replay.replay import Replay


@wraps(run_benchmark, assigned=["__doc__"])
def bench(*arguments: Any, **options: Any) -> Benchmark:
    results = run_benchmark(*arguments, **options)
    if options.get("output") is not None:
        write_report(results, Path(options["output"]))
    return results


@wraps(record_trace, assigned=["__doc__"])
def trace(*arguments: Any, **options: Any) -> Replay:
    try:
        recorded = record_trace(*arguments, **options)
    except Interrupted as stop:
        raise Interrupted(Replay(stop.result.model, stop.result.runs)) from None
    return Replay(recorded.model, recorded.runs)
