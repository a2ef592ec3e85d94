"""Checks for the lesson on counting."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from checks.common import Mistake, code, is_whole, line_between
from marking import verdict


def is_step(step: Callable[..., Any], reach: int) -> None:
    """The step allows just the safe squares after each placement, and its layers are narrow."""
    for n in (4, 5, 6):
        states: dict[tuple[int, ...], Any] = {(): ()}
        for row in range(n):
            before, states = states, {}
            for (columns, state), column in itertools.product(before.items(), range(n)):
                near = list(enumerate(columns))[-reach:]
                attackers = [queen for queen in near if line_between(queen, (row, column))]
                after = step(state, column)
                case = f"After queens in the columns {list(columns)}, the state is {code(state)}, and your step"
                if after is None and not attackers:
                    raise Mistake(f"{case} refuses column {column}. No queen within reach attacks it.")
                if after is not None and attackers:
                    attack = f"row {attackers[0][0]} attacks it along a {line_between(attackers[0], (row, column))}"
                    advice = f"It must return `None`, because the queen of {attack}."
                    raise Mistake(f"{case} gives {code(after)} for column {column}. {advice}")
                if not isinstance(after, Hashable):
                    raise Mistake(f"A state is a key of a dict, so use a tuple, and not {code(after)}.")
                if after is not None:
                    states[(*columns, column)] = after
            if (width := len(set(states.values()))) > n**reach:
                advice = f"and {n**reach} are enough. Forget the queens that cannot reach the next row."
                raise Mistake(f"For N = {n}, one of your layers has {width} states, {advice}")
    verdict(True, "")


def is_next_layer(next_layer: Callable[..., Any]) -> None:
    """Each layer is compared with a list of all choices."""
    for coins in [[2, 3, 5, 1], [1, 1, 1, 2], [4, 2, 2, 4, 6]]:
        layer = Counter({0: 1})
        for size, coin in enumerate(coins, 1):
            expected = Counter(map(sum, itertools.product(*[(0, each) for each in coins[:size]])))
            answer = next_layer(layer.copy(), coin)
            if not isinstance(answer, Mapping):
                raise Mistake("Return a dict or a `Counter`, with the number of ways for each sum.")
            for total in sorted({*expected, *answer}):
                if (ways := answer.get(total, 0)) != expected[total]:
                    before, after = (code(dict(sorted(each.items()))) for each in (layer, answer))
                    raise Mistake(
                        f"From the layer {before} and the coin {coin}, you make {after}. The number of ways to the "
                        f"sum {total} is {layer[total]} (leave the coin) plus {layer[total - coin]} (take it), "
                        f"but you have {ways}."
                    )
            layer = expected
    verdict(True, "")


def _chances_fault(above: int, below: list[int], chances: list[float]) -> str | None:
    if len(chances) != len(below):
        return f"The list needs {len(below)} chances, one for each column."
    safe = [column for column in range(len(below)) if abs(column - above) > 1]
    for column, chance in enumerate(chances):
        if chance and column not in safe:
            return f"Column {column} is attacked, so its chance must be 0."
    if not math.isclose(sum(chances), 1):
        return f"The chances add up to {sum(chances):.3g}, and not to 1."
    each = {column: chances[column] / below[column] for column in safe}
    rare, common = min(each, key=each.get), max(each, key=each.get)
    if math.isclose(each[rare], each[common]):
        return None
    return (
        f"A solution through column {common} then has the chance {chances[common]:.3g} / {below[common]}, but one "
        f"through column {rare} has only {chances[rare]:.3g} / {below[rare]}. These must be equal."
    )


def draws_uniformly(chances: Callable[..., Any]) -> None:
    """For queens with a reach of 1, all the ways to finish a board have the same chance."""
    for n in (5, 6, 7):
        below = [1] * n
        for _ in range(n - 2):
            below = [sum(below[other] for other in range(n) if abs(other - column) > 1) for column in range(n)]
            for above in [*range(2, n), 0, 1]:
                answer = [float(chance) for chance in chances(above, below.copy())]
                if fault := _chances_fault(above, below, answer):
                    shown = ", ".join(f"{chance:.3g}" for chance in answer)
                    raise Mistake(f"For `above = {above}` and `below = {below}`, you give [{shown}]. {fault}")
    verdict(True, "")


def reaches_margin(runs_needed: Callable[..., Any]) -> None:
    """So many runs give the wanted margin, and one run less does not."""
    for runs, margin, wanted in [(100, 8, 4), (30, 20, 2), (50, 10, 3), (25, 9, 7), (400, 3, 6)]:
        answer = runs_needed(runs, margin, wanted)
        case = f"{runs} runs give the margin {margin}, and {wanted} is wanted. You answer {code(answer)}."
        if not is_whole(answer) or answer < 1:
            raise Mistake(f"{case} The number of runs must be a whole number, and at least 1.")
        reached = f"Those runs give the margin {margin * math.sqrt(runs / answer):.5g}"
        if margin**2 * runs > wanted**2 * answer:
            raise Mistake(f"{case} {reached}, which is too large.")
        if margin**2 * runs <= wanted**2 * (answer - 1):
            raise Mistake(f"{case} {reached}, but fewer runs are enough.")
    verdict(True, "")
