"""Early stops, broken soft constraints, repairs and effects, in sentences. An item of a list is indented."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from cp_queens.modelling.notation import counted
from cp_queens.modelling.places import with_places
from cp_queens.questions.results import SolveResult

if TYPE_CHECKING:  # `solve` uses this module too, and must start quickly
    from cp_queens.questions.effect import Effect
    from cp_queens.questions.repair import Repair

VERDICTS = {
    "implied": "The constraint is implied: no solution is lost.",
    "breaks symmetry": "The constraint breaks symmetry: each lost solution has a symmetric one that is kept.",
    "restricts": "The constraint restricts: a solution is lost, and no solution that is symmetric to it is kept.",
    "contradicts": "The constraint contradicts the model: no solution is left.",
    "unknown": "The effect of the constraint is unknown.",
}
STOPS = {
    "target": "Stopped: the objective has reached the target.",
    "gap": "Stopped: the objective is within the gap of the bound.",
    "patience": "Stopped: no better solution came within the patience.",
}


def about_broken(broken: Mapping[str, int]) -> list[str]:
    heading = f"Soft constraints that are broken, for a penalty of {sum(broken.values()):,}:"
    return (
        [heading, *(f"  {with_places(name)} (costs {weight:,})" for name, weight in broken.items())] if broken else []
    )


def about_answer(result: SolveResult) -> list[str]:
    clash = (
        ["These cannot hold together:", *(f"  {with_places(member)}" for member in result.conflict)]
        if result.conflict
        else []
    )
    stop = [] if result.stopped_by is None else [STOPS[result.stopped_by]]
    return [*stop, *about_broken(result.broken), *clash]


def about_repair(fix: "Repair") -> list[str]:
    if fix.solution is None and fix.complete:
        return ["There is no repair: the constraints that are kept, or have no name, have no solution."]
    if fix.solution is None:
        return ["Incomplete: no repair was found yet."]
    if not fix.dropped:
        return ["The model has a solution, so nothing needs to be dropped:"]
    caveat = [] if fix.complete else ["Incomplete: a repair that drops fewer groups may exist."]
    names = (f"  {with_places(name)}" for name in fix.dropped)
    return [*caveat, f"Drop {counted(len(fix.dropped), 'group')}:", *names, "What is left has this solution:"]


def about_effect(report: "Effect") -> list[str]:
    before, after = (
        ("none" if report.complete else "unknown") if value is None else value
        for value in (report.before, report.after)
    )
    return [
        VERDICTS[report.verdict],
        f"{'Optimum' if report.is_optimum else 'Solutions'}: {before} before, {after} after.",
        *([] if report.complete else [f"Incomplete: {report.stats.get('gave_up', 'the run was cut short')}."]),
        *([] if report.witness is None else ["This solution is lost:"]),
    ]
