"""Min-conflicts in words."""

from cp_queens.modelling.notation import counted
from cp_queens.teaching.trace.min_conflicts import Clash, Move, patience
from cp_queens.teaching.trace.steps import series
from cp_queens.views.narration.base import Narrator


class Moves(Narrator[Move]):
    about = (
        "This is min-conflicts as textbooks give it, with restarts. The solver local adds weights and swaps, so it "
        "makes other moves."
    )
    costs, deciding_counters = ("move", "restart"), ("moves",)

    @property
    def title(self) -> str:
        return ", ".join(["Min-conflicts", *self._options()])

    def sentence(self, step: Move) -> str:
        left = len(step.clashes)
        outcome = f"There {'is' if left == 1 else 'are'} now {counted(left, 'conflict')}."
        if step.kind == "solution":
            outcome = f"No conflict is left: this is {self._solution(step)}."
        if step.parent is None:
            return f"Each variable starts with a random value. {outcome}"
        if step.variable is None:
            return f"{patience(self.model)} moves brought no progress, so restart with random values. {outcome}"
        scores = dict(step.scores)
        before, after = (scores[value] for value in (step.previous, step.value) if value is not None)
        ties = sum(score == after for score in scores.values())
        action = f"stays at {step.value}" if step.value == step.previous else f"moves to {step.value}"
        choice = f"one of {ties} values with the fewest" if ties > 1 else "the value with the fewest"
        trouble = f"{step.variable} = {step.previous} is in {counted(before, 'conflict')}."
        return f"{trouble} It {action}, {choice} ({after}). {outcome}"

    def notes(self, step: Move) -> list[str]:
        if step.variable is None:
            return [", ".join(f"{name} = {value}" for name, value in step.changes) + "."] if step.changes else []
        return [f"Conflicts for each value of {step.variable}: {', '.join(f'{v} has {n}' for v, n in step.scores)}."]

    def details(self, step: Move) -> list[str]:
        return [*self.notes(step), *map(self.clash, step.clashes)]

    def clash(self, clash: Clash) -> str:
        return f"{clash.constraint} is broken{f' by {series(clash.variables)}' if clash.variables else ''}."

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
        if self.run.ending == "solution limit" and self.model.objective is None:
            return f"Found a solution after {self._work()}. Min-conflicts cannot tell whether there are others."
        proof = " Min-conflicts cannot prove that it has missed nothing." if self.run.ending == "gave up" else ""
        return super().summary() + proof
