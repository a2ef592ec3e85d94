"""Checks for the lesson on search."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from checks.common import Mistake, code, require, spell
from cp_queens import Model, propagate, solutions, solve
from marking import verdict


def same_squares(names: Iterable[str], model: Model, placed: Sequence[str]) -> None:
    """The names are those of the squares that forward checking leaves in the rows below the placed queens."""
    board = model.board
    require(isinstance(names, list | tuple | set), 'Give a list of squares, such as `["a4", "b3"]`.')
    given = {board.at(name).square for name in names}
    left = propagate(model.given(map(board.at, placed)), inference="forward")["q"]
    still_open = {(row, column) for row in range(len(placed), board.rows) for column in left[row]}
    for (row, column), queen in itertools.product(sorted(given - still_open), placed):
        her_row, her_column = board.at(queen).square
        name = board.name((row, column))
        require(row != her_row, f"{name} is in the row of the queen on {queen}. List only the other rows.")
        require(column != her_column, f"{name} is in the column of the queen on {queen}.")
        require(abs(column - her_column) != abs(row - her_row), f"{name} is on a diagonal of the queen on {queen}.")
    if missing := still_open - given:
        raise Mistake(f"{board.name(min(missing))} is missing. No queen on the board attacks it, so it stays open.")
    verdict(True, "")


def backtracks(consistent: Callable, models: Iterable[Model]) -> None:
    """In a search of each model, the function rejects all that breaks a constraint, and no part of a solution."""
    for model in models:
        _follow(consistent, model, {}, [each.flat for each in solutions(model, solver="backtrack")])
    verdict(True, "")


def _follow(consistent: Callable, model: Model, assignment: dict, every_solution: list[tuple[int, ...]]) -> None:
    variable = model.variables[len(assignment)]
    for value in variable.domain:
        extended = assignment | {variable: value}
        answer, case = consistent(model, dict(extended)), f"{spell(extended)} in the model *{model.name}*"
        require(answer is not None, f"Your function returns `None` for {case}. It must return `True` or `False`.")
        if not answer:
            is_needed = any(each[: len(extended)] == tuple(extended.values()) for each in every_solution)
            require(not is_needed, f"Your function rejects {case}, but that is part of a solution.")
            continue
        for constraint in model.constraints:
            if all(x in extended for x in constraint.scope) and not constraint.evaluate(extended):
                raise Mistake(f"Your function accepts {case}, but that already breaks {code(constraint)}.")
        if len(extended) < len(model.variables):
            _follow(consistent, model, extended, every_solution)


def few_nodes(options: str, models: Iterable[Model], most: int) -> None:
    """With these options, the backtracker solves each board within so many nodes."""
    for model in models:
        result = solve(model, solver=f"backtrack:{options}", time_limit=10)
        visited, hint = result.stats.get("nodes", 0), _hint(dict(re.findall(r"(\w+) *= *(\w+)", options)))
        require(result.complete, f"For N = {model.board.rows}, the time ran out after {visited:,} nodes. {hint}")
        require(visited <= most, f"For N = {model.board.rows}, it visits {visited:,} nodes. {hint}")
    verdict(True, "")


def _hint(chosen: Mapping[str, str]) -> str:
    if chosen.get("inference") in ("scan", "marks"):
        return f"With `inference={chosen['inference']}`, it does not look ahead."
    if chosen.get("order") in (None, "model", "input"):
        return "It takes the rows from the top, and not the row with the smallest domain."
    if chosen.get("values") != "least_constraining":
        return "It does not try the least constraining value first."
    if chosen.get("inference") != "arc":
        return "Stronger inference finds the dead ends earlier."
    return "Try another order of the variables."
