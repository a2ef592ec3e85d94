"""What a solver is asked about a model, and how its answers are judged."""

import sys
import traceback
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cp_queens.harness.judge import Knowledge, contradiction
from cp_queens.harness.verify.cases import MAX_BRUTE_FORCE, Case
from cp_queens.harness.verify.claims import Claims, Row, solves
from cp_queens.inputs.user_code import describe_error, user_line
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Constant
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.questions.count.counting import count
from cp_queens.questions.solve import solutions
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver

QUESTIONS = 8
"""Two lists, two counts, a diagram, and three calls of `solve`. Each has the whole time limit."""
MAX_LISTED = 100
"""How many solutions are read of a model that is too large for brute force."""


@dataclass
class Answers:
    """An answer is None if the question was not asked, or was not answered to the end."""

    found: set[Row] = field(default_factory=set)
    """Every whole solution that the solver gave. The oracle has accepted each."""
    listed: list[Row] | None = None
    projected: list[Row] | None = None
    """The list over the last variable."""
    counted: int | None = None
    counted_over: int | None = None
    """The count over the last variable."""
    uses: dict[int, Mapping[int, int]] | None = None
    """From a diagram: for each variable, how many solutions give it each value."""
    solves: list[Claims] = field(default_factory=list)
    """What each call of `solve` said."""
    checks: Counter[str] = field(default_factory=Counter)
    """What the solver has checked by itself, by kind."""
    error: str | None = None
    refused: bool = False
    cut_short: bool = False
    hung: bool = False


def ask(solver: Solver, case: Case, every_question: bool, time_limit: float | None) -> Answers:
    """The main question is the optimum if the model has an objective, and otherwise the list of solutions."""
    model, answers = case.build(), Answers()
    solver = solver.checked(answers.checks)
    settings: dict[str, Any] = {"solver": solver, "time_limit": time_limit}
    most = MAX_BRUTE_FORCE if case.small else MAX_LISTED

    def rows(over: Sequence[str] | None) -> list[Row]:
        return [each.flat for each in solutions(model, optimal=False, over=over, limit=most + 1, **settings)]

    def total(over: Sequence[str] | None) -> int | None:
        counted = count(model, optimal=False, over=over, **settings)
        answers.cut_short |= not counted.complete
        return counted.count if counted.complete else None

    try:
        is_counter = solver.defines("count_over") and not solver.delegates
        if solver.complete and solver.can_list and (is_counter or every_question or model.objective is None):
            answers.found.update(listed := rows(None))
            # A list that has a repeat is wrong wherever it ends.
            if len(listed) <= most or len(answers.found) < len(listed):
                answers.listed = listed
        last = list(model.declarations)[-1:]
        if (every_question or is_counter) and answers.listed is not None:
            answers.projected = rows(last)
        if answers.projected is not None or (is_counter and case.small):
            answers.counted = total(None)
        if is_counter and answers.counted is not None:
            answers.counted_over = total(last)
            diagram = solver.diagram(model.without_objective(), None, Deadline(time_limit))
            answers.uses = None if diagram is None else dict(diagram.uses())
        if every_question or model.objective is not None or not solver.complete:
            answers.solves += solves(solver, case, model, every_question, time_limit)
            answers.found.update(each.solution for each in answers.solves if each.solution is not None)
            main = answers.solves[0]
            answers.cut_short |= not (main.is_complete if solver.complete else main.solution is not None)
    except LimitError:
        answers.refused = True
    except TimeoutError:
        answers.cut_short = True
    except Exception as error:
        answers.error = _place(error) + describe_error(error)
    return answers


def _place(error: Exception) -> str:
    """The line of a user's file, where `describe_error` cannot tell it: pickled code keeps only the file's globals."""
    places = [
        f"{frame.f_globals['__file__']}, line {line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if "__file__" in frame.f_globals and frame.f_globals.get("__name__") not in sys.modules
    ]
    return places[-1] if places and not user_line(error) else ""


def difference(model: Model, answers: Answers, known: Collection[Row]) -> str | None:
    """What is wrong with the answers, if anything. `known` holds true solutions, with all that this solver found."""
    if answers.listed is not None and (odd := _odd_one(answers.listed, known)):
        return f"it {odd[0]} {model.solution(odd[1])}"
    if answers.projected is not None and (odd := _odd_one(answers.projected, {row[-1:] for row in known})):
        last = list(model.declarations)[-1:]
        whole = min(row for row in known if row[-1:] == odd[1])
        return f"it {odd[0]} {model.solution(whole).project(last)} over {last}"
    if answers.error:
        return answers.error
    if answers.counted is not None and contradiction(Knowledge.counted(answers.counted), Knowledge.counted(len(known))):
        return f"it counts {answers.counted} solutions, and there are {len(known)}"
    if answers.counted_over not in (None, projected := len({row[-1:] for row in known})):
        return f"it counts {answers.counted_over} values of the last variable, and there are {projected}"
    if answers.uses is not None and (message := _false_uses(model, answers.uses, known)):
        return message
    faults = (_false_claim(model, claims, known) for claims in answers.solves if known)
    return next(filter(None, faults), None)


def _false_uses(model: Model, uses: Mapping[int, Mapping[int, int]], known: Collection[Row]) -> str | None:
    for x in model.variables:
        claimed, used = dict(uses.get(x.index, {})), dict(Counter(row[x.index] for row in known))
        if claimed != used:
            return f"it says that so many solutions use each value of {x}: {claimed}. The right numbers are {used}"
    return None


def _false_claim(model: Model, claims: Claims, known: Collection[Row]) -> str | None:
    cost = model.cost if model.objective is not None else Constant(0)
    best = model.solution(min(known, key=lambda row: (model.solution(row)[cost], row)))
    reached = model.objective_in(best)
    if claims.is_complete:
        claimed = None if claims.solution is None else model.solution(claims.solution)
        optimum = Knowledge.optimum(None if claimed is None else claimed[cost])
        if contradiction(optimum, Knowledge(1, best=best[cost])):
            if claimed is None:
                return f"{claims.question}it finds no solution, but {best} is one"
            return f"{claims.question}it calls {model.objective_in(claimed)} the optimum, but a solution has {reached}"
    for bound in claims.bounds:
        if reached is not None and _costs(model, reached) < _costs(model, bound):
            return f"{claims.question}it reports the bound {bound}, but a solution has {reached}"
    return None


def _costs(model: Model, objective: Objective) -> list[int]:
    """One number for each rank, where less is better."""
    values = objective if isinstance(objective, tuple) else [objective]
    return [goal.sign * value for goal, value in zip(model.goals, values)]


def _odd_one(listed: Sequence[Row], wanted: Collection[Row]) -> tuple[str, Row] | None:
    times = Counter(listed)
    if repeated := [row for row in wanted if times[row] > 1]:
        return "repeats", min(repeated)
    return ("misses", min(missed)) if (missed := [row for row in wanted if not times[row]]) else None
