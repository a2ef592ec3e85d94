"""HiGHS and SCIP, through MathOpt's protocol buffers. This file is run in the library's process."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ortools.math_opt import (  # type: ignore[import-untyped]
    callback_pb2,
    model_parameters_pb2,
    model_pb2,
    parameters_pb2,
    result_pb2,
)
from ortools.math_opt.core.python import solver  # type: ignore[import-untyped]

from cp_queens.solvers.floats import whole_bound

TOLERANCE = 1e-7
FEW_COLUMNS = 200
"""On a program this small, the heuristic Feasibility Jump takes longer than the whole search."""
LARGE = 1000
"""With a larger number in the program, rounding can make HiGHS lose a solution. So it is asked a second time."""
HIGHS_BOUND = re.compile(r" *[A-Za-z]? +[\d.km]+ +[\d.km]+ +[\d.km]+ +[\d.]+% +(-?\d[\d.e+-]*) ")
"""A line of HiGHS's table of progress, as far as the column BestBound."""
HIGHS_SOLUTION = re.compile(r"# Columns (\d+)\n((?:[^#O].*\n)*)")

Row = tuple[dict[int, int], int | None, int | None]


class MathOpt:
    def __init__(self, send: Callable[[str, object], None], folder: str) -> None:
        self.send, self.solutions_file = send, os.path.join(folder, "solutions")

    def load(self, problem: Any, options: dict[str, Any]) -> None:
        self.spans, self.rows, (self.cost, self.offset), self.answers = problem
        self.is_highs, self.seed = options["engine"] == "highs", options["seed"]
        self.base: Any = model_pb2.ModelProto()
        columns = self.base.variables
        columns.ids.extend(range(len(self.spans)))
        columns.lower_bounds.extend(low for low, _ in self.spans)
        columns.upper_bounds.extend(high for _, high in self.spans)
        columns.integers.extend([True] * len(self.spans))
        _add_rows(self.base, self.rows)
        self.restrictions: list[Row] = []
        self.last: list[int] = []
        sizes = [abs(n or 0) for weights, *sides in self.rows for n in (*weights.values(), *sides)]
        is_delicate = max([0, *sizes, *(abs(n) for span in self.spans for n in span)]) > LARGE
        self.presolves = ("off", "on") if self.is_highs and is_delicate else ("off",)
        """The presolve of HiGHS can lose solutions too, so it only gives the second opinion."""

    def first(self, restrictions: list[Row], keep: bool) -> dict[str, int]:
        self.restrictions = self.restrictions + restrictions if keep else restrictions
        model = model_pb2.ModelProto()
        model.CopyFrom(self.base)
        _add_rows(model, self.restrictions)
        counters = Counter[str]()
        any(self._attempt(partial(self._solve, model), presolve, counters) for presolve in self.presolves)
        return counters

    def minimise(self) -> dict[str, int]:
        self.restrictions = []
        terms = self.base.objective.linear_coefficients
        terms.ids.extend(sorted(self.cost))
        terms.values.extend(self.cost[atom] for atom in terms.ids)
        counters = Counter[str]()
        for presolve in self.presolves:
            # Either run may lose a solution, so only what both of them claim is a bound. The first has ended when
            # the second begins, and it claims that nothing is better than its last solution.
            self._ceiling = self._last_cost if presolve == self.presolves[-1] else -math.inf
            self._attempt(self._minimise, presolve, counters)
        return counters

    @property
    def _last_cost(self) -> float:
        costs = (weight * self.last[atom] for atom, weight in self.cost.items())
        return sum(costs, self.offset) if self.last else math.inf

    def _attempt(self, solve: Callable[[Any, Counter[str]], bool], presolve: str, counters: Counter[str]) -> bool:
        """Where the presolve of HiGHS ends in an error, SCIP gives the second opinion."""
        try:
            return solve(self._parameters(presolve), counters)
        except Exception:
            if presolve == "off":
                raise
        self.is_highs = False
        try:
            return solve(self._parameters(presolve), counters)
        finally:
            self.is_highs = True

    def _minimise(self, parameters: Any, counters: Counter[str]) -> bool:
        start = model_parameters_pb2.ModelSolveParametersProto()
        if self.last:
            hint = start.solution_hints.add().variable_values
            hint.ids.extend(range(len(self.last)))
            hint.values.extend(self.last)
        if not self.is_highs:
            return self._solve(self.base, parameters, counters, start, on_solution=self._on_scip_solution)
        # MathOpt has no callback for HiGHS. But HiGHS can write each solution to a file, and it logs its bound.
        parameters.highs.bool_options["mip_improving_solution_save"] = True
        parameters.highs.string_options["mip_improving_solution_file"] = self.solutions_file
        parameters.highs.double_options["mip_min_logging_interval"] = 0.1
        self._unread = ""
        with open(self.solutions_file, "w+") as self._solutions:
            return self._solve(self.base, parameters, counters, start, on_log=self._on_highs_log)

    def _parameters(self, presolve: str) -> Any:
        parameters = parameters_pb2.SolveParametersProto(
            relative_gap_tolerance=0, absolute_gap_tolerance=0, random_seed=self.seed
        )
        if self.is_highs:
            parameters.highs.int_options["threads"] = 1
            parameters.highs.string_options["presolve"] = presolve
            parameters.highs.bool_options["mip_heuristic_run_feasibility_jump"] = len(self.spans) > FEW_COLUMNS
            parameters.highs.double_options["mip_feasibility_tolerance"] = TOLERANCE
        else:
            parameters.gscip.real_params["numerics/feastol"] = TOLERANCE
        return parameters

    def _solve(
        self,
        model: Any,
        parameters: Any,
        counters: Counter[str],
        start: Any = None,
        on_log: Any = None,
        on_solution: Any = None,
    ) -> bool:
        """Returns whether there is a solution."""
        result = solver.solve(
            model,
            parameters_pb2.SOLVER_TYPE_HIGHS if self.is_highs else parameters_pb2.SOLVER_TYPE_GSCIP,
            parameters_pb2.SolverInitializerProto(),
            parameters,
            start or model_parameters_pb2.ModelSolveParametersProto(),
            on_log,
            callback_pb2.CallbackRegistrationProto(
                request_registration=[callback_pb2.CALLBACK_EVENT_MIP_SOLUTION] if on_solution else []
            ),
            on_solution,
            None,
        )
        counters.update(nodes=result.solve_stats.node_count, simplex_iterations=result.solve_stats.simplex_iterations)
        match result.termination.reason:
            case result_pb2.TERMINATION_REASON_OPTIMAL:
                if not self._offer(result.solutions[0].primal_solution.variable_values.values):
                    raise FloatingPointError("its numbers are past the limit of floating point: rounding broke a row")
                return True
            case result_pb2.TERMINATION_REASON_INFEASIBLE | result_pb2.TERMINATION_REASON_INFEASIBLE_OR_UNBOUNDED:
                return False
            case _:
                raise RuntimeError(" ".join(str(result.termination).split()))

    def _offer(self, columns: Sequence[float]) -> bool:
        """Round a solution, and send it if it meets every row in exact arithmetic."""
        values = [round(value) for value in columns]

        def total(weights: dict[int, int]) -> int:
            return sum([weight * values[atom] for atom, weight in weights.items()])

        for weights, low, high in self.rows + self.restrictions:
            activity = total(weights)
            if (low is not None and activity < low) or (high is not None and activity > high):
                return False
        self.last = values
        self.send("solution", tuple(total(weights) + constant for weights, constant in self.answers))
        return True

    def _report_bound(self, bound: float) -> None:
        if abs(bound) < 1e15 and self._ceiling > -math.inf:
            self.send("bound", min(whole_bound(bound) + self.offset, self._ceiling))

    def _on_scip_solution(self, data: Any) -> Any:
        self._offer(data.primal_solution_vector.values)
        self._report_bound(data.mip_stats.dual_bound)
        return callback_pb2.CallbackResultProto()

    def _on_highs_log(self, lines: list[str]) -> None:
        self._unread += self._solutions.read()
        while found := HIGHS_SOLUTION.search(self._unread):
            columns = found[2].splitlines()
            if len(columns) < int(found[1]):
                break
            self._unread = self._unread[found.end() :]
            self._offer([float(column.split()[-1]) for column in columns])
        for line in lines:
            if progress := HIGHS_BOUND.match(line):
                self._report_bound(float(progress[1]))


def _add_rows(model: Any, rows: Sequence[Row]) -> None:
    constraints, matrix = model.linear_constraints, model.linear_constraint_matrix
    for number, (weights, low, high) in enumerate(rows, len(constraints.ids)):
        constraints.ids.append(number)
        constraints.lower_bounds.append(-math.inf if low is None else low)
        constraints.upper_bounds.append(math.inf if high is None else high)
        atoms = sorted(weights)
        matrix.row_ids.extend([number] * len(atoms))
        matrix.column_ids.extend(atoms)
        matrix.coefficients.extend([weights[atom] for atom in atoms])
