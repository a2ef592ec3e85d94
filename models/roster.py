"""A nurses' roster with the least total of dislike[nurse][day][shift]."""

from collections.abc import Sequence
from itertools import pairwise

from cp_queens import Element, GlobalCardinality, Model, ModelError, Solution, Sum, Table

SHIFTS = ["off", "day", "late", "night"]
DISLIKE = [[[0, 0, nurse % 2, int(nurse < 2)] for day in range(7)] for nurse in range(6)]


def build(*, dislike: Sequence[Sequence[Sequence[int]]] = DISLIKE) -> Model:
    if {len(week) for week in dislike} != {7} or any(len(day) != len(SHIFTS) for week in dislike for day in week):
        raise ModelError(f"dislike must have 7 days for each nurse, and in each a number for {', '.join(SHIFTS)}")
    model = Model("roster")
    shift = model.enum_vars("shift", (len(dislike), len(dislike[0])), SHIFTS)  # shift[nurse, day]
    model.add((GlobalCardinality(day, {"day": 2, "late": 1, "night": 1}) for day in shift.T), name="cover")
    for week in shift:
        model.add(GlobalCardinality(week, {"off": range(2, 4), "night": range(3)}), name="workload")
        model.add((~Table(days, [("night", "day"), ("night", "late")]) for days in pairwise(week)), name="rest")
    model.minimize(Sum(Element(costs, s) for row, week in zip(dislike, shift) for costs, s in zip(row, week)))
    model.branch(shift.T)  # day by day
    return model


def show(solution: Solution) -> str:
    weeks = (" ".join(f"{shift:<5}" for shift in week).rstrip() for week in solution["shift"])
    return "\n".join(f"nurse {nurse}: {week}" for nurse, week in enumerate(weeks))
