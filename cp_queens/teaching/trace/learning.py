"""Records our small SAT solver: its decisions, unit propagation, conflicts, learnt clauses and backjumps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cdcl.search import (
    Backjump,
    Clause,
    Conflict,
    Decide,
    Event,
    Flip,
    Imply,
    Learn,
    Resolve,
    Satisfied,
)
from cp_queens.solvers.cdcl.solver import Cdcl
from cp_queens.solvers.found import Found
from cp_queens.teaching.trace.literals import Effect, Literals
from cp_queens.teaching.trace.recording import Tape
from cp_queens.teaching.trace.steps import Ending, Reason, Recording, Step, Value
from cp_queens.teaching.trace.wording import Wording

MAX_CAUSES = 45
"""A conflict with a larger implication graph is recorded without it."""

Action = Literal["start", "decide", "learn", "backjump", "flip", "restart"]


@dataclass(frozen=True)
class Implication:
    """A clause has one possible literal left; or in the analysis of a conflict, that literal is resolved away."""

    literal: str
    clause: tuple[str, ...]
    source: Reason
    """Where the clause comes from."""
    effect: Effect = field(default_factory=Effect)
    is_helper: bool = False
    resolvent: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cause:
    """A true literal in the implication graph."""

    literal: str
    level: int
    antecedents: tuple[int, ...]
    """The antecedents' places in the graph. Only literals of the conflict's own level are followed back."""
    is_learnt: bool = False
    """Whether the learnt clause has its negation."""


@dataclass(frozen=True, kw_only=True)
class SatStep(Step):
    """A decision or a backjump, with the unit propagation that follows; or the learning of a clause."""

    action: Action = "start"
    literal: str | None = None
    """What was decided, or what holds after the backjump."""
    level: int = 0
    fixed: tuple[tuple[str, Value], ...] = ()
    """The values that the decision itself gives."""
    implications: tuple[Implication, ...] = ()
    clause: tuple[str, ...] = ()
    """The clause that is false, that is learnt, or that blocks this solution."""
    causes: tuple[Cause, ...] = ()
    """The implication graph, unless it is too large. Its last node is the conflict."""
    graph_size: int = 0
    """How many literals the implication graph has, even if it is too large."""
    decisions: int = 0
    propagations: int = 0
    learnt: int = 0


class Learning:
    def __init__(self, model: Model, words: Wording, solver: Cdcl, max_steps: int) -> None:
        self.model, self.words, self.solver, self.tape = model, words, solver, Tape(max_steps)
        self.square_literals: dict[str, str] = {}
        self.path: list[tuple[int, int, int]] = []
        """For each node from the root down: its step, its level, and how many literals were true before it."""
        self.step: SatStep | None = None
        """The step that is under way."""
        self.implications: list[Implication] = []
        self.reasons: dict[int, tuple[int, Clause]] = {}
        """The level of each literal, and the clause that implied it."""
        self.false: Clause = ()
        self.counts = Counter[str](nodes=0)

    def solutions(self, deadline: Deadline) -> Iterator[Found]:
        encoding, events = self.solver.watch(self.model, deadline)
        self.literals = Literals(self.model, self.words, encoding)
        self.square_literals = self.literals.square_names
        self._begin("start", 0)
        self._choose(self.literals.start())
        for event in events:
            self._note(event)
            if isinstance(event, Satisfied):
                yield encoding.decode(event.literals)

    def recording(self, label: str, ending: Ending) -> Recording:
        run = Recording(label, None, tuple(self.tape.steps), ending, "cdcl" if self.solver.learning else "dpll")
        return replace(run, square_literals=self.square_literals)

    def _note(self, event: Event) -> None:
        literals = self.literals
        if self.step is None and self.model.objective is not None and self.tape.steps[-1].kind == "solution":
            self._go_back(1)
            self._begin("restart", 0)
        match event:
            case Decide(literal, level):
                self._end()
                self._begin("decide", level, "decisions", literal=literals.name(literal))
                self._assume(literal, level, "the decision")
            case Imply(literal, clause) if literal not in literals.true:  # a restart repeats what the root implied
                self._imply(literal, clause)
            case Conflict(clause):
                self.false, self.counts["dead_ends"] = clause, self.counts["dead_ends"] + 1
                facts = {"clause": literals.spell(clause), "conflict": literals.source(clause)}
                self._end(kind="dead end", **facts, **self._graph(()))
            case Satisfied(true, blocking):
                self.false, self.counts["solutions"] = blocking, self.counts["solutions"] + 1
                literals.add(blocking, f"the blocking clause of solution {self.counts['solutions']:,}")
                self.words.best = literals.objective(true)
                self._end(kind="solution", clause=literals.spell(blocking), objective=self.words.best)
            case Resolve(literal, clause, resolvent):
                name, source = literals.name(literal), literals.source(clause)
                self.implications.append(
                    Implication(name, literals.spell(clause), source, resolvent=literals.spell(resolvent))
                )
            case Learn(clause):
                self._begin("learn", self.path[-1][1], "learnt", literal=literals.name(clause[0]))
                literals.add(clause, f"learnt clause {self.counts['learnt']:,}")
                self._end(kind="learn", clause=literals.spell(clause), **self._graph(clause))
            case Backjump(level):
                literal = self.tape.steps[-1].literal  # type: ignore[attr-defined]
                self._go_back(sum(each <= level for _, each, _ in self.path))
                self._begin("backjump" if self.solver.learning else "flip", level, "backtracks", literal=literal)
            case Flip(literal):
                assert self.step is not None
                self.step = replace(self.step, literal=literals.name(literal))
                self._assume(literal, self.step.level, "the flipped decision")

    def _go_back(self, nodes: int) -> None:
        """Keep only so many nodes of the path."""
        if nodes < len(self.path):
            self.literals.undo(self.path[nodes][2])
            del self.path[nodes:]

    def _begin(self, action: Action, level: int, counter: str | None = None, literal: str | None = None) -> None:
        self.tape.require_room()
        if counter:
            self.counts[counter] += 1
        parent = self.path[-1][0] if self.path else None
        self.step = SatStep(action=action, level=level, literal=literal, parent=parent, depth=len(self.path))
        if action != "learn":
            self.path.append((len(self.tape.steps), level, len(self.literals.true)))

    def _assume(self, literal: int, level: int, noun: str) -> None:
        self.reasons[literal] = level, ()
        self._choose(self.literals.set(literal, Reason(f"{noun} {self.literals.said(literal)}")))

    def _choose(self, effect: Effect) -> None:
        assert self.step is not None
        self.step = replace(
            self.step, removals=effect.removals, placed=effect.pieces, fixed=effect.fixed, ruled_out=effect.closed
        )
        if len(effect.fixed) == 1 and self.step.parent is not None:
            self.step = replace(self.step, variable=effect.fixed[0][0], value=effect.fixed[0][1])

    def _imply(self, literal: int, clause: Clause) -> None:
        assert self.step is not None
        literals, self.reasons[literal] = self.literals, (self.step.level, clause)
        self.counts["propagations"] += 1
        effect = literals.set(literal, literals.reason(literal, clause))
        is_helper = abs(literal) > literals.encoding.declared
        facts = literals.name(literal), literals.spell(clause), literals.source(clause), effect, is_helper
        self.implications.append(Implication(*facts))

    def _end(self, **facts: Any) -> None:
        step, implications = self.step, tuple(self.implications)
        assert step is not None
        self.counts["nodes"] += facts.get("kind") in (None, "solution")
        facts.update(self.counts)
        step = replace(
            step,
            implications=implications,
            removals=(*step.removals, *(removal for each in implications for removal in each.effect.removals)),
            forced=tuple(piece for each in implications for piece in each.effect.pieces),
            **facts,
        )
        self.tape.add(step, len(step.removals) + sum(1 + len(each.resolvent) for each in implications))
        self.step, self.implications = None, []

    def _graph(self, learnt: Clause) -> dict[str, object]:
        """The literals that made the last clause false, in the order in which they were set."""
        level = max((self.reasons[-each][0] for each in self.false), default=0)
        antecedents, waiting = dict[int, list[int]](), [-each for each in self.false]
        while waiting:
            if (literal := waiting.pop()) not in antecedents:
                own, clause = self.reasons[literal]
                antecedents[literal] = [-each for each in clause if each != literal and own == level]
                waiting += antecedents[literal]
        if len(antecedents) > MAX_CAUSES:
            return {"graph_size": len(antecedents)}
        place = {literal: i for i, literal in enumerate(each for each in self.literals.true if each in antecedents)}
        causes = [
            Cause(
                self.literals.name(each),
                self.reasons[each][0],
                tuple(map(place.__getitem__, antecedents[each])),
                -each in learnt,
            )
            for each in place
        ]
        conflict = Cause("conflict", level, tuple(place[-each] for each in self.false))
        return {"graph_size": len(causes), "causes": (*causes, conflict)}
