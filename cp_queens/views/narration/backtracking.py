"""Backtracking in words. A model with a board is told in squares, and any other in variables and values."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, counted
from cp_queens.questions.graph import constraint_graph
from cp_queens.teaching.trace.revisions import MAX_BLAMED
from cp_queens.teaching.trace.steps import (
    MAX_LISTED,
    Reason,
    Recording,
    Removal,
    Revision,
    Step,
    Value,
    by_reason,
    losses,
    series,
)
from cp_queens.views.narration.base import Narrator, Part

MAX_INLINE = 100
"""Removals that need more letters than this, with their reasons, go into notes."""
METHODS = {
    "scan": "Plain backtracking",
    "marks": "Backtracking with marks",
    "forward": "Forward checking",
    "arc": "Arc consistency",
}
WHY_ARC = (
    "Arc consistency replaces forward checking here, because the search splits domains. Forward checking acts only "
    "when a variable gets a value, and a split gives it none."
)


def _is_gap(step: Step) -> bool:
    """Whether the choice is to leave one square empty."""
    return not step.placed and not step.half and len(step.ruled_out) == 1


class Backtracking(Narrator[Step]):
    part_name = "Revisions"
    costs, deciding_counters = ("node", "dead end", "check"), ("steps", "checks")

    def __init__(self, model: Model, run: Recording) -> None:
        super().__init__(model, run)
        self._labels = {x.name: x.labels for x in model.variables if x.labels}
        self._because = cache(self._blamed)  # a long run repeats a few reasons many times
        self._unrevised = set(map(id, run.steps[run.revisions_end :] if run.revisions_end is not None else ()))
        is_binary = model.objective is None and all(len(link.variables) <= 2 for link in constraint_graph(model))
        self.has_arcs = is_binary and run.inference == "arc"
        """Whether the page shows the queue as arcs, as textbooks do for constraints on two variables."""

    @property
    def title(self) -> str:
        """The textbook's name for the run, with its options other than the inference."""
        method = METHODS[self.run.inference or ""]
        instead = " in place of forward checking" if self.run.replaces_forward else ""
        return ", ".join([method + instead, *self._options("inference")])

    @property
    def about(self) -> str:
        return f"{WHY_ARC if self.run.replaces_forward else ''} {super().about}".strip()

    def sentence(self, step: Step) -> str:
        if step.kind == "backtrack":
            return self._retreat(step)
        if step.parent is None:
            return self._givens(step) + self._opening(step) + self._consequences(step)
        choice = self.choice(step).removesuffix(".")
        if step.kind == "solution":
            return f"{choice} completes {self._solution(step)}."
        if step.conflict:
            return f"{choice} {self._failure(step, step.conflict)}."
        effect = f"removes {self._losses(step)}" if step.removals else "breaks no constraint"
        return f"{choice} {effect}.{self._consequences(step)}"

    def choice(self, step: Step) -> str:
        if step.parent is None:
            return f"{self._givens(step)}Inference starts from these domains."
        choice = self._choice(step)
        return f"{choice[0].upper() + choice[1:] if step.placed or _is_gap(step) else choice}."

    def notes(self, step: Step) -> list[str]:
        """Each removal with its reason, unless the sentence gives them all."""
        is_said = len(step.removals) == 1 if step.emptied else step.kind == "node" and self._inline(step)
        return [
            f"{reason.constraint} removes {self._lost(group)}{self._cause(reason)}.{self._forces(group)}"
            for reason, group in by_reason(() if is_said else step.removals, self._cause)
        ]

    def parts(self, step: Step) -> list[Part]:
        if id(step) in self._unrevised and step.kind != "backtrack":
            return [Part("The run is too long to keep the revisions of this step.", len(step.removals))]
        return [part for each in step.revisions for part in self._parts_of(each)]

    def details(self, step: Step) -> list[str]:
        return list(map(self._line, step.revisions)) or [
            *(each.sentence for each in self.parts(step)),
            *self.notes(step),
        ]

    def counters(self, step: Step) -> dict[str, int]:
        names = "nodes", "dead ends", "backtracks", "checks", "solutions"
        return {name: getattr(step, name.replace(" ", "_")) for name in names}

    def facts(self, step: Step) -> dict[str, object]:
        revisions = [
            {
                **{key: getattr(each, key) for key in ("constraint", "cause", "waiting", "queue")},
                "removed": [{"variable": removal.variable, "value": removal.value} for removal in each.removals],
                "fails": each.conflict is not None,
                "text": self._line(each),
            }
            for each in step.revisions
        ]
        return {
            "givens": dict(step.givens),
            "bound": step.bound,
            "conflict_set": step.conflict_set,
            "revisions": None if id(step) in self._unrevised else revisions,
        }

    def why(self, reason: Reason) -> str:
        return f"by {reason.constraint}{self._because(reason)}"

    def label(self, step: Step) -> str:
        """A node's name in the tree."""
        if step.parent is None:
            return "start"
        if step.half:
            return self._half(step.variable, *step.half)
        if step.placed:
            return str(self.board.name(step.placed[0][0]))
        if _is_gap(step):
            return f"no {self.board.name(*step.ruled_out)}"
        return f"={step.value}" if self.board else str(step.value)

    def _half(self, variable: str | None, low: int, high: int) -> str:
        labels = self._labels.get(variable or "")
        return f"{{{Brevity(1).join(spelled(labels[low : high + 1]))}}}" if labels else f"{low}..{high}"

    def _givens(self, step: Step) -> str:
        if not (givens := [f"{name} = {value}" for name, value in step.givens]):
            return ""
        if len(givens) == 1:
            return f"The given {givens[0]} counts as assigned. "
        named = f"givens {series(givens)}" if len(givens) <= MAX_LISTED else counted(len(givens), "given")
        return f"The {named} count as assigned. "

    def _opening(self, step: Step) -> str:
        if step.conflict:
            return f"There is no solution: before any choice, inference {self._failure(step, step.conflict)}."
        if step.kind == "solution":
            return f"Nothing is left to choose, so this is {self._solution(step)}.{self._optimum()}"
        if step.removals:
            return f"Before any choice, the constraints remove {self._losses(step)}."
        return "Nothing is removed." if step.givens else "The search starts with nothing chosen and nothing removed."

    def _consequences(self, step: Step) -> str:
        """The variables that are down to one value, and a new bound on the objective."""
        if step.kind != "node":
            return ""
        last: dict[Value, list[str]] = {}
        givens = dict(step.givens)
        for removal in () if self.board else step.removals:
            if removal.left is not None and removal.variable not in givens:
                last.setdefault(removal.left, []).append(removal.variable)
        only = ", and ".join(f"only {value} for {series(names, None)}" for value, names in last.items())
        count = sum(map(len, last.values()))
        text = f" This leaves {only if count <= MAX_LISTED else f'{count:,} variables with one value'}." if last else ""
        if step.bound is not None and (step.parent is None or step.bound != self.run.steps[step.parent].bound):
            opening = "The" if step.parent is None else "In this branch, the"
            text += f" {opening} objective is at {'most' if self.model.maximizing else 'least'} {step.bound}."
        return text

    def _retreat(self, step: Step) -> str:
        assert step.parent is not None
        stuck = f"Nothing is left to try for {self._place(step)}"
        if step.jumped:
            cause = f", which depends on {series(step.conflict_set, MAX_BLAMED)}" if step.conflict_set else ""
            stuck = f"Backjump: {step.emptied} had no part in the conflict{cause}. No other value can avoid it"
        if step.parent:
            node = self.run.steps[step.parent]
            article = "the " if node.placed or _is_gap(node) else ""
            return f"{stuck}, so take back {article}{self._choice(node)}."
        return f"{stuck}, so the search is over, with {counted(step.solutions, 'solution')}.{self._optimum()}"

    def _failure(self, step: Step, conflict: Reason) -> str:
        if step.emptied:
            last = self._closed(step.removals[-1:]) or f" ({self._on_board(step.removals[-1]).value})"
            is_the_choice = step.placed and conflict.pieces == step.placed and len(conflict.variables) == 1
            because = "" if is_the_choice and not conflict.detail else self._because(conflict)
            return (
                f"leaves nothing for {self._place(step)}: {conflict.constraint} removes its last value{last}{because}"
            )
        verb = "breaks" if step.parent is not None else "cannot satisfy"
        return f"{verb} {conflict.constraint}{self._because(conflict)}"

    def _choice(self, step: Step) -> str:
        if step.half:
            return f"{step.variable} in {self._half(step.variable, *step.half)}"
        assignment = f"{step.variable} = {step.value}"
        if not step.placed:
            return f"gap on {self.board.name(*step.ruled_out)} ({assignment})" if _is_gap(step) else assignment
        square, kind = step.placed[0]
        return f"{self.marks.noun(kind)} on {self.board.name(square)} ({assignment})"

    def _place(self, step: Step) -> str:
        """The variable that has run out of values, with its square if it stands for one."""
        if len(step.emptied_squares) == 1:
            return f"{self.board.name(*step.emptied_squares)} ({step.emptied})"
        return str(step.emptied)

    def _parts_of(self, revision: Revision) -> list[Part]:
        """The arc (X, Y) removes values of X only. The solver revises both arcs of a constraint at once."""
        if not (self.has_arcs and revision.ends):
            return [self._part(revision)]
        other = dict(zip(revision.ends, reversed(revision.ends)))
        arcs = [(x, tuple(lost)) for x, lost in groupby(revision.removals, lambda removal: removal.variable)]
        due = other.get(revision.cause or "", revision.ends[0])
        if not arcs or (revision.cause and not revision.conflict and due not in dict(arcs)):
            arcs.insert(0, (due, ()))
        parts = []
        for number, (x, lost) in enumerate(arcs, 1):
            name = f"the {'arc' if x == due or not revision.cause else 'opposite arc'} ({x}, {other[x]})"
            conflict = revision.conflict if number == len(arcs) else None
            arc = replace(revision, constraint=f"{name} of {revision.constraint}", removals=lost, conflict=conflict)
            parts.append(self._part(arc)._replace(arc=(x, other[x])))
        return parts

    def _part(self, revision: Revision) -> Part:
        return Part(
            self._revised(revision),
            len(revision.removals),
            revision.link,
            fails=revision.conflict is not None,
            matters=bool(revision.removals or revision.conflict),
            pieces=[piece for removal in revision.removals for piece in removal.forced],
            cause=revision.cause,
            waiting=revision.waiting,
            waiting_links=revision.waiting_links,
            queue=revision.queue,
        )

    def _revised(self, revision: Revision) -> str:
        forces = "" if revision.conflict else self._forces(revision.removals)
        return revision.worded(self._lost, self._cause) + forces

    def _line(self, revision: Revision) -> str:
        return self._revised(revision) + revision.queue_text

    def _forces(self, removals: Sequence[Removal]) -> str:
        """The pieces that these removals make certain. A later reason may name them."""
        gone = {square for removal in removals for square in removal.squares}
        pieces = list(dict.fromkeys(piece for each in removals for piece in each.forced if piece[0] not in gone))
        return f" This forces {series(list(self.marks.phrases(pieces)), None)}." if pieces else ""

    def _inline(self, step: Step) -> str | None:
        """All the removals with their reasons, if a sentence has room for them."""
        groups = list(by_reason(step.removals, because=lambda _: ""))
        if self.board or len(groups) > MAX_LISTED or any(removal.reason.detail for removal in step.removals):
            return None
        text = series([f"{losses(group)} (by {reason.constraint})" for reason, group in groups]) if groups else ""
        return text if len(text) <= MAX_INLINE else None

    def _losses(self, step: Step) -> str:
        if text := self._inline(step):
            return text
        squares = sorted({square for removal in step.removals for square in removal.squares})
        unseen = sum(not removal.squares for removal in step.removals)
        if not squares:
            return counted(unseen, "value")
        few = len(squares) <= MAX_LISTED and not unseen
        named = series([self.board.name(square) for square in squares]) if few else counted(len(squares), "square")
        return f"{named} and {counted(unseen, 'other value')}" if unseen else named

    def _lost(self, removals: Sequence[Removal]) -> str:
        """In the names that the board shows, if each removal closes a square."""
        if not all(removal.squares for removal in removals):
            unmarked = (each for each in removals if not self.marks.of(each.variable, each.value))
            return losses(map(self._on_board, removals)) + self._closed(unmarked)
        return series(list(map(self.board.name, sorted({s for removal in removals for s in removal.squares}))), None)

    def _on_board(self, removal: Removal) -> Removal:
        name, value = removal.variable, removal.value
        if self.marks.of(name, value) is None:
            return removal
        return replace(removal, variable=self.marks.variable(name), value=self.marks.value(name, value))

    def _cause(self, reason: Reason) -> str:
        """As `_because`, but with no words on variables of which nothing exact can be said."""
        return self._because(reason) if reason.pieces or reason.gaps else reason.because

    def _closed(self, removals: Iterable[Removal]) -> str:
        squares = sorted({square for removal in removals for square in removal.squares})
        return f" ({', '.join(map(self.board.name, squares))})" if squares else ""

    def _left_for(self, names: Sequence[str]) -> str:
        return f"what is left for {series(list(map(self.marks.variable, names)))}"

    def _blamed(self, reason: Reason) -> str:
        if reason.detail or not (reason.pieces or reason.gaps):
            return reason.because or (f", given {self._left_for(reason.variables)}" if reason.variables else "")
        causes = [
            *self.marks.phrases([piece for piece in reason.pieces if piece not in reason.forced]),
            *self.marks.phrases(reason.forced, "the forced"),
            *self.marks.phrases([(square, 0) for square in reason.gaps]),
        ]
        if reason.unmarked:
            causes.append(self._left_for(reason.unmarked))
        return f", because of {', and '.join(causes)}"
