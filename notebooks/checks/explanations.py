"""Checks for the lesson on simplifying and lazy clauses."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from checks.common import Mistake, code, is_whole, line_between, spell
from cp_queens import AnyOf, Constraint, Model, solve
from marking import verdict


def _inequality(weights: Sequence[Any], limit: Any) -> str:
    return code(" + ".join(f"{w}*{name}" for w, name in zip(weights, "xyz")).replace("+ -", "- ") + f" <= {limit}")


def is_normal_form(normal_form: Callable[..., Any]) -> None:
    """The new inequality has the same solutions, whole numbers, and no common factor."""
    cases = [([2, 2], 5), ([2, 4], 7), ([3, 3], 6), ([4, 6], 9), ([3, -6], -4), ([-2, -2], -3), ([6, 10, 15], 7)]
    for weights, limit in cases:
        new_weights, new_limit = normal_form(weights.copy(), limit)
        if len(new_weights := list(new_weights)) != len(weights):
            raise Mistake(f"{_inequality(weights, limit)} needs {len(weights)} weights, in the same order.")
        case = f"You turn {_inequality(weights, limit)} into {_inequality(new_weights, new_limit)}."
        if not all(map(is_whole, [*new_weights, new_limit])):
            raise Mistake(f"{case} All its numbers must be whole.")
        for point in itertools.product([*range(7), *range(-1, -7, -1)], repeat=len(weights)):
            old_sum, new_sum = (sum(w * value for w, value in zip(each, point)) for each in (weights, new_weights))
            if (old_sum <= limit) != (new_sum <= new_limit):
                values = ", ".join(f"{name} = {value}" for name, value in zip("xyz", point))
                raise Mistake(f"{case} That {'loses' if old_sum <= limit else 'adds'} the solution {values}.")
        if (factor := math.gcd(*map(int, new_weights))) > 1:
            raise Mistake(f"{case} Its weights still have the common factor {factor}.")
    verdict(True, "")


def explains_square(explain: Callable[..., Any]) -> None:
    """Try each attacked square of some positions. The last has its queens out of the order of the rows."""
    for placed in [[(0, 5), (1, 3), (2, 0)], [(0, 1), (1, 4), (2, 6), (3, 3)], [(6, 1), (0, 0), (3, 5)]]:
        free_rows = sorted(set(range(8)) - {row for row, _ in placed})
        for square in itertools.product(free_rows, range(8)):
            if not (attackers := [queen for queen in placed if line_between(queen, square)]):
                continue
            answer, first = explain(placed.copy(), *square), attackers[0]
            queen = tuple(answer) if isinstance(answer, list) else answer
            case = f"For the queens {placed} and the square {square}, you return {code(answer)}."
            if queen is None:
                raise Mistake(f"{case} But {first} attacks the square along a {line_between(first, square)}.")
            if queen not in placed:
                raise Mistake(f"{case} Return one of the placed queens, as a pair (row, column).")
            if queen not in attackers:
                raise Mistake(f"{case} That queen does not attack the square.")
            if queen != first:
                raise Mistake(f"{case} That queen attacks the square, but so does {first}, placed earlier.")
    verdict(True, "")


def _bound_fault(lows: list[int], limit: int, i: int, high: Any, atoms: Mapping[int, int]) -> str | None:
    largest = limit - sum(lows) + lows[i]
    if high < largest:
        return f"But {code(f'x = {[*lows[:i], largest, *lows[i + 1 :]]}')} is still a solution."
    if high > largest:
        return f"The bound can be lower, because the other variables add up to at least {limit - largest}."
    for j, low in atoms.items():
        if j not in range(len(lows)):
            return f"There is no `x[{j}]`. A key of the dict is the number of a variable."
        if low > lows[j]:
            return f"The atom `x[{j}] ≥ {low}` is not known to be true."
    escape = [high + 1 if j == i else max(atoms.get(j, 0), 0) for j in range(len(lows))]
    if sum(escape) <= limit:
        return f"These atoms do not force the bound: {code(f'x = {escape}')} satisfies them and the constraint."
    if i in atoms:
        return f"The atom about `x[{i}]` itself is not needed."
    return next((f"The atom `x[{j}] ≥ {low}` is always true." for j, low in atoms.items() if low <= 0), None)


def explains_bound(explain: Callable[..., Any]) -> None:
    """The bound is the lowest safe one. The atoms are true, they force it, and each of them is needed."""
    for lows, limit in [([5, 2, 1], 10), ([2, 2, 3, 1], 12), ([0, 4, 0], 9), ([3, 0], 3)]:
        for i in range(len(lows)):
            high, atoms = explain(lows.copy(), limit, i)
            if not isinstance(atoms, Mapping):
                raise Mistake("Return the bound first, and then the explanation as a dict.")
            if fault := _bound_fault(lows, limit, i, high, atoms):
                case = f"For the lower bounds {lows} and the limit {limit}, you explain `x[{i}] ≤ {high}`"
                raise Mistake(f"{case} by {code(dict(atoms))}. {fault}")
    verdict(True, "")


def is_learnt(clause: Any, model: Model, changes: Sequence[Any], conflict: Iterable[Any]) -> None:
    """The clause means the same as that of the first unique implication point.

    A change is a level, a variable, its new lower bound, and the variables whose bounds explain that.
    """
    if not isinstance(clause, Constraint):
        raise Mistake("Write the clause as comparisons of the variables, with `|` between them.")
    lows = {x: low for _, x, low, _ in changes}
    latest = {x for level, x, _, _ in changes if level == changes[-1][0]}
    blamed = set(conflict)
    for _, x, _, explanation in reversed(changes):
        if x in blamed and len(blamed & latest) > 1:
            blamed = (blamed - {x}) | set(explanation)
    expected, named = AnyOf(x < lows[x] for x in blamed), set(clause.scope)

    def example(model: Model) -> str | None:
        found = solve(model, solver="backtrack:inference=arc").solution
        return None if found is None else spell(found)

    if (difference := example(model.keeping([clause != expected]))) is None:
        return verdict(True, "")
    if clause.evaluate(lows):
        values = spell({x: lows[x] for x in clause.scope})
        raise Mistake(f"Your clause is true for {values}, so it does not rule out this conflict.")
    if lost := example(model.given(~clause)):
        raise Mistake(f"Your clause removes the solution {lost}.")
    if len(named & latest) > 1:
        fault = "it has more than one atom of the last level. Replace the latest one by its explanation."
    elif extra := sorted(map(str, (named - blamed) & latest)):
        fault = f"it goes back to `{extra[0]}`. Stop as soon as only one atom of the last level is left."
    elif extra := sorted(map(str, named - blamed)):
        fault = f"it names `{extra[0]}`. The solver replaces only atoms of the last level."
    else:
        fault = f"it differs from the solver's clause for {difference}. Negate the atoms of the table as they are."
    raise Mistake(f"Your clause follows from the model, but {fault}")
