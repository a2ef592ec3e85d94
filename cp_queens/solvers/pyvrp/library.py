"""Runs PyVRP's iterated local search (Wouda, Lan and Kool, 2024) on a routing problem."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyvrp

from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.relay import Relay
from cp_queens.structure.routing import Route, Routing, lengths

PATIENCE = 20
"""The search ends after this many steps without better routes, times the square of the number of nodes."""
STEPS_PER_REPORT = 50


def better_routes(routing: Routing, seed: int, deadline: Deadline) -> Iterator[list[Route] | None]:
    """PyVRP keeps control until its search ends, so it runs in a thread of its own."""
    with deadline.timing("translation"):
        data = _problem_data(routing)
    relay = Relay(optimising=True)
    watcher = _Watcher(relay, PATIENCE * routing.size**2)
    # PyVRP warns, and finds no routes, if its highest penalty for one unit of excess load is less than a detour.
    penalties = pyvrp.PenaltyParams(max_penalty=max(100_000.0, 10.0 * data.distance_matrix(0).max()))
    settings = pyvrp.SolveParams(pyvrp.IteratedLocalSearchParams(callbacks=watcher), penalties)

    def search() -> None:
        pyvrp.solve(data, watcher.has_lost_patience, seed % 2**32, collect_stats=False, params=settings)

    for routes in relay.run(search, deadline):
        deadline.stats["steps"] = watcher.steps
        yield routes


def _problem_data(routing: Routing) -> pyvrp.ProblemData:
    """PyVRP needs places only to draw them."""
    distances: Any = lengths(routing)
    locations = [pyvrp.Location(0, 0) for _ in range(routing.size)]
    clients = [pyvrp.Client(node, delivery=[routing.demands[node]]) for node in range(1, routing.size)]
    fleet = pyvrp.VehicleType(routing.vehicles, [routing.capacity])
    return pyvrp.ProblemData(locations, clients, [pyvrp.Depot(0)], [fleet], [distances], [np.zeros_like(distances)])


class _Watcher(pyvrp.IteratedLocalSearchCallbacks):
    def __init__(self, relay: Relay, patience: int) -> None:
        self._relay, self._patience = relay, patience
        self.steps = self._improved_at = 0

    def on_start(self, ils: pyvrp.IteratedLocalSearch) -> None:
        self.on_best(ils.initial_solution)

    def on_best(self, best: pyvrp.Solution) -> None:
        """The clients are numbered from 0, and our nodes from 1."""
        self._improved_at = self.steps
        self._relay.emit([[visit.idx + 1 for visit in route if visit.is_client()] for route in best.routes()])

    def has_lost_patience(self, best_cost: int) -> bool:
        self._relay.check()
        self.steps += 1
        if self.steps % STEPS_PER_REPORT == 0:
            self._relay.emit(None)
        return self.steps > self._improved_at + self._patience
