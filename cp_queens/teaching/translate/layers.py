"""What `diagram` makes of a model: a layer for each variable, and what each constraint must remember."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cp_queens.modelling.expressions import shown
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, counted
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.diagram.solver import Diagram
from cp_queens.teaching.translate.parts import OBJECTIVE, Part, Subject, variables_in, why_nothing

MAX_LAYERS, MAX_WIDTH, MAX_ARCS = 40, 24, 400
"""A larger diagram is not drawn."""


@dataclass(frozen=True)
class DrawnLayer:
    """The states after one variable has its value."""

    variable: str
    ways: tuple[int, ...]
    """For each state, how many partial assignments have merged into it."""
    is_alive: tuple[bool, ...]
    """For each state, whether it leads to a solution."""
    arcs: tuple[tuple[int, int, str], ...]
    """A state of the layer before, a state of this one, and the values that lead from one to the other."""


def diagram_parts(
    solver: Diagram, model: Model, brevity: Brevity, deadline: Deadline
) -> Iterator[tuple[Subject, Part]]:
    builder = solver.builder(model.without_objective(), None, deadline)
    widths, lines = dict[int, int](), defaultdict[Subject, list[str]](list)
    for part, layers in zip(builder.parts, builder.diagram().parts):
        widths |= dict(zip(layers.order, layers.widths))
        for rule, automaton in builder.plans(part)[0].automata.items():
            names = brevity.join([_name(model, x) for x in automaton.variables])
            memory = f"{rule.remembers}, in up to {counted(automaton.memory.states, 'state')}"
            lines[builder.network.origins[rule]].append(f"over {names}: {memory}")
    for declaration in model.declarations.values():
        texts = (
            f"{x}: {counted(widths.get(x.index + 1, 0), 'state')}" for x in brevity.pick(variables_in(declaration))
        )
        yield declaration, Part(solver.label, declaration.size, "layer", tuple(texts))
    for constraint in model.constraints:
        own = lines[constraint]
        note = "" if own else why_nothing(constraint, builder.network.flat, brevity)
        yield constraint, Part(solver.label, len(own), "rule", tuple(brevity.pick(own)), note)
    if model.objective is not None:
        yield OBJECTIVE, Part(solver.label, 0, "rule", (), "each limit on the cost gets a diagram of its own")


def drawn_layers(solver: Diagram, model: Model, deadline: Deadline) -> tuple[DrawnLayer, ...]:
    """The parts stand one below the other. It is empty if the diagram is too large to draw."""
    if len(model.variables) > MAX_LAYERS or any(len(x.domain) > MAX_ARCS for x in model.variables):
        return ()
    builder = solver.builder(model.without_objective(), None, deadline)
    drawn, before = list[DrawnLayer](), 1
    for part in () if builder.network.is_impossible else sorted(builder.parts):
        layers = builder.layers(part)
        if len(drawn) + len(layers.arcs) > MAX_LAYERS or max(layers.widths) > MAX_WIDTH:
            return ()
        for x, arcs, ways, below in zip(layers.order, layers.arcs, list(layers.weights())[1:], layers.completions[1:]):
            labels = model.variables[x - 1].labels if x <= len(model.variables) else None
            values = defaultdict[tuple[int, int], list[str]](list)
            for parent, place in zip(*(each.tolist() for each in (arcs >= 0).nonzero())):
                values[parent, int(arcs[parent, place])].append(str(shown(builder.network.domains[x][place], labels)))
            joined = tuple((parent, child, ",".join(texts)) for (parent, child), texts in values.items())
            states = range(1 + int(arcs.max()))
            counts, is_alive = tuple(before * int(ways[i]) for i in states), tuple(bool(below[i]) for i in states)
            drawn.append(DrawnLayer(_name(model, x), counts, is_alive, joined))
        if not (before := before * layers.count):
            break
    return tuple(drawn) if sum(len(layer.arcs) for layer in drawn) <= MAX_ARCS else ()


def _name(model: Model, x: int) -> str:
    return str(model.variables[x - 1]) if x <= len(model.variables) else f"helper {x - len(model.variables)}"
