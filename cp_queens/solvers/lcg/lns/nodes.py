"""Neighbourhoods for a tour or routes. The parts are the nodes. An arc is kept if neither of its ends is free."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from cp_queens.solvers.compiled.engine.atoms import TRUE
from cp_queens.solvers.lcg.engine import Atoms, Engine
from cp_queens.solvers.lcg.lns.parts import Kind, Mask, Parts, Statements
from cp_queens.solvers.lcg.memory import Cells
from cp_queens.structure.routing import Routing, arcs_of, lengths

NEAREST = 12
"""A repair wishes for the arcs from each node to so many others."""


class Nodes(Parts):
    """Node 0 is never free, and node `i + 1` is part `i`."""

    def __init__(self, routing: Routing, engine: Engine, rng: np.random.Generator) -> None:
        super().__init__(engine, routing.size - 1, rng)
        self._routing, self._lengths = routing, lengths(routing)
        self._distances = np.minimum(self._lengths, self._lengths.T)[1:, 1:]

    def kinds(self) -> Sequence[Kind]:
        return [self._along_routes, self._nearby, self._at_both_ends]

    def adopt(self, values: Sequence[int]) -> None:
        routes = self._routing.routes(values)
        self._route_of, self._positions = np.zeros((2, self.count), dtype=np.int64)
        for number, route in enumerate(routes):
            parts = np.array(route, dtype=np.int64) - 1
            self._route_of[parts], self._positions[parts] = number, range(len(route))
        arcs = list(arcs_of(routes))
        ends = np.array([(i or j, j or i) for i, j in arcs], dtype=np.int64) - 1
        self._statements, self._second_ends = Statements(self._atoms(arcs), ends[:, 0]), ends[:, 1]
        self._following = np.arange(self.count)
        self._following[ends[:, 0]] = ends[:, 1]
        self._chances = self._distances[np.arange(self.count), self._following] + 1.0

    def centre(self) -> int:
        """A node with a long arc to the next one is chosen more often."""
        return int(self.rng.choice(self.count, p=self._chances / self._chances.sum()))

    def kept(self, is_free: Mask) -> Statements:
        return self._statements.where(~(is_free[self._statements.parts] | is_free[self._second_ends]))

    def wishes(self) -> Atoms:
        """The arcs of the plan, and then short arcs."""
        return np.concatenate([self._statements.atoms, self._short_arcs])

    @cached_property
    def _short_arcs(self) -> Cells:
        nearest = self._lengths.argsort(kind="stable")[:, : NEAREST + 1].tolist()
        arcs = ((i, j) for i, row in enumerate(nearest) for j in row if i != j)
        return self._atoms(sorted(arcs, key=self._lengths.__getitem__))

    def _atoms(self, arcs: Iterable[tuple[int, int]]) -> Cells:
        layout, declared = self.engine.layout, self.engine.network.declared
        settings = (self._routing.setting(i, j) for i, j in arcs)
        atoms = [
            layout.atom_for(layout.equality(declared[each[0].index], each[1])) if each else TRUE for each in settings
        ]
        return np.array(atoms, dtype=np.int64)

    def _nearby(self, centre: int, size: int) -> Cells:
        return self.nearest(self._distances[centre], size)

    def _at_both_ends(self, centre: int, size: int) -> Cells:
        """The nodes that are near to this one, or to the one after it."""
        return self.nearest(self._distances[[centre, self._following[centre]]].min(axis=0), size)

    def _along_routes(self, centre: int, size: int) -> Cells:
        """The nodes before and after this one on its route, and then those of the routes that come nearest to it."""
        to_route = np.full(self.count, np.inf)
        np.minimum.at(to_route, self._route_of, self._distances[centre] * (1 + self.rng.random(self.count)))
        return np.lexsort((abs(self._positions - self._positions[centre]), to_route[self._route_of]))[:size]
