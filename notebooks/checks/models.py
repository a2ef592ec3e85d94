"""Checks of a student's model, objective or choice of solver."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from checks.common import Mistake, call, code, require
from cp_queens import LimitError, Model, check, compare, count, effect, queens, solve
from marking import verdict


def same_boards(build: Callable[[int], Model], reference: Callable[[int], Model], sizes: Iterable[int]) -> None:
    """For each size of the board, the student's model has the same solutions as the reference."""
    for n in sizes:
        model, gives = call(build, n)
        require(isinstance(model, Model), f"{gives}. It must return a model.")
        _require_same_solutions(f"Take n = {n}. ", model, reference(n))
    verdict(True, "")


def _require_same_solutions(case: str, model: Model, reference: Model) -> None:
    yours, right = model.copy(), reference.copy()
    yours.name, right.name = "your model", "the right model"
    report = compare(yours, against=right, solvers=["sat"], time_limit=20)
    for found in report.disagreements:
        if found.found_by == ("your model",):
            raise _wrongly("allows", case, found, right)
        if found.missing_from == ("your model",):
            raise _wrongly("forbids", case, found, yours)
        raise Mistake(case + code(found), found.solution)
    errors = [run.error for run in report.all_runs if run.error]
    require(report.agree, case + (code(errors[0]) if errors else "The time ran out."))


def _wrongly(verb: str, case: str, found: Any, stricter: Model) -> Mistake:
    """Say why the stricter model rejects a solution of the other. On a board, name the pieces."""
    picture, why = found.solution, f"it {found.broken}"
    if picture.board and stricter.board and not (checked := check([picture], stricter)).ok:
        why = checked.boards[0].faults[0]
        if verb == "allows":  # this picture marks the pieces, and says that the board is no solution
            picture = checked
    if verb == "allows":
        return Mistake(f"{case}Your model allows the wrong solution below: {code(why)}.", picture)
    return Mistake(f"{case}Your model forbids the right solution below. In your model, {code(why)}.", picture)


def same_best(aim: Callable, cases: Mapping[str, tuple], meaning: str) -> None:
    """`aim` gives a model an objective. Each solution that is then the best must have the least wanted value.

    Each case is a model, the terms that `aim` gets with it, and the expression that is wanted.
    """
    for case, (rules, terms, wanted) in cases.items():
        yours, right = rules.copy(), rules.copy()
        aim(yours, terms)
        right.minimize(wanted)
        require(yours.objective is not None, "The model has no objective. Give it one with `model.minimize(...)`.")
        best = solve(yours, solver="cpsat").solution
        require(best is not None, f"{case}, the constraints that you added leave no solution.")
        ties = yours.as_good_as(best)
        ties.maximize(wanted)
        worst, least = solve(ties, solver="cpsat").solution, solve(right, solver="cpsat").objective
        goals = (f"{'maximises' if each.maximizing else 'minimises'} {code(each.expression)}" for each in yours.goals)
        goal = ", and then ".join(goals)
        if len(yours.constraints) > len(rules.constraints):
            goal = f"has more constraints, and {goal}"
        require(
            worst[wanted] == least,
            f"{case}, your model {goal}. That makes the solution below one of the best. "
            f"But {meaning} is {worst[wanted]} there, and it can be {least}.",
            worst,
        )
    verdict(True, "")


def halves_by_symmetry(model: Model, rule: Any) -> None:
    """The rule keeps half of the solutions, with one or more of each orbit."""
    report = effect(model, rule)
    require(report.verdict != "implied", "Your constraint is *implied*: every solution satisfies it already.")
    require(report.verdict != "contradicts", "Your constraint *contradicts* the model: no solution is left.")
    kept = f"It keeps {report.after} of the {report.before} solutions"
    require(
        report.verdict != "restricts",
        f"Your constraint *restricts* the model. {kept}, and it loses the one below with all its symmetric ones.",
        report.witness,
    )
    verdict(2 * report.after == report.before, f"Your constraint breaks symmetry. {kept}, which is not half.")


def require_complete(solver: Any, task: str) -> None:
    """A solver refuses to count four queens only if it is a local search."""
    try:
        count(queens(4), solver=solver)
    except LimitError:
        raise Mistake(f"`{solver}` is a local search. It is incomplete, so it cannot {task}.") from None
