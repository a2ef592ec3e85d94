"""What a trace holds: the steps of a run, and the revisions and removals within a step."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from cp_queens.modelling.goals import Objective
from cp_queens.modelling.notation import counted
from cp_queens.modelling.squares import Piece, Square
from cp_queens.solvers.backtrack.inference import Inference

Value = int | str
"""A number, or the label of a variable that has labels."""
Kind = Literal["node", "dead end", "solution", "backtrack", "learn", "move", "restart"]
Ending = Literal["finished", "solution limit", "step limit", "size limit", "time limit", "interrupted", "gave up"]

MAX_LISTED = 3
MAX_QUEUE_LISTED = 8


@dataclass(frozen=True)
class Reason:
    """Why a value cannot be taken."""

    constraint: str
    pieces: tuple[Piece, ...] = ()
    """The pieces that are to blame, whether placed or forced."""
    variables: tuple[str, ...] = ()
    """The first few variables that are to blame."""
    detail: str | None = None
    """The propagator's own words, such as the Hall set that it found."""
    values: tuple[Value, ...] = ()
    """The value of each of `variables`, if each has only one left."""
    link: int | None = None
    """The place of the constraint in the constraint graph."""
    forced: tuple[Piece, ...] = ()
    """Those of `pieces` that the search has not yet chosen."""
    gaps: tuple[Square, ...] = ()
    """The squares that are to blame because they are empty."""
    unmarked: tuple[str, ...] = ()
    """The first few variables to blame that no piece or gap stands for."""

    @property
    def because(self) -> str:
        """The words that follow the constraint in a sentence, where more can be said than its variables."""
        facts = [f"{name} = {value}" for name, value in zip(self.variables, self.values)]
        return f", because {self.detail or series(facts)}" if self.detail or facts else ""


@dataclass(frozen=True)
class Removal:
    variable: str
    value: Value
    squares: frozenset[Square]
    """The squares that this closes. A value that is not the last to reach a square closes none."""
    reason: Reason
    forced: tuple[Piece, ...] = ()
    """The pieces that this makes certain."""
    left: Value | None = None
    """The variable's last value, if this leaves it only one."""


@dataclass(frozen=True, kw_only=True)
class Revision:
    """One constraint looks at the domains of its variables, and removes the values that it rules out."""

    constraint: str
    cause: str | None = None
    """The variable whose change led to this; None in the first pass over all the constraints."""
    removals: tuple[Removal, ...] = ()
    conflict: Reason | None = None
    emptied: str | None = None
    """The variable that a failing revision leaves with no value."""
    waiting: tuple[str, ...] = ()
    """The other constraints on `cause`, which are revised next."""
    waiting_links: tuple[int, ...] = ()
    queue: tuple[str, ...] | None = None
    """The variables that have changed, and whose constraints come after those. Only arc consistency has a queue."""
    link: int | None = None
    method: str | None = None
    """The name of the propagator's algorithm."""
    ends: tuple[str, ...] = ()
    """The constraint's variables, if it has two."""

    @property
    def sentence(self) -> str:
        return self.worded(losses, _because)

    def worded(self, lost: Callable[[list[Removal]], str], because: Callable[[Reason], str]) -> str:
        own = " with its own propagate method" if self.method == "its own" else ""
        parts = [lost(group) + because(reason) for reason, group in by_reason(self.removals, because)]
        effect = f"remove {'; '.join(parts)}" if parts else "nothing to remove"
        if self.conflict is None:
            return f"Revise {self.constraint}{own}: {effect}."
        failure = f"{self.emptied} has no value left" if self.emptied else f"It cannot hold{because(self.conflict)}"
        return f"Revise {self.constraint}{own}{f': {effect}' if parts else ''}. {failure}, so this revision fails."

    @property
    def queue_text(self) -> str:
        """What follows the sentence in a text."""
        if self.queue is None or self.conflict:
            return ""
        names = [f"{self.cause} ({counted(len(self.waiting), 'more constraint')})"] if self.waiting else []
        names += self.queue[:MAX_QUEUE_LISTED]
        more = len(self.queue) - MAX_QUEUE_LISTED
        return f" Queue: {', '.join(names) or 'empty'}{f' and {more:,} more' if more > 0 else ''}."

    def __str__(self) -> str:
        return self.sentence + self.queue_text


@dataclass(frozen=True, kw_only=True)
class Step:
    """One value tried, with all that inference made of it; or one retreat. Step 0 is the root, before any choice."""

    kind: Kind = "node"
    parent: int | None = None
    """The step of the node at which this happened."""
    depth: int = 0
    variable: str | None = None
    value: Value | None = None
    half: tuple[int, int] | None = None
    """Where the choice is a split: the least and the greatest value that it keeps."""
    jumped: bool = False
    """Whether a backtrack skips the variable's other values."""
    conflict_set: tuple[str, ...] = ()
    """At a backjump: the variables whose choices caused the conflict."""
    givens: tuple[tuple[str, Value], ...] = ()
    """At the root: the variables that are fixed from the start, and count as assigned."""
    placed: tuple[Piece, ...] = ()
    ruled_out: frozenset[Square] = frozenset()
    """The squares that the choice itself leaves empty, such as the rest of the queen's row."""
    removals: tuple[Removal, ...] = ()
    revisions: tuple[Revision, ...] = ()
    forced: tuple[Piece, ...] = ()
    conflict: Reason | None = None
    emptied: str | None = None
    """The variable that has no value left, at a dead end or a backtrack."""
    emptied_squares: frozenset[Square] = frozenset()
    objective: int | None = None
    bound: int | None = None
    """No solution below this node has a better objective than this, by interval arithmetic on the domains."""
    nodes: int = 1
    dead_ends: int = 0
    backtracks: int = 0
    checks: int = 0
    solutions: int = 0


@dataclass(frozen=True)
class Recording:
    solver: str
    inference: Inference | None
    """None unless the algorithm is backtracking."""
    steps: tuple[Step, ...] = field(repr=False)
    ending: Ending
    algorithm: Literal["backtracking", "min-conflicts", "cdcl", "dpll"] = "backtracking"
    revisions_end: int | None = None
    """The first step whose revisions were not kept, if the run had too many."""
    replaces_forward: bool = field(default=False, repr=False)
    """Whether forward checking was asked for, and the search had to use arc consistency."""
    optimises: bool = field(default=False, repr=False)
    """Whether each solution must be better than the one before."""
    optimum: Objective | None = field(default=None, repr=False)
    """If the search lists the best solutions: their objective, which was found before it began."""
    square_literals: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """For each literal that speaks of one square, its name on the board, such as `¬b4` for `q[0]≠1`."""

    @property
    def complete(self) -> bool:
        """Whether the search ran to its end."""
        return self.ending == "finished"

    @property
    def last(self) -> Step:
        """The step that holds the final counters."""
        return self.steps[-1] if self.steps else Step(nodes=0)


def series(items: Sequence[str], most: int | None = MAX_LISTED) -> str:
    """`a, b and c`, or for a long list, `a, b, c and others`."""
    *first, last = items if most is None or len(items) <= most else [*items[:most], "others"]
    return f"{', '.join(first)} and {last}" if first else last


def _because(reason: Reason) -> str:
    return reason.because


def by_reason(
    removals: Iterable[Removal], because: Callable[[Reason], str] = _because
) -> Iterator[tuple[Reason, list[Removal]]]:
    """The removals in groups, whose reasons read the same."""
    groups: dict[tuple[str, str], list[Removal]] = {}
    for removal in removals:
        groups.setdefault((removal.reason.constraint, because(removal.reason)), []).append(removal)
    return ((group[0].reason, group) for group in groups.values())


def losses(removals: Iterable[Removal]) -> str:
    """Every value and variable by name: `red from NT and SA`, or `0..6 from x, {1, 5} from y`."""
    values: dict[str, list[Value]] = {}
    for removal in removals:
        values.setdefault(removal.variable, []).append(removal.value)
    losers: dict[str, list[str]] = {}
    for variable, lost in values.items():
        losers.setdefault(value_set(lost), []).append(variable)
    return ", ".join(f"{lost} from {series(variables, None)}" for lost, variables in losers.items())


def value_set(values: Sequence[Value]) -> str:
    """`red`, `0..6` or `{1, 5}`."""
    parts = [value for value in values if isinstance(value, str)]
    numbers = sorted(value for value in values if isinstance(value, int))
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts += [f"{run[0]}..{run[-1]}"] if len(run) > 2 else map(str, run)
    return parts[0] if len(parts) == 1 else f"{{{', '.join(parts)}}}"
