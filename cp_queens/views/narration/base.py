"""What every narrator says: the lines of a run, and its summary."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, cast

from typing_extensions import TypeVar

from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import counted
from cp_queens.modelling.squares import Piece
from cp_queens.teaching.trace.recording import MAX_REMOVALS
from cp_queens.teaching.trace.steps import Reason, Recording, Step, Value
from cp_queens.views.narration.marks import Marks


class Part(NamedTuple):
    """A small step within a step: a revision, a unit propagation or a resolution."""

    sentence: str
    removals: int = 0
    """How many of the step's removals it makes."""
    link: int | None = None
    fails: bool = False
    matters: bool = True
    pieces: Sequence[Piece] = ()
    fixed: Sequence[tuple[str, Value]] = ()
    cause: str | None = None
    waiting: Sequence[str] = ()
    queue: Sequence[str] | None = None
    waiting_links: Sequence[int] = ()
    arc: Sequence[str] = ()
    """The variable that may lose values, and the variable that must support them."""


Kind = TypeVar("Kind", bound=Step, default=Any)


class Narrator(Generic[Kind]):
    """Tells the steps of a run in words. Each algorithm has a subclass, for its own kind of step."""

    part_name: str | None = None
    costs: tuple[str, ...] = ()
    """The counters that the summary gives."""
    deciding_counters: tuple[str, ...] = ()
    """The counters that decide which of two runs wins."""

    def __init__(self, model: Model, run: Recording) -> None:
        self.model, self.board, self.run = model, model.board, run
        self.marks = Marks(model)

    @property
    def _steps(self) -> Sequence[Kind]:
        return cast("Sequence[Kind]", self.run.steps)

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def about(self) -> str:
        """What a reader must know about the run that is shown."""
        if (optimum := self.run.optimum) is None:
            return ""
        return f"An earlier search proved that the optimum is {optimum}. This one lists the solutions that reach it."

    @cached_property
    def optimal_step(self) -> int | None:
        """The step of the last solution, if the run proves that there is no better one."""
        solutions = [number for number, step in enumerate(self.run.steps) if step.kind == "solution"]
        return solutions[-1] if solutions and self.run.optimises and self.run.complete else None

    def sentence(self, step: Kind) -> str:
        raise NotImplementedError

    def label(self, step: Kind) -> str:
        """A node's name in the tree."""
        raise NotImplementedError

    def counters(self, step: Kind) -> dict[str, int]:
        raise NotImplementedError

    def choice(self, step: Kind) -> str:
        """The sentence before any of the step's parts."""
        return self.sentence(step)

    def notes(self, step: Kind) -> list[str]:
        """What the sentence has no room for."""
        return []

    def parts(self, step: Kind) -> list[Part]:
        return []

    def details(self, step: Kind) -> list[str]:
        """In place of the notes, for a reader who asks for each revision."""
        return [part.sentence for part in self.parts(step)] or self.notes(step)

    def facts(self, step: Kind) -> dict[str, object]:
        """The keys that this algorithm adds to a step in JSON."""
        return {}

    def why(self, reason: Reason) -> str:
        """What follows "was removed" in a sentence about a value."""
        return f"by {reason.constraint}{reason.because}"

    def summary(self) -> str:
        """The counters, and whether they are final."""
        steps, work = counted(max(len(self.run.steps) - 1, 0), "step"), self._work()
        if self.run.complete:
            return f"Finished in {steps}: {self._found()}, {work}."
        stop = {
            "solution limit": f"Stopped as asked after {steps}",
            "step limit": f"Cut at the limit of {steps}",
            "size limit": f"Cut after {steps}, at the limit of {MAX_REMOVALS:,} removed values and other details",
            "time limit": f"Cut by the time limit after {steps}",
            "interrupted": f"Interrupted after {steps}",
            "gave up": f"Gave up after {steps}",
        }[self.run.ending]
        return f"{stop}, so the search is incomplete: {self._found()} so far, {work}."

    def lines(self, revisions: bool = False) -> Iterator[tuple[Step, str]]:
        """Each step with its number, indented by its depth in the tree; and under it, its notes."""
        width = len(str(len(self.run.steps)))
        deepest = max((step.depth for step in self.run.steps), default=0)
        for number, step in enumerate(self._steps):
            indent = ("  " if deepest <= 16 else " ") * min(step.depth, 40)
            yield step, f"{number:>{width}} {indent}{self.sentence(step)}"
            for note in self.details(step) if revisions else self.notes(step):
                yield step, f"{'':>{width}} {indent}  - {note}"

    def totals(self) -> dict[str, int]:
        return {"steps": len(self.run.steps) - 1, **self.counters(self._steps[-1])} if self.run.steps else {}

    def _work(self) -> str:
        totals = self.totals()
        return ", ".join(counted(totals.get(f"{noun}s", 0), noun) for noun in self.costs)

    def _found(self) -> str:
        found = counted(self.run.last.solutions, "solution")
        best = next((step.objective for step in reversed(self.run.steps) if step.kind == "solution"), None)
        return found if best is None else f"{found} ({'optimum' if self.run.complete else 'best'} {best})"

    def _optimum(self) -> str:
        """What follows the sentence which says that the search is over."""
        if self.optimal_step is None:
            return ""
        best = self.run.steps[self.optimal_step]
        return f" No solution is better than solution {best.solutions:,}, so the optimum is {best.objective}."

    def _options(self, *unsaid: str) -> list[str]:
        options = self.run.solver.partition(":")[2].split(",")
        return [option for option in options if option and option.partition("=")[0] not in unsaid]

    def _solution(self, step: Step) -> str:
        worth = "" if step.objective is None else f", whose objective is {step.objective}"
        return f"solution {step.solutions:,}{worth}"
