"""A ward's roster: each shift is covered, each nurse has rest, and the nurses' wishes are kept as far as can be."""

from collections.abc import Sequence
from itertools import pairwise

from cp_queens import GlobalCardinality, Model, ModelError, Solution, Table

SHIFTS = ["off", "day", "late", "night"]
DISLIKE = [[[0, 0, nurse % 2, int(nurse < 2)] for day in range(7)] for nurse in range(6)]


def build(
    *,
    dislike: Sequence[Sequence[Sequence[int]]] = DISLIKE,
    cover: Sequence[int] | None = None,
    days_off: Sequence[Sequence[int]] | None = None,
) -> Model:
    """`dislike[nurse][day]` has a cost for each of SHIFTS. `cover` has the nurses for day, late and night.

    Each of `days_off` is a wish (nurse, day, weight).
    """
    lengths, cover, days_off = {len(days) for days in dislike}, cover or (2, 1, 1), days_off or ()
    if len(lengths) != 1 or min(lengths) % 7 or {len(day) for days in dislike for day in days} != {len(SHIFTS)}:
        raise ModelError(
            f"dislike must have weeks of 7 days for each nurse, and in each a number for {', '.join(SHIFTS)}"
        )
    model = Model("roster")
    shift = model.enum_vars("shift", (len(dislike), len(dislike[0])), SHIFTS)  # shift[nurse, day]
    if len(cover) != 3 or any(
        len(w) != 3 or not (0 <= w[0] < len(shift) and 0 <= w[1] < len(shift.T)) for w in days_off
    ):
        raise ModelError("cover must have three numbers, and each of days_off a nurse, a day and a weight")
    model.add((GlobalCardinality(day, dict(zip(SHIFTS[1:], cover))) for day in shift.T), name="cover")
    for days in shift:
        weeks = days.reshape(-1, 7)
        model.add((GlobalCardinality(week, {"off": range(2, 4), "night": range(3)}) for week in weeks), name="workload")
        model.add((~Table(pair, [("night", "day"), ("night", "late")]) for pair in pairwise(days)), name="rest")
    for nurse, day, weight in days_off:
        model.add(shift[nurse, day] == "off", name=f"nurse {nurse} wants day {day} off", weight=weight)
    least = 0
    for nurse, costs_by_day in enumerate(dislike):
        for day, costs in enumerate(costs_by_day):
            least += min(costs)  # this much is paid whatever the shift is
            for kind, weight in ((kind, cost - min(costs)) for kind, cost in zip(SHIFTS, costs) if cost > min(costs)):
                model.add(shift[nurse, day] != kind, name=f"nurse {nurse} dislikes {kind}", weight=weight)
    model.minimize(least + model.penalty)
    model.branch(shift.T)  # day by day
    return model


def show(solution: Solution) -> str:
    weeks = (" ".join(f"{shift:<5}" for shift in week).rstrip() for week in solution["shift"])
    return "\n".join(f"nurse {nurse}: {week}" for nurse, week in enumerate(weeks))
