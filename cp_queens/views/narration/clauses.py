"""A SAT search in words, with each literal in the model's own terms."""

from collections.abc import Sequence
from typing import Any

from cp_queens.modelling.notation import counted, shorten
from cp_queens.teaching.trace.learning import MAX_CAUSES, Implication, SatStep
from cp_queens.teaching.trace.steps import by_reason, losses, series
from cp_queens.views.narration.base import Narrator, Part

ABOUT = "This is our small CDCL solver, on the same clauses as sat. It is not PySAT's engine, which cannot be watched."
SQUARES = "The literal a1 says that a {} is on a1."


class Clauses(Narrator[SatStep]):
    part_name = "Unit steps"
    costs, deciding_counters = (
        ("decision", "conflict", "propagation", "learnt clause"),
        ("decisions", "conflicts", "propagations"),
    )

    @property
    def title(self) -> str:
        name = "SAT with clause learning" if self.run.algorithm == "cdcl" else "SAT without learning (DPLL)"
        return ", ".join([name, *self._options("learning")])

    @property
    def about(self) -> str:
        squares = SQUARES.format(self.board.piece) if self.run.square_literals else ""
        return " ".join(filter(None, [ABOUT, squares, super().about]))

    def literal(self, name: str | None) -> str:
        """A literal that speaks of one square goes by the square's name."""
        return self.run.square_literals.get(name or "", name or "")

    def clause(self, literals: Sequence[str]) -> str:
        return f"({' ∨ '.join(map(self.literal, literals))})" if literals else "the empty clause"

    def choice(self, step: SatStep) -> str:
        before: Any = self.run.steps[step.parent or 0]
        match step.action:
            case "start":
                return "The search starts with no decision."
            case "decide":
                return f"Decide {self.literal(step.literal)}, at level {step.level}."
            case "learn":
                start = "Forbid this solution with" if before.kind == "solution" else "Start from the false clause"
                return f"{start} {self._short(before.clause)}."
            case "backjump":
                return f"Backjump to level {step.level}, where the learnt clause forces {self.literal(step.literal)}."
            case "flip":
                return f"Go back to level {step.level}, and flip the last decision: {self.literal(step.literal)}."
        return "Start again, with clauses that ask for a better objective."

    def sentence(self, step: SatStep) -> str:
        if step.action == "learn":
            before = (
                "Forbid this solution, and learn" if self.run.steps[step.parent or 0].kind == "solution" else "Learn"
            )
            return f"{before} clause {step.learnt:,}: {self._short(step.clause)}."
        effect = f" Unit propagation sets {counted(len(step.implications), 'literal')}." if step.implications else ""
        if step.conflict:
            effect += f" Conflict: {self._false(step)}"
        elif step.kind == "solution":
            effect += f" Every clause holds: this is {self._solution(step)}."
        is_over = step is self.run.last and self.run.complete
        ending = f" No decision is left to undo, so the search is over.{self._optimum()}" if is_over else ""
        return self.choice(step) + effect + ending

    def notes(self, step: SatStep) -> list[str]:
        if step.action == "learn":
            return self.details(step)
        implied: dict[str, list[Implication]] = {}
        for each in step.implications:
            implied.setdefault(each.source.constraint, []).append(each)
        return [
            *self._left_out(step),
            *(f"From {source}: {self._literals(group)}." for source, group in implied.items()),
        ]

    def parts(self, step: SatStep) -> list[Part]:
        if step.action == "learn":
            return [
                Part(
                    f"Resolve on {self.literal(each.literal)} with {self.clause(each.clause)}, "
                    f"which gives {self.clause(each.resolvent)}."
                )
                for each in step.implications
            ] + [
                Part(f"Only {self.literal(step.literal)} is from the last level, so learn {self.clause(step.clause)}.")
            ]
        parts = [Part(note) for note in self._left_out(step)]
        parts += (
            Part(
                f"{self.literal(each.literal)} is the last possible literal of {self.clause(each.clause)}, "
                f"from {each.source.constraint}.",
                len(each.effect.removals),
                each.source.link,
                matters=not each.is_helper,
                pieces=each.effect.pieces,
                fixed=each.effect.fixed,
            )
            for each in step.implications
        )
        return [*parts, Part(f"Conflict: {self._false(step)}", 0, step.conflict.link, True)] if step.conflict else parts

    def no_graph(self, step: SatStep) -> str | None:
        """Why a conflict is shown without its implication graph."""
        if step.graph_size <= MAX_CAUSES:
            return None
        return f"The implication graph is not drawn. It has {step.graph_size:,} literals; the limit is {MAX_CAUSES}."

    def label(self, step: SatStep) -> str:
        return self.literal(step.literal) or step.action

    def counters(self, step: SatStep) -> dict[str, int]:
        counts = {"decisions": step.decisions, "propagations": step.propagations, "conflicts": step.dead_ends}
        return counts | {"learnt clauses": step.learnt, "solutions": step.solutions}

    def facts(self, step: SatStep) -> dict[str, object]:
        parts = [
            {"literal": each.literal, "clause": each.clause, "from": each.source.constraint}
            for each in step.implications
        ]
        implied, resolved = ([], parts) if step.action == "learn" else (parts, [])
        return {key: getattr(step, key) for key in ("action", "literal", "level", "clause")} | {
            "implied": implied,
            "resolved": resolved,
        }

    def _left_out(self, step: SatStep) -> list[str]:
        implied = sum(len(each.effect.removals) for each in step.implications)
        unencoded = step.removals[: len(step.removals) - implied] if step.parent is None else ()
        return [
            f"The encoding leaves out {losses(group)}, by {reason.constraint}."
            for reason, group in by_reason(unencoded)
        ]

    def _false(self, step: SatStep) -> str:
        assert step.conflict is not None
        return f"{self._short(step.clause)}, from {step.conflict.constraint}, is false."

    def _short(self, clause: Sequence[str]) -> str:
        return shorten(self.clause(clause), 130)

    def _literals(self, implications: Sequence[Implication]) -> str:
        named = [self.literal(each.literal) for each in implications if not each.is_helper]
        helpers = len(implications) - len(named)
        return series([*named, counted(helpers, "helper literal")] if helpers else named, None)
