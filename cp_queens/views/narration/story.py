"""A recorded search in words: one sentence for each step, with notes that name what it removes, and why."""

from collections.abc import Sequence

from cp_queens.modelling.model import Model
from cp_queens.teaching.trace.steps import Recording, series
from cp_queens.views.narration.backtracking import Backtracking
from cp_queens.views.narration.base import Narrator
from cp_queens.views.narration.clauses import Clauses
from cp_queens.views.narration.moves import Moves

__all__ = ["Narrator", "narrator", "verdict"]

NARRATORS: dict[str, type[Narrator]] = {
    "backtracking": Backtracking,
    "min-conflicts": Moves,
    "cdcl": Clauses,
    "dpll": Clauses,
}


def narrator(model: Model, run: Recording) -> Narrator:
    return NARRATORS[run.algorithm](model, run)


def verdict(narrators: Sequence[Narrator]) -> str:
    """Which of several runs did the least work for the same answer."""
    if len(narrators) < 2:
        return ""
    if len(set(map(type, narrators))) > 1:
        return "These algorithms count different kinds of work, so their counters name no winner."
    outcomes = {(each.run.ending, each.run.ending == "finished" or each.run.last.solutions) for each in narrators}
    if len(outcomes) > 1 or outcomes.pop()[0] not in ("finished", "solution limit"):
        return "Not every run reached the same end, so there is no winner."
    claims: dict[str, list[str]] = {}
    names = _names([each.title for each in narrators])
    for noun in narrators[0].deciding_counters:
        amounts = [each.totals()[noun] for each in narrators]
        best = [name for name, amount in zip(names, amounts) if amount == min(amounts)]
        if len(best) < len(narrators):
            others = series([f"{amount:,}" for amount in amounts if amount > min(amounts)], None)
            who = f"{series(best, None)} {'has' if len(best) == 1 else 'have'}"
            claims.setdefault(who, []).append(f"{noun} ({min(amounts):,} against {others})")
    if not claims:
        return f"It is a tie: the runs have as many {series(narrators[0].deciding_counters)}."
    if len(claims) == 1 and (who := next(iter(claims))).endswith(" has"):
        return f"{who.removesuffix(' has')} wins, with the fewest {series(claims[who])}."
    return " ".join(f"{who} the fewest {series(nouns)}." for who, nouns in claims.items())


def _names(titles: Sequence[str]) -> list[str]:
    """A title that is also the start of another does not say which run is meant, so it gets the run's number."""
    return [
        f"{title} (run {number})" if sum(other.startswith(title) for other in titles) > 1 else title
        for number, title in enumerate(titles, 1)
    ]
