"""Builds the diagram of a model: it finds the parts, chooses an order for each, and sweeps over the layers."""

import math
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np

from cp_queens.flat.model import FlatModel
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.garbage import no_collections
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.diagram.automata import DEAD, Automata
from cp_queens.solvers.diagram.beam import Beam
from cp_queens.solvers.diagram.forms import FORMS
from cp_queens.solvers.diagram.kernels import Places
from cp_queens.solvers.diagram.layers import FreeVariable, Layers, WholeDiagram
from cp_queens.solvers.diagram.network import ZERO, Network
from cp_queens.solvers.diagram.ordering import orders
from cp_queens.solvers.diagram.parts import Part, hidden_variables, parts_of
from cp_queens.solvers.diagram.plan import Plan
from cp_queens.solvers.diagram.sweep import Memory, Sweep, load_kernels
from cp_queens.solvers.diagram.symmetry import Symmetries
from cp_queens.solvers.limits import LayerLimitError

TRIAL_STATES = 50_000
"""If the first order needs more states than this, the others get as many. The one that gets furthest goes on."""
SYMMETRY_WIDTH = 300
"""A layer with fewer states is not worth a look for symmetry, unless an earlier one was."""
PILOT_WIDTH = 1000
STATES_IF_UNKNOWN = 5_000_000
"""It yields to listing after so many states if its estimate has reached no solution."""
NO_SOLUTION = np.full((1, 1), DEAD, dtype=np.int32)


class Builder:
    """`names` are the declarations that tell solutions apart. Raises `LimitError` if the model does not fit.

    A layer with `symmetry_width` states or more is searched for symmetry. With `states_per_solution`, the builder gives
    up when it has made so many states for each solution that it expects.
    """

    def __init__(
        self,
        model: Model,
        names: Collection[str] | None,
        deadline: Deadline,
        *,
        simplify: bool,
        megabytes: int,
        symmetry_width: float,
        states_per_solution: int,
    ) -> None:
        self.model, self.deadline, self.memory = model, deadline, Memory(megabytes)
        self.symmetry_width, self.states_per_solution = symmetry_width, states_per_solution
        self.most_states = math.inf
        load_kernels(deadline)
        with deadline.timing("translation"), no_collections():
            flat = FlatModel(model, FORMS.takes, self._check, simplify=simplify)
            self.network = Network(flat, FORMS, self._check)
            self.parts = parts_of(self.network, hidden_variables(model, names, self.network))
        self._automata = Automata(self.network.domains, self._check)
        self._plans: dict[int, list[Plan]] = {}
        self._symmetries: dict[int, Symmetries] = {}
        """Both go by the first variable of a part."""
        self._states = 0

    def _check(self) -> None:
        self.deadline.check()

    def count(self) -> int:
        """No arcs are kept, unless some variables are hidden."""
        total = int(not self.network.is_impossible)
        for part in self.parts:
            if total and (part.hidden or _is_free(part)):
                total *= self._counted(part).count
            elif total:
                total *= int(self._swept(part, keeps_arcs=False).sweep.weights.sum())
        return total

    def try_count(self, deadline: Deadline, most_states: float) -> int | None:
        """The count, or None if it needs more time, states or memory. The builder can then still estimate."""
        own, self.deadline, self.most_states = self.deadline, deadline, most_states
        try:
            return self.count()
        except (GaveUp, LayerLimitError, TimeoutError):
            return None
        finally:
            self.deadline, self.memory.kept = own, 0

    def diagram(self) -> WholeDiagram:
        layers: list[Layers | FreeVariable] = []
        for part in () if self.network.is_impossible else self.parts:
            layers.append(self._counted(part))
            if not layers[-1].count:
                break
        layers += [Layers([ZERO], 1, [NO_SOLUTION], self.deadline)] if self.network.is_impossible else []
        return WholeDiagram(layers, self.network.domains, len(self.model.variables))

    def _counted(self, part: Part) -> Layers | FreeVariable:
        if _is_free(part):
            return FreeVariable(x := part.variables[0], len(self.network.domains[x]), not part.hidden)
        return self.layers(part)

    def layers(self, part: Part) -> Layers:
        run = self._swept(part, keeps_arcs=True)
        return Layers(run.sweep.plan.order, run.sweep.plan.shown, run.arcs, self.deadline)

    def plans(self, part: Part) -> list[Plan]:
        """The best comes first."""
        if (key := part.variables[0]) not in self._plans:
            with self.deadline.timing("translation"):
                found = orders(self.network, part, self.model.variables)
                self._plans[key] = [Plan(part, order, self.network.domains, self._automata) for order in found]
        return self._plans[key]

    def _swept(self, part: Part, keeps_arcs: bool) -> "_Run":
        plans, runs = self.plans(part), []
        for plan in plans:
            runs.append(run := _Run(self, plan, keeps_arcs))
            while not run.sweep.has_ended and run.sweep.size < TRIAL_STATES:
                run.advance()
            if run.sweep.has_ended:
                break
            self._require_worth(self._states + run.sweep.size)
        run = max(runs, key=lambda each: (each.sweep.has_ended, each.sweep.placed))
        del runs
        plans.sort(key=lambda plan: plan is not run.sweep.plan)
        while not run.sweep.has_ended:
            self._require_worth(self._states + run.sweep.size)
            run.advance()
        self._states += run.sweep.size
        stats = self.deadline.stats
        stats.update(parts=len(self.parts), states=self._states, width=max(stats.get("width", 1), run.sweep.width))
        return run

    def _require_worth(self, states: int) -> None:
        if states > self.most_states:
            raise GaveUp(f"its layers have more than {self.most_states:,} states")
        if not self.states_per_solution:
            return
        if self.log_of_estimate == -math.inf:
            is_worth_it = states <= STATES_IF_UNKNOWN
        else:
            is_worth_it = math.log(states / self.states_per_solution) <= self.log_of_estimate
        if not is_worth_it:
            raise GaveUp("its layers are so wide that it is quicker to list the solutions")

    @cached_property
    def log_of_estimate(self) -> float:
        """From one narrow run, so it is rough."""
        rng = np.random.default_rng(0)
        return sum(beam.run(PILOT_WIDTH, rng) for beam in self.beams())

    def beams(self) -> Iterator[Beam]:
        return (Beam(self.plans(part)[0], self.memory, self.deadline) for part in self.parts)

    def symmetries(self, part: Part) -> Symmetries:
        if (key := part.variables[0]) not in self._symmetries:
            self._symmetries[key] = Symmetries(self.network, part, list(self.model.declarations.values()))
        return self._symmetries[key]


def _is_free(part: Part) -> bool:
    return not part.rules and len(part.variables) == 1


class _Run:
    """The sweep over one part, in one order."""

    def __init__(self, builder: Builder, plan: Plan, keeps_arcs: bool) -> None:
        self.sweep, self.arcs = Sweep(plan, builder.memory, builder.deadline), list[Places]()
        self._builder, self._keeps_arcs = builder, keeps_arcs

    def advance(self) -> None:
        sweep, arcs = self.sweep, self.sweep.advance()
        if self._keeps_arcs:
            self.arcs.append(arcs)
            sweep.memory.kept += (
                arcs.nbytes + len(arcs) * sweep.weight_bytes
            )  # the pass back needs a number for each state
        elif sweep.width >= self._builder.symmetry_width and not sweep.has_ended:
            del arcs
            if self._builder.symmetries(sweep.plan.part).merge(sweep):
                sweep.deadline.stats["symmetry"] = True
