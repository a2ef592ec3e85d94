"""Min-conflicts in words."""

from collections.abc import Sequence

from cp_queens.modelling.notation import counted
from cp_queens.teaching.trace.min_conflicts import Clash, Move, patience
from cp_queens.teaching.trace.steps import MAX_LISTED, Value, series, value_set
from cp_queens.views.narration.base import Narrator

MAX_SCORES = 12
"""With more values than this, those with the same number of conflicts are listed together."""


class Moves(Narrator[Move]):
    costs, deciding_counters = ("move", "restart"), ("moves",)

    @property
    def title(self) -> str:
        return ", ".join(["Min-conflicts", *self._options()])

    @property
    def about(self) -> str:
        return (
            "This is min-conflicts as textbooks give it, with restarts. The solver local adds weights and swaps, so it "
            "makes other moves."
        )

    def sentence(self, step: Move) -> str:
        left = len(step.clashes)
        outcome = f"There {'is' if left == 1 else 'are'} now {counted(left, 'conflict')}."
        if step.kind == "solution":
            outcome = f"No conflict is left: this is {self._solution(step)}."
            outcome += " From now on, an objective that is no better is a conflict." if self.run.optimises else ""
        if step.parent is None:
            return f"Each variable starts with a random value. {outcome}"
        if step.variable is None:
            return f"{patience(self.model)} moves brought no progress, so restart with random values. {outcome}"
        assert step.previous is not None and step.value is not None
        scores = dict(step.scores)
        before, after = scores[step.previous], scores[step.value]
        ties = sum(score == after for score in scores.values())
        verb = "stays at" if step.value == step.previous else "moves to"
        if self.marks.variable(step.variable) != step.variable:
            verb = "stays" if step.value == step.previous else "becomes"
        choice = f"one of {ties} values with the fewest" if ties > 1 else "the value with the fewest"
        subject = self._facts([(step.variable, step.previous)], "The")[0]
        action = f"It {verb} {self.marks.value(step.variable, step.value)}, {choice} ({after})."
        return f"{subject} is in {counted(before, 'conflict')}. {action} {outcome}"

    def notes(self, step: Move) -> list[str]:
        if (name := step.variable) is None:
            facts = ", ".join(self._facts(step.changes, "the", most=None))
            return [f"The board has {facts}." if self.board else f"{facts}."] if facts else []
        scores = [f"{self.marks.value(name, value)} has {score}" for value, score in step.scores]
        if len(scores) > MAX_SCORES and not self.board:
            alike: dict[int, list[Value]] = {}
            for value, score in sorted(step.scores, key=lambda pair: pair[1]):
                alike.setdefault(score, []).append(value)
            scores = [f"{value_set(values)} has {score}" for score, values in alike.items()]
        return [f"Conflicts for each value of {self.marks.variable(name)}: {', '.join(scores)}."]

    def details(self, step: Move) -> list[str]:
        return [*self.notes(step), *map(self.clash, step.clashes)]

    def clash(self, clash: Clash) -> str:
        facts = self._facts(list(zip(clash.variables, clash.values)), "the")
        return f"{clash.constraint} is broken{f' by {series(facts)}' if facts else ''}."

    def label(self, step: Move) -> str:
        return str(len(step.clashes))

    def counters(self, step: Move) -> dict[str, int]:
        return {
            "conflicts": len(step.clashes),
            "moves": step.moves,
            "restarts": step.restarts,
            "solutions": step.solutions,
        }

    def facts(self, step: Move) -> dict[str, object]:
        return {
            "assigned": dict(step.changes),
            "scores": [{"value": value, "conflicts": score} for value, score in step.scores],
            "conflicts": [{"constraint": each.constraint, "variables": each.variables} for each in step.clashes],
        }

    def summary(self) -> str:
        if self.run.ending == "solution limit" and not self.run.optimises:
            return f"Found a solution after {self._work()}. Min-conflicts cannot tell whether there are others."
        proof = " Min-conflicts cannot prove that it has missed nothing." if self.run.ending == "gave up" else ""
        return super().summary() + proof

    def _facts(self, values: Sequence[tuple[str, Value]], article: str, most: int | None = MAX_LISTED) -> list[str]:
        """Such as `the queens on a4 and c3`, and `x = 2` for a value that the board does not show."""
        marks = [self.marks.of(name, value) for name, value in values]
        unmarked = [f"{name} = {value}" for (name, value), mark in zip(values, marks) if mark is None]
        return [*self.marks.phrases([mark for mark in marks if mark], article, most), *unmarked]
