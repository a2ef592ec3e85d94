"""`translate`: each constraint of a model, beside what each solver makes of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from cp_queens.harness.compare.comparison import DEFAULT_SOLVERS
from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, counted
from cp_queens.modelling.wording import aim, declared
from cp_queens.questions.results import Interrupted
from cp_queens.questions.session import Session, require_model
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.diagram.solver import Diagram
from cp_queens.solvers.registry import as_solver
from cp_queens.teaching.translate.clauses import sat_parts
from cp_queens.teaching.translate.layers import DrawnLayer, diagram_parts, drawn_layers
from cp_queens.teaching.translate.native import cpsat_parts
from cp_queens.teaching.translate.parts import OBJECTIVE, Part, Subject
from cp_queens.teaching.translate.passes import Pass, passes
from cp_queens.teaching.translate.propagators import backtrack_parts
from cp_queens.teaching.translate.statements import statement_parts

DEFAULT_LINES = 3
READERS: dict[str | None, Callable[..., Iterator[tuple[Subject, Part]]]] = {
    "native": cpsat_parts,
    "clauses": sat_parts,
    "propagators": backtrack_parts,
    "statements": statement_parts,
    "layers": diagram_parts,
}


@dataclass(frozen=True)
class Row:
    subject: str
    """A declaration, a constraint or the objective, in the user's words."""
    parts: tuple[Part, ...]


@displayed
@dataclass(frozen=True)
class Translations:
    """The result of `translate`."""

    model: str
    rows: tuple[Row, ...] = field(repr=False)
    """For the variables and for each constraint: what each solver makes of it."""
    totals: Mapping[str, str]
    """For each solver: the size of its whole translation, or why there is none."""
    complete: bool
    """False if a solver was cut short. One that refuses the model has answered."""
    passes: tuple[Pass, ...] = field(default=(), repr=False)
    """If a solver simplifies: the model as it was lowered, each pass that changed it, and the model that is left."""
    diagram: tuple[DrawnLayer, ...] = field(default=(), repr=False)
    """With the solver `diagram` and a small model: its layers."""

    def __str__(self) -> str:
        return "\n".join(line for line, _ in self.lines())

    def lines(self) -> Iterator[tuple[str, bool]]:
        """Each line of the text, and whether it is a heading."""
        if self.passes:
            yield "Simplifying", True
            for each in self.passes:
                yield f"  {each.name}: {headline(each)}", False
                yield from ((f"    {line}", False) for line in body(each))
            yield "", False
        width = max(map(len, self.totals))
        for row in self.rows:
            yield row.subject, True
            for part in row.parts:
                yield f"  {part.solver:<{width}}  {headline(part)}", False
                yield from ((f"  {'':<{width}}    {line}", False) for line in body(part))
            yield "", False
        if self.diagram:
            yield "The diagram: for each state, how many partial assignments have merged into it", True
            margin = max(len(layer.variable) for layer in self.diagram)
            for layer in self.diagram:
                states = (str(ways) if alive else f"({ways})" for ways, alive in zip(layer.ways, layer.is_alive))
                yield f"  {layer.variable:<{margin}}  {' '.join(states) or 'no state'}", False
            yield "  A state in brackets leads to no solution.", False
            yield "", False
        yield "In all", True
        yield from ((f"  {solver:<{width}}  {total}", False) for solver, total in self.totals.items())


def headline(part: Part | Pass) -> str:
    return counted(part.count, part.unit) + (f"; {part.note}" if part.note else "")


def body(part: Part | Pass) -> list[str]:
    left_out = part.count - len(part.lines)
    return [*part.lines, f"… and {left_out:,} more"] if left_out and part.lines else list(part.lines)


def translate(
    model: Model,
    *,
    solvers: Iterable[Any] | Any = DEFAULT_SOLVERS,
    lines: int | None = DEFAULT_LINES,
    time_limit: float | None = None,
) -> Translations:
    """What each solver really builds, with at most `lines` lines of each part; with None, all of it."""
    several = isinstance(solvers, Iterable) and not isinstance(solvers, str)
    chosen = {solver.label: solver for solver in map(_readable, solvers if several else [solvers])}
    if not chosen:
        raise InputError("translate needs at least one solver")
    if lines is not None and as_int(lines, "lines") < 0:
        raise InputError(f"lines must be 0 or more, not {lines}")
    brevity, columns, totals, sessions = Brevity(lines), [], {}, []
    require_model(model)
    for label, solver in chosen.items():
        sessions.append(session := Session(solver, time_limit))
        totals[label] = "incomplete: stopped before the translation was done"
        try:
            with session.running():
                columns.append(_column(session, model, brevity))
                totals[label] = _total(columns[-1].values(), session.deadline.stats)
        except LimitError as refusal:
            totals[label] = str(refusal)
            sessions.pop()
        if session.interrupted:
            break
    if not sessions:
        raise LimitError("\n".join(totals.values()))
    steps: tuple[Pass, ...] = ()
    simplifying = [each.solver for each in sessions if each.complete and getattr(each.solver, "simplify", False)]
    if simplifying and not session.interrupted:
        sessions.append(session := Session(simplifying[0], time_limit))
        with session.running():
            steps = passes(model, brevity, session.deadline)
    layers: tuple[DrawnLayer, ...] = ()
    drawing = [each.solver for each in sessions if each.complete and isinstance(each.solver, Diagram)]
    if drawing and not session.interrupted:
        sessions.append(session := Session(drawing[0], time_limit))
        with session.running():
            layers = drawn_layers(drawing[0], model, session.deadline)
    rows = (Row(text, tuple(column[subject] for column in columns)) for subject, text in _subjects(model))
    is_complete = all(each.complete for each in sessions)
    result = Translations(model.name, tuple(rows) if columns else (), totals, is_complete, steps, layers)
    if session.interrupted:
        raise Interrupted(result)
    return result


def _readable(given: Any) -> Solver:
    solver = as_solver(given)
    if solver.translation not in READERS:
        raise InputError(
            f"translate shows the work of cpsat, sat, backtrack, mip, asp, smt and diagram, not of {solver.label}"
        )
    return solver


def _column(session: Session, model: Model, brevity: Brevity) -> dict[Subject, Part]:
    solver = session.solver
    return dict(session.ask(model, lambda: READERS[solver.translation](solver, model, brevity, session.deadline)))


def _total(parts: Iterable[Part], stats: Mapping[str, Any]) -> str:
    """The solver's own count of variables has its helpers in it."""
    counts = {"variable": 0} if "variables" in stats else {}
    for part in parts:
        counts[part.unit] = counts.get(part.unit, 0) + part.count
    if "variables" in stats:
        counts["variable"] = stats["variables"]
    return ", ".join(counted(count, unit) for unit, count in (counts or {"variable": 0}).items())


def _subjects(model: Model) -> Iterator[tuple[Subject, str]]:
    yield from ((declaration, declared(declaration)) for declaration in model.declarations.values())
    for constraint in dict.fromkeys(model.constraints):
        yield constraint, model.describe(constraint)
    if model.objective is not None:
        yield OBJECTIVE, aim(model)
