"""The steps of a run, as the data that the page's script reads."""

from collections.abc import Hashable, Iterable
from functools import cache

from cp_queens.modelling.expressions import Variable, shown
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Piece, Square
from cp_queens.teaching.trace.learning import SatStep
from cp_queens.teaching.trace.min_conflicts import Move
from cp_queens.teaching.trace.open_squares import SquareFinder
from cp_queens.teaching.trace.steps import Reason, Step, Value
from cp_queens.views.narration.backtracking import Backtracking
from cp_queens.views.narration.base import Part
from cp_queens.views.narration.clauses import Clauses
from cp_queens.views.narration.moves import Moves
from cp_queens.views.narration.story import Narrator
from cp_queens.views.replay.layers import layout

FIELDS = (
    *("kind", "label", "sentence", "opening", "choice", "assigned", "placed", "forced", "ruledOut", "removed", "parts"),
    *("emptied", "emptiedSquares", "conflict", "jumped", "conflictSet", "bound", "objective"),
    *("previous", "scores", "clashes", "notes", "causes", "learnt", "layout", "noGraph"),
)
"""After its parent and its counters, a step has the place in the table of each of these."""


class Table(dict[Hashable, int]):
    """A long run repeats itself, so each value is kept once. Place 0 stands for nothing."""

    def __init__(self) -> None:
        self[None] = 0

    def place(self, value: Hashable) -> int:
        return 0 if value in ((), "") else self.setdefault(value, len(self))


class RunWriter:
    def __init__(self, model: Model, table: Table) -> None:
        self.model, self.table, self.finder = model, table, SquareFinder(model.board)
        self.variables = {x.name: x for x in model.variables}
        self.kinds = set[int]()
        """The kinds of piece that the runs put on the board."""
        self._places = cache(lambda x: {shown(value, x.labels): place for place, value in enumerate(x.domain)})
        self._values: dict[Variable, set[int]] = {}
        """Where min-conflicts stands."""

    def run(self, narrator: Narrator) -> dict[str, object]:
        run, reason = narrator.run, cache(lambda each: self.table.place(self._reason(narrator, each)))
        steps = []
        for step in run.steps:
            facts = self._common(narrator, step) | {
                "removed": tuple(
                    (*self._value(each.variable, each.value), reason(each.reason), self._squares(each.squares))
                    for each in step.removals
                ),
                "conflict": step.conflict and self._reason(narrator, step.conflict),
            }
            if isinstance(step, Move) and isinstance(narrator, Moves):
                facts |= self._move(narrator, step)
            elif isinstance(step, SatStep) and isinstance(narrator, Clauses):
                facts |= self._sat(narrator, step)
            row = [self.table.place(facts.get(field)) for field in FIELDS]
            while not row[-1]:
                row.pop()
            starts_afresh = isinstance(step, Move) and step.variable is None
            steps.append([None if starts_afresh else step.parent, list(narrator.counters(step).values()), *row])
        return {
            "title": narrator.title,
            "algorithm": run.algorithm,
            "looksAhead": run.inference not in ("scan", "marks"),
            "cut": run.ending not in ("finished", "solution limit"),
            "summary": f"{run.solver}: {narrator.summary()}",
            "counters": list(narrator.counters(run.last)) if run.steps else [],
            "optimises": run.optimises,
            "optimalStep": narrator.optimal_step,
            "hasArcs": isinstance(narrator, Backtracking) and narrator.has_arcs,
            "partName": narrator.part_name,
            "steps": steps,
        }

    def _common(self, narrator: Narrator, step: Step) -> dict[str, object]:
        parts = narrator.parts(step)
        chosen = [] if step.variable is None or step.value is None else [(step.variable, step.value)]
        return {
            "kind": step.kind,
            "label": narrator.label(step),
            "sentence": narrator.sentence(step),
            "opening": narrator.choice(step) if parts else None,
            "choice": self._choice(step),
            "assigned": self._assigned([*step.givens, *chosen]),
            "placed": self._pieces(step.placed),
            "forced": self._pieces(step.forced),
            "ruledOut": self._squares(step.ruled_out),
            "parts": tuple(self.table.place(self._part(part)) for part in parts),
            "emptied": step.emptied and self._indices([step.emptied]),
            "emptiedSquares": self._squares(step.emptied_squares),
            "jumped": "yes" if step.jumped else None,
            "conflictSet": self._indices(step.conflict_set),
            "bound": None if step.bound is None else f"{step.bound:,}",
            "objective": None if step.objective is None else f"{step.objective:,}",
        }

    def _choice(self, step: Step) -> tuple[int, int, int] | None:
        """The variable, with the first and the last value that the choice keeps."""
        if step.variable is None:
            return None
        x = self.variables[step.variable]
        if step.half:
            return x.index, x.domain.index(step.half[0]), x.domain.index(step.half[1])
        assert step.value is not None
        place = self._places(x)[step.value]
        return x.index, place, place

    def _part(self, part: Part) -> Hashable:
        """In the order that `readPart` in frame.js names."""
        queue = None if part.queue is None else self.table.place(self._indices(part.queue))
        cause = None if part.cause is None else self.variables[part.cause].index
        facts = self._pieces(part.pieces), self._assigned(part.fixed), cause, self.table.place(tuple(part.waiting))
        return (
            self.table.place(part.sentence),
            part.removals,
            part.link,
            int(part.fails),
            int(part.matters),
            *facts,
            queue,
            self.table.place(tuple(part.waiting_links)),
            self._indices(part.arc),
        )

    def _reason(self, narrator: Narrator, reason: Reason) -> Hashable:
        squares = self._squares([*(square for square, _ in reason.pieces), *reason.gaps])
        return narrator.why(reason), reason.link, self._indices(reason.variables), squares

    def _move(self, narrator: Moves, step: Move) -> dict[str, object]:
        for name, value in step.changes:
            x = self.variables[name]
            self._values[x] = {x.domain[self._places(x)[value]]}

        def squares(name: str, value: Value | None = None) -> tuple[int, ...]:
            x = self.variables[name]
            number = min(self._values[x]) if value is None else x.domain[self._places(x)[value]]
            return self._squares(square for square, _ in self.finder.supposing(x, number, self._values).certain)

        name = step.variable or ""
        clashes = (
            (each.link, self._indices(each.variables), sum(map(squares, each.variables), ()), narrator.clash(each))
            for each in step.clashes
        )
        return {
            "assigned": self._assigned(step.changes),
            "placed": self._pieces(self.finder.whole(self._values).certain),
            "previous": None if step.previous is None else self._value(name, step.previous),
            "scores": tuple((self._value(name, value)[1], score, squares(name, value)) for value, score in step.scores),
            "clashes": tuple(map(self.table.place, clashes)),
            "notes": tuple(narrator.notes(step)),
        }

    def _sat(self, narrator: Clauses, step: SatStep) -> dict[str, object]:
        return {
            "choice": None,
            "assigned": self._assigned(step.fixed),
            "jumped": "yes" if step.action == "backjump" else None,
            "causes": tuple(
                (narrator.literal(each.literal), each.level, each.antecedents, each.is_learnt) for each in step.causes
            ),
            "layout": layout(tuple(each.antecedents for each in step.causes)) if step.causes else None,
            "noGraph": narrator.no_graph(step),
            "learnt": narrator.clause(step.clause) if step.action == "learn" else None,
        }

    def _value(self, name: str, value: Value) -> tuple[int, int]:
        return (x := self.variables[name]).index, self._places(x)[value]

    def _assigned(self, values: Iterable[tuple[str, Value]]) -> tuple[tuple[int, int], ...]:
        return tuple(self._value(*each) for each in values)

    def _indices(self, names: Iterable[str]) -> tuple[int, ...]:
        return tuple(self.variables[name].index for name in names)

    def _squares(self, squares: Iterable[Square]) -> tuple[int, ...]:
        return tuple(sorted(row * self.finder.columns + column for row, column in squares))

    def _pieces(self, pieces: Iterable[Piece]) -> tuple[tuple[int, int], ...]:
        found = tuple((row * self.finder.columns + column, kind) for (row, column), kind in pieces)
        self.kinds.update(kind for _, kind in found)
        return found
