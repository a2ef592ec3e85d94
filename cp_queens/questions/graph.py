"""The constraint graph: which variables each constraint joins."""

from typing import NamedTuple

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.propagators.registry import conjuncts
from cp_queens.questions.grids import grid_name

MAX_SIZE = 100_000
"""`dot` writes at most this many variables, and this many lines between constraints and variables."""


class Link(NamedTuple):
    """A constraint, one part of an `a & b`, or the objective."""

    expression: Expression
    name: str

    @property
    def variables(self) -> list[Variable]:
        return sorted(self.expression.scope, key=lambda variable: variable.index)


def constraint_graph(model: Model) -> list[Link]:
    """The links in the model's order, and the objective last."""
    links: dict[Expression, Link] = {}
    for constraint in model.constraints:
        name = model.name_of(constraint)
        for part in conjuncts(constraint):
            text = grid_name(part) or shorten(str(part), 60)
            links.setdefault(part, Link(part, text if name in (None, str(part)) else f"{shorten(str(name))}: {text}"))
    if model.objective is None:
        return list(links.values())
    aim = f"{'maximize' if model.maximizing else 'minimize'} {shorten(str(model.objective), 60)}"
    return [*links.values(), Link(model.objective, aim)]


def link_numbers(model: Model) -> dict[Expression, int]:
    """The place of each constraint's link in `constraint_graph`. The objective comes after these."""
    parts = dict.fromkeys(part for constraint in model.constraints for part in conjuncts(constraint))
    return {part: number for number, part in enumerate(parts)}


def dot(model: Model) -> str:
    """The graph for Graphviz. A constraint on two variables is an edge, and any other is a box."""
    if len(model.variables) > MAX_SIZE:
        raise LimitError(f"a graph has at most {MAX_SIZE:,} variables, and this model has {len(model.variables):,}")
    lines = [f"v{x.index} [label={_quoted(x.name)}]" for x in model.variables]
    for number, link in enumerate(constraint_graph(model)):
        ends, is_objective = [f"v{x.index}" for x in link.variables], link.expression is model.objective
        if len(ends) == 2 and not is_objective:
            lines.append(f"{ends[0]} -- {ends[1]} [label={_quoted(link.name)}]")
        else:
            lines.append(f"c{number} [label={_quoted(link.name)}, shape={'hexagon' if is_objective else 'box'}]")
            lines += (f"c{number} -- {end}" for end in ends)
        if len(lines) - len(model.variables) > MAX_SIZE:
            raise LimitError(f"a graph has at most {MAX_SIZE:,} edges and boxes, and this model needs more")
    heading = [f"graph [label={_quoted(model.name)}, overlap=false]", "edge [fontsize=10]"]
    return "graph {\n" + "".join(f"  {line}\n" for line in [*heading, *lines]) + "}\n"


def _quoted(text: str) -> str:
    """Graphviz reads escapes such as `\\N` and entities such as `&lt;` in a label, so both are escaped."""
    plain = "".join(c if c.isprintable() else " " for c in shorten(str(text), 1000))
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
