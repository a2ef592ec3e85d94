"""A recorded search in words: one sentence for each step, and one for each square that it rules out."""

from collections.abc import Iterator, Sequence
from functools import cache

from cp_queens.modelling.board import PIECE_NAMES
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, counted
from cp_queens.modelling.squares import Square
from cp_queens.questions.trace.recording import MAX_REMOVALS, Reason, Recording, Step

MAX_LISTED = 3
METHODS = {
    "scan": "Plain backtracking",
    "marks": "Backtracking with marks",
    "forward": "Forward checking",
    "arc": "Arc consistency",
}


def _series(items: Sequence[str]) -> str:
    """`a, b and c`, or for a long list, `a, b, c and others`."""
    *first, last = items if len(items) <= MAX_LISTED else [*items[:MAX_LISTED], "others"]
    return f"{', '.join(first)} and {last}" if first else last


def _is_gap(step: Step) -> bool:
    """Whether the choice is to leave one square empty."""
    return not step.placed and not step.half and len(step.ruled_out) == 1


class Narrator:
    def __init__(self, model: Model, run: Recording) -> None:
        self.model, self.board, self.run = model, model.board, run
        self._labels = {x.name: x.labels for x in model.variables if x.labels}
        self._because = cache(self._blamed)  # a long run repeats a few reasons many times

    @property
    def title(self) -> str:
        """The textbook's name for the run, with its options other than the inference."""
        options = self.run.solver.partition(":")[2].split(",")
        return ", ".join([METHODS[self.run.inference], *(o for o in options if o and not o.startswith("inference="))])

    def sentence(self, step: Step) -> str:
        if step.kind == "backtrack":
            return self._retreat(step)
        if step.parent is None:
            return self._opening(step)
        choice = self._choice(step)
        choice = choice[0].upper() + choice[1:] if step.placed or _is_gap(step) else choice
        if step.kind == "solution":
            worth = "" if step.objective is None else f", whose objective is {step.objective}"
            return f"{choice} completes solution {step.solutions:,}{worth}."
        if step.conflict:
            return f"{choice} {self._failure(step, step.conflict)}."
        return f"{choice} {f'removes {self._losses(step)}' if step.removals else 'breaks no constraint'}."

    def why(self, reason: Reason) -> str:
        """What follows "was removed" in a sentence about a square."""
        return f"by {reason.constraint}{self._because(reason)}"

    def summary(self) -> str:
        """The counters, and whether they are final."""
        last, steps = self.run.last, counted(max(len(self.run.steps) - 1, 0), "step")
        found = counted(last.solutions, "solution")
        if last.solutions and (best := self._best()) is not None:
            found += f" ({'optimum' if self.run.complete else 'best'} {best})"
        work = ", ".join(
            [counted(last.nodes, "node"), counted(last.dead_ends, "dead end"), counted(last.checks, "check")]
        )
        if self.run.complete:
            return f"Finished in {steps}: {found}, {work}."
        stop = {
            "solution limit": f"Stopped as asked after {steps}",
            "step limit": f"Cut at the limit of {steps}",
            "size limit": f"Cut after {steps}, at the limit of {MAX_REMOVALS:,} removed values",
            "time limit": f"Cut by the time limit after {steps}",
            "interrupted": f"Interrupted after {steps}",
        }[self.run.ending]
        return f"{stop}, so the search is incomplete: {found} so far, {work}."

    def lines(self) -> Iterator[tuple[Step, str]]:
        """Each step with its number, indented by its depth in the tree."""
        width = len(str(len(self.run.steps)))
        deepest = max((step.depth for step in self.run.steps), default=0)
        indent = "  " if deepest <= 16 else " "
        for number, step in enumerate(self.run.steps):
            yield step, f"{number:>{width}} {indent * min(step.depth, 40)}{self.sentence(step)}"

    def label(self, step: Step) -> str:
        """A node's name in the tree."""
        if step.parent is None:
            return "start"
        if step.half:
            return self._half(step.variable, *step.half)
        if step.placed:
            return str(self.board.name(step.placed[0][0]))
        return f"no {self.board.name(*step.ruled_out)}" if _is_gap(step) else f"={step.value}"

    def _half(self, variable: str | None, low: int, high: int) -> str:
        labels = self._labels.get(variable or "")
        return f"{{{Brevity(1).join(spelled(labels[low : high + 1]))}}}" if labels else f"{low}..{high}"

    def _best(self) -> int | None:
        return next((step.objective for step in reversed(self.run.steps) if step.kind == "solution"), None)

    def _opening(self, step: Step) -> str:
        if step.conflict:
            return f"There is no solution: before any choice, inference {self._failure(step, step.conflict)}."
        if step.removals:
            return f"Before any choice, the constraints remove {self._losses(step)}."
        return "The search starts with nothing chosen and nothing removed."

    def _retreat(self, step: Step) -> str:
        assert step.parent is not None
        stuck = f"Nothing is left to try for {self._place(step)}"
        if step.jumped:
            stuck = f"Backjump: {step.emptied} had no part in the conflict, and its other values are skipped"
        if step.parent:
            node = self.run.steps[step.parent]
            return f"{stuck}, so take back {'the ' * bool(node.placed or _is_gap(node))}{self._choice(node)}."
        return f"{stuck}, so the search is over, with {counted(step.solutions, 'solution')}."

    def _failure(self, step: Step, conflict: Reason) -> str:
        if step.emptied:
            because = "" if step.placed and conflict.pieces == step.placed else self._because(conflict)
            return f"leaves nothing for {self._place(step)}: {conflict.constraint} removes its last value{because}"
        verb = "breaks" if step.parent is not None else "cannot satisfy"
        return f"{verb} {conflict.constraint}{self._because(conflict)}"

    def _choice(self, step: Step) -> str:
        if step.half:
            return f"{step.variable} in {self._half(step.variable, *step.half)}"
        assignment = f"{step.variable} = {step.value}"
        if not step.placed:
            return f"gap on {self.board.name(*step.ruled_out)} ({assignment})" if _is_gap(step) else assignment
        square, kind = step.placed[0]
        return f"{self._noun(kind)} on {self.board.name(square)} ({assignment})"

    def _noun(self, kind: int) -> str:
        glyph = self.board.glyphs.get(kind, "")
        noun = PIECE_NAMES.get(glyph, f"piece {glyph or kind}")
        two_colours = glyph in PIECE_NAMES and len(self.board.glyphs) > 1
        return f"{'white' if glyph in '♔♕♖♗♘♙' else 'black'} {noun}" if two_colours else noun

    def _place(self, step: Step) -> str:
        """The variable that has run out of values, with its rank or square where it has one."""
        squares: list[Square] = sorted(step.emptied_squares)
        if len(squares) == 1:
            return f"{self.board.name(squares[0])} ({step.emptied})"
        if len({row for row, _ in squares}) == 1:
            return f"rank {self.board.rows - squares[0][0]} ({step.emptied})"
        return str(step.emptied)

    def _losses(self, step: Step) -> str:
        squares = sorted({square for removal in step.removals for square in removal.squares})
        unseen = sum(not removal.squares for removal in step.removals)
        if not squares:
            return counted(unseen, "value")
        few = len(squares) <= MAX_LISTED and not unseen
        named = _series([self.board.name(square) for square in squares]) if few else counted(len(squares), "square")
        return f"{named} and {counted(unseen, 'other value')}" if unseen else named

    def _blamed(self, reason: Reason) -> str:
        if reason.detail:
            return f", because {reason.detail}"
        if reason.pieces:
            nouns = {self._noun(kind) for _, kind in reason.pieces}
            noun = (nouns.pop() if len(nouns) == 1 else self.board.piece) + "s" * (len(reason.pieces) > 1)
            return f", because of the {noun} on {_series([self.board.name(square) for square, _ in reason.pieces])}"
        return f", given what is left for {_series(reason.variables)}" if reason.variables else ""
