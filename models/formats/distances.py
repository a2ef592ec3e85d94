"""TSPLIB's rules for the distance between two points (Reinelt, 1995). The published optima depend on the rounding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def _nearest(lengths: Floats) -> Floats:
    return np.floor(lengths + 0.5)  # np.round would take 2.5 to 2


def _squared(a: Floats, others: Floats) -> Floats:
    squares: Floats = ((a - others) ** 2).sum(axis=1)
    return squares


def _on_the_globe(a: Floats, others: Floats) -> Floats:
    """A coordinate such as 16.47 means 16 degrees and 47 minutes. TSPLIB fixes these values of pi and of the radius."""
    here, there = (3.141592 * (np.trunc(x) + 5 * (x - np.trunc(x)) / 3) / 180 for x in (a, others))
    q1, q2, q3 = np.cos(here[1] - there[:, 1]), np.cos(here[0] - there[:, 0]), np.cos(here[0] + there[:, 0])
    angles: Floats = np.arccos(np.clip(((1 + q1) * q2 - (1 - q1) * q3) / 2, -1, 1))
    return np.floor(6378.388 * angles + 1)


RULES: dict[str, Callable[[Floats, Floats], Floats]] = {
    **dict.fromkeys(["EUC_2D", "EUC_3D"], lambda a, others: _nearest(np.sqrt(_squared(a, others)))),
    **dict.fromkeys(["MAN_2D", "MAN_3D"], lambda a, others: _nearest(abs(a - others).sum(axis=1))),
    **dict.fromkeys(["MAX_2D", "MAX_3D"], lambda a, others: _nearest(abs(a - others).max(axis=1))),
    "CEIL_2D": lambda a, others: np.ceil(np.sqrt(_squared(a, others))),
    "ATT": lambda a, others: np.ceil(np.sqrt(_squared(a, others) / 10)),
    "GEO": _on_the_globe,
}


@dataclass(frozen=True)
class Distances(Sequence[list[int]]):
    """A square matrix whose rows are computed when they are asked for."""

    rule: str
    points: Floats

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, node: Any) -> Any:
        row = RULES[self.rule](self.points[node], self.points).astype(np.int64)
        row[node] = 0
        return row.tolist()
