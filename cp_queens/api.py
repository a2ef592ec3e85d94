"""The public names. `bench` and `trace` are defined here, because they join a question to a view."""

from functools import wraps
from pathlib import Path
from typing import Any

from cp_queens.modelling.board import Board
from cp_queens.modelling.errors import InputError, LimitError, ModelError
from cp_queens.modelling.expressions import AllOf, AnyOf, Constraint, Sum
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.all_equal import AllEqual
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.if_then_else import IfThenElse
from cp_queens.modelling.globals.increasing import Increasing
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.n_values import NValues
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.puzzles.boards.reader import read_board
from cp_queens.puzzles.gallery import load_model
from cp_queens.puzzles.queens import queens
from cp_queens.questions.audit import audit
from cp_queens.questions.bench import bench as run_benchmark
from cp_queens.questions.bench.schedule import Benchmark
from cp_queens.questions.certify import certify
from cp_queens.questions.check import check
from cp_queens.questions.compare import compare
from cp_queens.questions.count import count
from cp_queens.questions.explain import explain
from cp_queens.questions.export import export
from cp_queens.questions.generate import generate
from cp_queens.questions.lessons import lessons
from cp_queens.questions.mark import mark
from cp_queens.questions.results import Interrupted
from cp_queens.questions.solve import solutions, solve
from cp_queens.questions.trace import trace as record_trace
from cp_queens.questions.trace.propagation import propagate
from cp_queens.questions.translate import translate
from cp_queens.questions.verify import verify
from cp_queens.solvers.backtrack import Backtrack
from cp_queens.solvers.compiled import Compiled
from cp_queens.solvers.contract import Solver, SolverError
from cp_queens.solvers.cpsat import CpSat
from cp_queens.solvers.local import Local
from cp_queens.solvers.sat import Sat
from cp_queens.version import __version__
from cp_queens.views import notebook as _notebook  # noqa: F401 (importing it registers the rich displays)
from cp_queens.views.bench.report import write_report
from cp_queens.views.draw import draw
from cp_queens.views.replay import Replay

__all__ = [
    "AllDifferent",
    "AllEqual",
    "AllOf",
    "AnyOf",
    "Backtrack",
    "Board",
    "Circuit",
    "Compiled",
    "Constraint",
    "Count",
    "CpSat",
    "Cumulative",
    "Element",
    "GlobalCardinality",
    "IfThenElse",
    "Increasing",
    "InputError",
    "Inverse",
    "LexLessEq",
    "LimitError",
    "Local",
    "Max",
    "Min",
    "Model",
    "ModelError",
    "NValues",
    "NoOverlap",
    "Predicate",
    "Regular",
    "Sat",
    "Solution",
    "Solver",
    "SolverError",
    "Sum",
    "Table",
    "__version__",
    "audit",
    "bench",
    "certify",
    "check",
    "compare",
    "count",
    "draw",
    "explain",
    "export",
    "generate",
    "lessons",
    "load_model",
    "mark",
    "propagate",
    "queens",
    "read_board",
    "solutions",
    "solve",
    "trace",
    "translate",
    "verify",
]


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
