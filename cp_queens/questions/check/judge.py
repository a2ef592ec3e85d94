"""Judges one board after another against one model."""

from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from cp_queens.inputs.boards.instance import BoardError, Instance
from cp_queens.inputs.boards.values import Values
from cp_queens.inputs.minizinc.mzn_model import MznModel
from cp_queens.modelling.containers import flatten
from cp_queens.modelling.expressions import Constraint
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import fault
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import Position, Square
from cp_queens.questions.check.evidence import broken_rules
from cp_queens.questions.explain.conflicts import conflicts_with, members
from cp_queens.questions.explain.faults import Fault, faults
from cp_queens.questions.explain.mzn_conflicts import DECLARATIONS, conflicts_in_file
from cp_queens.questions.session import Session
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.cubes import variables_of

MAX_FAULTS = 100


@dataclass(frozen=True)
class Verdict:
    """What `check` says about one board or plan."""

    line: int
    """Where the board begins in its file."""
    shown: Position | Solution = field(repr=False)
    """The board, or the values where the file gives those."""
    faults: tuple[str, ...] = ()
    """Why the board is no solution. Empty for a solution."""
    culprits: frozenset[Square] = field(default=frozenset(), repr=False)
    repeats: int | None = None
    """The index of an earlier board that is the same."""
    broken: Mapping[str, int] = field(default_factory=dict, repr=False)
    """The soft constraints that a solution breaks, if the file gives all its values. They are no faults."""
    left_out: tuple[str, ...] = field(default=(), repr=False)
    """The variables that a correct table has no column for. A solver has found values for them."""


class Judge:
    """Evaluates the constraints on a board. If the board does not show every variable, a solver finds the others."""

    def __init__(self, session: Session, model: Model) -> None:
        self.session, self.model = session, model
        self.empty = model.position() if model.board else None

    def of_values(self, values: Values) -> Verdict:
        flat: list[int] = []
        open_names = set(self.model.declarations if values.is_table else self.model.hidden) - values.by_name.keys()
        declarations = {name: each for name, each in self.model.declarations.items() if name not in open_names}
        for name, declaration in declarations.items():
            if name not in values.by_name:
                raise BoardError(f"this solution gives no value for {name!r}", values.line)
            flat += (given := list(flatten([values.by_name[name]])))
            if len(given) != declaration.size:
                raise BoardError(
                    f"{name!r} has {len(given)} values, but the model's has {declaration.size}", values.line
                )
        if values.faults:
            return Verdict(values.line, Solution(declarations, flat), values.faults)
        if self.model.has_named_axes and self.empty is None:
            plan = Solution(declarations, flat) if open_names else self.model.solution(flat)
            if broken := tuple(islice(broken_rules(self.model, plan), MAX_FAULTS)):
                return Verdict(values.line, plan, broken)
        if open_names:
            return self._of_part(values.line, Solution(declarations, flat))
        solution = self.model.solution(flat)
        if (reason := fault(self.model, solution)) is None:
            return Verdict(values.line, solution.without_hidden(), broken=self.model.broken_by(solution))
        found = list(islice(faults(self.model, self.model.position(solution).pieces), MAX_FAULTS)) if self.empty else []
        return _wrong(values.line, solution, found or self._faults_in_file(solution) or [Fault(f"it {reason}")])

    def _of_part(self, line: int, part: Solution) -> Verdict:
        """A solver finds values for the hidden variables."""
        pins = [x == part[x] for x in variables_of(self.model, list(part))]
        if self.session.one_solution(self.model.given(pins)) is not None:
            hidden = self.model.hidden
            left_out = tuple(name for name in self.model.declarations if name not in part and name not in hidden)
            return Verdict(line, part.project(name for name in part if name not in hidden), left_out=left_out)
        return _wrong(line, part, self._faults_in_file(part) or [Fault(f"it breaks {self._conflict(pins)}")])

    def _faults_in_file(self, values: Solution) -> list[Fault]:
        """The constraints of a .mzn file that rule these values out, as they are written."""
        if not isinstance(self.model, MznModel):
            return []
        names = [name for name in values if not self.model.is_helper(name)]
        pinned = self.model.rules_only().given(x == values[x] for x in variables_of(self.model, names))
        if self.session.one_solution(pinned.without_objective()) is not None:
            return []
        conflicts = deque[tuple[str, ...]](maxlen=1)
        with suppress(GaveUp):  # the last conflict is real, though it may not be minimal
            conflicts.extend(conflicts_in_file(self.session, pinned))
        return [Fault(f"it breaks {' together with '.join(conflicts[0]) or DECLARATIONS}")]

    def of_board(self, instance: Instance) -> Verdict:
        board = instance.fitting_board(self.model)
        assert self.empty is not None
        kinds, blocked = instance.kinds(board), instance.position.blocked
        pieces = tuple((square, kind or min(board.glyphs)) for square, kind in zip(instance.queens, kinds))
        position = Position(
            board.rows, board.columns, pieces, blocked | self.empty.blocked, board.glyphs, board.regions
        )
        found = [
            Fault(f"{board.piece} on {board.name(s)} stands on a blocked square", (s,))
            for s in sorted(blocked.intersection(instance.queens))
        ]
        if None in kinds:  # a list of squares does not say which piece is which
            taken = set(instance.queens)
            squares = (divmod(cell, board.columns) for cell in range(board.rows * board.columns))
            conditions = [board.at(*square) if square in taken else ~board.at(*square) for square in squares]
            return self._by_search(instance.line, position, conditions, found)
        values = board.all_values(position, len(self.model.variables))
        solution = None if values is None else self.model.solution(values)
        if solution is not None and not found and fault(self.model, solution) is None:
            return Verdict(instance.line, position, broken=self.model.broken_by(solution))
        if instance.blocked and not pieces:  # some write X for a queen
            found.append(Fault(f"the board has no {board.piece}: x and # mark blocked squares"))
        if found := [*found, *islice(faults(self.model, pieces), MAX_FAULTS)]:
            return _wrong(instance.line, position, found)
        if solution is not None:
            return _wrong(instance.line, position, [Fault(f"the board {fault(self.model, solution)}")])
        return self._by_search(instance.line, position, board.showing(position), [])

    def _by_search(self, line: int, position: Position, conditions: list[Constraint], found: list[Fault]) -> Verdict:
        if found:
            return _wrong(line, position, found)
        if (solution := self.session.one_solution(self.model.given(conditions))) is not None:
            return Verdict(line, self.model.position(solution))
        return _wrong(line, position, [Fault(f"the board breaks {self._conflict(conditions)}")])

    def _conflict(self, conditions: list[Constraint]) -> str:
        """The constraints that rule these conditions out."""
        background, units = self.model.keeping(conditions), members(self.model, self.model.constraints)
        (last,) = deque(conflicts_with(self.session, background, units), maxlen=1)
        return " together with ".join(units[i].text for i in last) or "the domains of the variables"


def _wrong(line: int, shown: Position | Solution, found: list[Fault]) -> Verdict:
    culprits = frozenset(square for each in found for square in each.squares)
    return Verdict(line, shown, tuple(dict.fromkeys(each.text for each in found)), culprits)
