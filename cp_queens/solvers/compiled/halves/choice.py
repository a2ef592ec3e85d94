"""Which models the halves engine takes, and whether it counts one faster than shift registers do."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from cp_queens.solvers.compiled.halves.layout import Lines
from cp_queens.solvers.compiled.halves.plan import usable
from cp_queens.solvers.compiled.limits import MAX_HALVES_SIZE
from cp_queens.solvers.compiled.permutation import Ints, Permutation

MAX_SIZE_WITHOUT_DIAGONALS = 20
"""Without the slopes 1 and -1 nearly every order of some columns is a half, so the lists are far longer."""
SET_UP = 3e6
"""Nanoseconds that the engine needs for any count."""
MARGIN = 2
"""With narrow domains the estimates can be wrong by about this factor. In doubt, shift registers count."""
NEARLY_FULL = 0.95
"""Domains with more than this share of all values need no margin."""


def refusal(permutation: Permutation) -> str | None:
    """Why the engine cannot count this permutation, if it cannot."""
    n, slopes = len(permutation.allowed), set(permutation.slopes)
    if n > MAX_HALVES_SIZE:
        return f"it takes at most {MAX_HALVES_SIZE} variables, and the model has {n}"
    if n > MAX_SIZE_WITHOUT_DIAGONALS and not slopes >= {1, -1}:
        return f"without the slopes 1 and -1 it takes at most {MAX_SIZE_WITHOUT_DIAGONALS} variables"
    if not Lines(permutation).fit:
        return "the lines of the model's slopes do not fit in a word of 64 bits"
    return None


def is_faster(permutation: Permutation, symmetries: Sequence[Ints], lanes: int) -> bool:
    """Whether it is clearly faster than shift registers with this many lanes.

    Backtracking gains more from narrow domains than this engine does, so the size alone does not tell. Both times are
    estimated, in nanoseconds, with factors that were fitted to random boards of sizes 13 to 23.
    """
    nodes = sum(_placements(permutation, range(len(permutation.allowed))))
    shift = (0.4 if lanes > 1 else 1.2) * nodes / len(symmetries) ** 0.7  # with one lane it slows down more than halves
    margin = 1 if permutation.allowed.mean() > NEARLY_FULL else MARGIN
    if shift < margin * SET_UP or refusal(permutation):
        return False
    return bool(margin * (SET_UP + _time(permutation) / len(usable(permutation, symmetries))) < shift)


def _time(permutation: Permutation) -> float:
    """The time to list the halves on every set of columns, and to pair them."""
    allowed, n = permutation.allowed, len(permutation.allowed)
    half, middle = n // 2, [n // 2] * (n % 2)
    upper, lower = allowed[:half].any(axis=0), allowed[n - half :].any(axis=0)
    free = max(int((upper & lower).sum()) - len(middle), 0)
    share = min(max(half - int((upper & ~lower).sum()), 0), free)
    sets = math.comb(free, share) * (max(int(allowed[half].sum()), 1) if middle else 1)
    halves = (_placements(permutation, [*middle, *rows])[-1] for rows in (range(half), range(n - 1, n - 1 - half, -1)))
    fewer, more = sorted(total / sets for total in halves)
    listing = 30 * math.sqrt(math.comb(half, half // 2)) * (math.sqrt(fewer) + math.sqrt(more))
    return sets * (listing + 0.021 * fewer * math.pow(more, 0.75))


def _placements(permutation: Permutation, rows: Iterable[int]) -> list[float]:
    """About how many ways there are to fill the first of these rows, the first two, and so on.

    It keeps the chance that each line is taken, and treats the lines through a square as independent.
    """
    n = len(permutation.allowed)
    slopes = np.array([0, *permutation.slopes])[:, None]
    lines = np.arange(n) + slopes * np.arange(n)[:, None, None] + (2 * np.arange(len(slopes))[:, None] + 1) * n * n
    is_open, counts = np.ones(2 * len(slopes) * n * n), [1.0]
    for row in rows:
        chances = is_open[lines[row]].prod(axis=0) * permutation.allowed[row]
        counts.append(counts[-1] * (ways := float(chances.sum())))
        is_open[lines[row]] = np.maximum(is_open[lines[row]] - chances / (ways or 1), 0)
    return counts[1:]
