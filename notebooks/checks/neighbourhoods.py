"""Checks for the lesson on large problems."""

import itertools
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from checks.common import Mistake, code
from cp_queens import queens, solutions
from marking import verdict


def _range_fault(pairs: Sequence[tuple[Any, Any]], low: Any, high: Any) -> str | None:
    proved = max(bound for _, bound in pairs if bound is not None)
    found = min(objective for objective, _ in pairs if objective is not None)
    if not (isinstance(low, Real) and isinstance(high, Real)):
        return "Both ends must be numbers."
    if low > high:
        return "Your low end is above your high end."
    if low > proved:
        return f"The optimum could be {proved}, because no solver has proved a higher bound."
    if high < found:
        return f"The optimum could be {found}, because no solver has found a shorter schedule."
    if low < proved:
        return f"The range can be narrower: one solver has proved that no makespan is below {proved}."
    return f"The range can be narrower: one solver has a schedule of {found}." if high > found else None


def encloses_optimum(known_range: Callable[..., Any]) -> None:
    for pairs in [
        [(430, 363), (409, 350)],
        [(95, 80), (91, 84), (99, 88)],
        [(313, 269), (306, None), (None, 278)],
        [(55, None), (None, 55)],
        [(7, 0), (4, None)],
    ]:
        low, high = known_range(pairs.copy())
        if fault := _range_fault(pairs, low, high):
            raise Mistake(f"For {code(pairs)}, you give the range from {low} to {high}. {fault}")
    verdict(True, "")


def frees_columns(others_stay: Callable[..., Any]) -> None:
    """The constraints leave just those solutions of queens in which the queens of the other columns stay."""
    for n, frees in [(7, [{0, 1, 2, 3}, {1, 3, 4, 5, 6}]), (8, [{0, 2, 4, 5, 7}, {2, 3, 4, 5, 6, 7}, set()])]:
        model = queens(n)
        q, boards = model["q"], [each["q"] for each in solutions(model, solver="backtrack")]
        for free, columns in itertools.product(frees, boards[::13]):
            nearby = model.given(others_stay(q, columns, sorted(free)))
            own = nearby.constraints[len(model.constraints) :]
            case = f"For `columns = {columns}` and `free = {sorted(free)}`, your"
            for board in [columns, *boards]:
                broken = [each for each in own if not each.evaluate(dict(zip(q, board)))]
                moved = [row for row in range(n) if board[row] != columns[row] and columns[row] not in free]
                if moved and not broken:
                    queen = f"the queen of row {moved[0]} has left column {columns[moved[0]]}, which is not free"
                    raise Mistake(f"{case} constraints allow {board}. There {queen}.")
                if broken and not moved:
                    lost = f"{board}, in which only queens of the free columns have moved"
                    if board == columns:
                        lost = "the current solution, which must be in its own neighbourhood"
                    raise Mistake(f"{case} constraint {code(broken[0])} forbids {lost}.")
    verdict(True, "")


def frees_window(in_window: Callable[..., Any]) -> None:
    """Try tasks of many starts and durations, on each side of a window and across it."""
    times, duration = np.meshgrid(range(16), range(1, 10), indexing="ij")
    for begin, end in [(4, 8), (0, 3), (9, 10)]:
        answer = np.asarray(in_window(times.copy(), duration.copy(), begin, end))
        if answer.shape != times.shape or answer.dtype != bool:
            raise Mistake("Return an array of `True` and `False`, with the same shape as `times`.")
        for start, length, is_free in zip(times.flat, duration.flat, answer.flat):
            shared = set(range(start, start + length)) & set(range(begin, end))
            case = f"The window is from {begin} to {end}, and a task runs from {start} to {start + length}."
            if shared and not is_free:
                inside = f"from {min(shared)} to {max(shared) + 1}"
                raise Mistake(f"{case} You keep it, but it runs in the window {inside}.")
            if is_free and not shared:
                raise Mistake(f"{case} You free it, but it spends no time in the window.")
    verdict(True, "")


class _NoMoreAttempts(BaseException):
    """Ends a search that would go on. It is no `Exception`, so that the search does not catch it."""


def _search_fault(search: Callable[..., Any], first: int, results: list[int | None], patience: int) -> str | None:
    """`results` is what the attempts return, up to the one after which the search must stop."""
    starts: list[Any] = []

    def best_after(attempts: int) -> int:
        return min([first, *filter(None, results[:attempts])])

    def attempt(start: Any) -> int | None:
        if len(starts) == len(results):
            raise _NoMoreAttempts
        starts.append(start)
        return results[len(starts) - 1]

    try:
        answer, goes_on = search(first, attempt, patience), False
    except _NoMoreAttempts:
        answer, goes_on = None, True
    for done, start in enumerate(starts):
        if start != best_after(done):
            return f"Your attempt {done + 1} starts from {start}, but the best makespan so far is {best_after(done)}."
    if goes_on:
        return f"Your search goes on, although the last {patience} attempts brought nothing better."
    if len(starts) < len(results):
        return f"Your search stops after {len(starts)} of them, before {patience} in a row have failed."
    best = best_after(len(results))
    return None if answer == best else f"You return {code(answer)}, but the best makespan is {best}."


def stops_in_time(search: Callable[..., Any]) -> None:
    """Run the search on attempts with set results, and compare each of its calls with the rule."""
    for first, patience, supply in [
        (100, 2, [90, 95, 80, 85, 88, 70]),
        (100, 3, [None, 97, 97, None, 92, 92, 92, 92, 60]),
        (50, 2, [None, None, 40]),
        (70, 4, [75, 71, 72, 69, 68, 80, None, 68, 90, 10]),
    ]:
        results, best, last_gain = [], first, 0
        while len(results) < last_gain + patience:
            results.append(found := supply[len(results)])
            if found is not None and found < best:
                best, last_gain = found, len(results)
        if fault := _search_fault(search, first, results, patience):
            case = f"The first makespan is {first}, `patience` is {patience}, and the attempts return {code(results)}."
            raise Mistake(f"{case} {fault}")
    verdict(True, "")
