"""A model as it was lowered, what each simplifying pass changes, and the model that is left."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cp_queens.flat.form import Form
from cp_queens.flat.model import FlatModel
from cp_queens.flat.simplify.polarity import Direction
from cp_queens.flat.views import as_literal
from cp_queens.modelling.expressions import Comparison, Constraint, Variable, kind_of
from cp_queens.modelling.globals import GLOBALS
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.linear import OPPOSITES
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, shorten
from cp_queens.runtime.deadline import Deadline
from cp_queens.teaching.translate.parts import values_text


@dataclass(frozen=True)
class Pass:
    name: str
    count: int
    unit: str
    """What is counted: a constraint, or a change."""
    lines: tuple[str, ...] = ()
    """One for each thing counted; or fewer, where they are shortened."""
    note: str = ""


def passes(model: Model, brevity: Brevity, deadline: Deadline) -> tuple[Pass, ...]:
    """The built-in global constraints stay whole here. A solver that decomposes one simplifies its parts too."""
    report = Report(brevity, deadline)
    flat = FlatModel(model, _is_built_in, deadline.check, simplify=True, once=True, listener=report.after)
    report.add("half reification", "change", list(_half_reified(flat)))
    if flat.cost is not None and flat.least_cost > flat.bounds[flat.cost][0]:
        report.add("implied bound", "change", [f"{flat.cost} >= {flat.least_cost}"])
    report.add("simplified", "constraint", report.constraints, even_if_empty=True)
    return tuple(report.passes)


class Report:
    """It compares each form with the one before it."""

    def __init__(self, brevity: Brevity, deadline: Deadline) -> None:
        self.brevity, self.deadline = brevity, deadline
        self.passes: list[Pass] = []
        self.constraints: list[str] = []
        self._domains: dict[Variable, Sequence[int]] = {}
        self._merged: set[Variable] = set()

    def after(self, name: str, form: Form) -> None:
        before, self.constraints = self.constraints, [self._text(each.constraint) for each in form.constraints]
        narrowed = [
            f"{x} in {values_text(x, values, self.brevity)}"
            for x, values in form.domains.items()
            if len(values) < len(self._domains.get(x, x.domain))
        ]
        merged = [
            f"{x} is {self.brevity.total([(view.scale, str(view.term))], view.offset)}"
            for x, (_, view) in form.aliases.items()
            if x not in self._merged
        ]
        self._domains, self._merged = dict(form.domains), set(form.aliases)
        if not self.passes:
            self.add(name, "constraint", [*narrowed, *self.constraints], even_if_empty=True)
            return
        old, new = set(before), set(self.constraints)
        removed = [f"removes {text}" for text in before if text not in new]
        added = [f"adds {text}" for text in self.constraints if text not in old]
        self.add(name, "change", [*merged, *narrowed, *removed, *added])

    def add(self, name: str, unit: str, lines: Sequence[str], even_if_empty: bool = False) -> None:
        if lines or even_if_empty:
            picked = self.brevity.pick(lines, lambda line: line.startswith("adds "))
            shown = picked if self.brevity.lines is None else map(shorten, picked)
            self.passes.append(Pass(name, len(lines), unit, tuple(shown)))

    def _text(self, constraint: Constraint) -> str:
        self.deadline.check()
        atom, truth = as_literal(constraint)
        if isinstance(atom, Comparison) and not truth:
            return str(Comparison(atom.operands[0], OPPOSITES[atom.symbol], atom.operands[1]))
        return str(constraint)


def _is_built_in(constraint: Constraint) -> bool:
    return kind_of(constraint) in GLOBALS and kind_of(constraint) is not Predicate


def _half_reified(flat: FlatModel) -> Iterator[str]:
    for node in flat.definitions:
        if isinstance(node, Comparison) and flat.direction(node) is not Direction.BOTH:
            is_true = flat.direction(node) is Direction.AT_MOST
            yield f"a true helper implies {node}" if is_true else f"{node} implies a true helper"
