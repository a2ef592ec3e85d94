"""Marks the lessons' exercises. Each expected answer is worked out by the solvers when the check runs."""

import itertools
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from IPython.display import Markdown, display
from pysat.solvers import Solver

from cp_queens import Constraint, Model, Solution, audit, check, compare, count, solve

REMINDER = "*After an edit, run the exercise's cell before this one.*"
STRENGTHS = ["weaker", "bounds", "domain"]


def verdict(correct: object, otherwise: str) -> None:
    display(Markdown("✅ **Correct.**" if correct else f"✏️ **Not yet.** {otherwise}\n\n{REMINDER}"))


def _code(text: object) -> str:
    return f"`` {' '.join(str(text).split())} ``"


@contextmanager
def checking() -> Iterator[None]:
    """An error in the student's code becomes a verdict, with the line that led to it."""
    try:
        yield
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        own = [(frame, line) for frame, line in frames if frame.f_globals.get("__name__") == "__main__"][1:]
        place = f" at {_code(traceback.StackSummary.extract(own)[-1].line)}" if own else ""
        if isinstance(error, KeyError) and error.args and hasattr(error.args[0], "domain"):
            verdict(False, f"Your code needs the value of {_code(error.args[0])}{place}, but it has no value yet.")
        else:
            verdict(False, f"Your code raises {_code(f'{type(error).__name__}: {error}')}{place}.")


def same_number(answer: Any, expected: int, mistakes: Mapping[int, str] = {}, advice: str = "") -> None:
    """`mistakes` says what leads to each of some wrong numbers, and `advice` is for any other."""
    if isinstance(answer, Integral) and not isinstance(answer, bool):
        why = mistakes.get(int(answer), advice)
        verdict(answer == expected, f"{answer} is too {'high' if int(answer) > expected else 'low'}. {why}")
    else:
        verdict(False, "Give a whole number.")


def same_objective(model: Model, rules: Model, wanted: Any, meaning: str) -> None:
    """The model has only these rules, and it minimises what `wanted` gives for a model's variables."""
    if model.objective is None:
        return verdict(False, "The model has no objective.")
    plain = model.without_objective()
    if [*map(str, model.constraints)] != [*map(str, rules.constraints)]:
        return verdict(False, "Keep the constraints as they are, and change only the objective.")
    term = wanted(model)
    if (witness := solve(plain.given(model.cost != term)).solution) is None:
        return verdict(True, "")
    if model.maximizing and not solve(plain.given(model.objective != term)):
        return verdict(False, "That is the right expression, but the model maximises it.")
    values = f"{meaning} is {witness[term]}, but your objective is {witness[model.objective]}"
    verdict(False, f"In the solution {_code(dict(witness))}, {values}.")


def same_solutions(model: Model, reference: Model | None = None, solvers: Iterable[Any] = ("sat",)) -> None:
    """The solvers agree on the model, and it has the same solutions as the reference. If not, show a witness."""
    yours, reference = model.copy(), reference and reference.copy()
    yours.name = "your model"
    if reference is not None:
        reference.name = "the right model"
    report = compare(yours, against=reference, solvers=solvers, time_limit=20)
    problems = [*map(str, report.disagreements), *(run.error for run in report.all_runs if run.error)]
    verdict(report.agree, _code(problems[0]) if problems else "It ran out of time.")
    if report.disagreements and (witness := report.disagreements[0].solution) is not None:
        _show_witness(witness, [each for each in (reference, yours) if each is not None])


def _show_witness(witness: Solution, models: list[Model]) -> None:
    """On a board, name the pieces that break a constraint of one of the models."""
    checks = (check([witness], model) for model in models if witness.board and model.board)
    display(next((result for result in checks if not result.ok), witness))


def backtracks(solver: Any, model: Model) -> None:
    """The solver finds the right solutions, and its `nodes` are no more than those of plain backtracking."""
    plain = count(model, solver="backtrack:inference=scan")
    found = list(solver.extend(model, {}))
    is_right = all(each.evaluate(assignment) for assignment in found for each in model.constraints)
    if is_right and len(found) == plain.count:
        verdict(
            solver.nodes <= plain.stats["nodes"],
            f"The solutions are right, but it visits {solver.nodes:,} nodes, and backtracking needs only "
            f"{plain.stats['nodes']:,}. Test each constraint as soon as its own variables have values.",
        )
    else:
        same_solutions(model, solvers=[solver, "backtrack"])


def few_nodes(result: Any, most: int) -> None:
    nodes = f"{result.stats.get('nodes', 0):,} nodes"
    if result.complete:
        verdict(result.stats["nodes"] <= most, f"It visited {nodes}.")
    else:
        verdict(False, f"The time ran out before it found a solution. It was stopped after {nodes}.")


def at_most_one_fault(encoding: Callable[..., Iterable[Sequence[int]]]) -> str | None:
    """Try the encoding on every setting of up to eight literals."""
    for size in range(2, 9):
        literals = list(range(1, size + 1))
        clauses = [list(clause) for clause in encoding(literals.copy(), itertools.count(size + 1).__next__)]
        with Solver() as solver:
            solver.append_formula(clauses)
            for setting in itertools.product(*[(-literal, literal) for literal in literals]):
                true = [literal for literal in setting if literal > 0]
                if (is_allowed := solver.solve(assumptions=setting)) != (len(true) <= 1):
                    case = f"the true ones are {true}" if true else "none is true"
                    verb = "allow" if is_allowed else "forbid"
                    return f"For the literals {literals}, your clauses {verb} the case in which {case}."
    return None


def propagates(meanings: Mapping[Constraint, Constraint], strength: str) -> None:
    """Each constraint still has its meaning, and `audit` finds it sound and at least this strong."""
    for constraint, meaning in meanings.items():
        cases = (dict(zip(meaning.scope, values)) for values in itertools.product(*(x.domain for x in meaning.scope)))
        if any(bool(constraint.evaluate(case)) != meaning.evaluate(case) for case in cases):
            return verdict(False, f"`holds` must mean {_code(meaning)}. Change only `propagate`.")
        result = audit(constraint)
        if not result.sound:
            return verdict(False, f"Your propagator removes too much. Look at this case: {_code(result)}")
        if STRENGTHS.index(result.strength) < STRENGTHS.index(strength):
            return verdict(False, f"Your propagator is safe, but it could remove more in this case: {_code(result)}")
    verdict(True, "")
