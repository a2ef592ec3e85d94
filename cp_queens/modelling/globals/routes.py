from collections.abc import Iterable, Sequence
from typing import TypeVar

from cp_queens.modelling.alignment import arranged, named_axes
from cp_queens.modelling.axes import Axis
from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import (
    Constraint,
    Expression,
    Sum,
    Term,
    Terms,
    as_expression,
    as_expressions,
    single,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.globals.tasks import as_flag, columns
from cp_queens.modelling.notation import listing

T = TypeVar("T")
MAX_NODES = 500


class Routes(Constraint):
    """Vehicles leave the depot, node 0, and come back to it. `arcs[i][j]` is true where one goes from `i` to `j`.

    No node has an arc to itself. Every other node has one arc in and one out, and lies on a cycle through the depot.
    No demand is negative, and no cycle's demands pass the capacity; `demands[0]` is not counted.
    """

    examples = (
        *("Routes([[0, B, B], [B, 0, B], [B, B, 0]], [0, T, 1], T)", "Routes([[B, 1], [B, 0]], [T, T], T)"),
        *("Routes([[0, 1, B, 0], [B, 0, B, 0], [0, 0, 0, 1], [B, 0, B, 0]], 1, T)", "Routes([[B]], [T], K)"),
    )

    def __init__(self, arcs: Iterable[Terms], demands: Term | Terms, capacity: Term) -> None:
        if len(axes := named_axes(arcs)) == 2:
            nodes = axes[0]
            arcs = arranged(arcs, (nodes, Axis(axes[1].name, nodes.labels)))
            demands = arranged(demands, (Axis(next(iter(named_axes(demands)), nodes).name, nodes.labels),))
        rows = list(items_of(arcs, numbered=True)) if is_container(arcs) else []
        if len(rows) > MAX_NODES:
            raise LimitError(f"Routes has {len(rows):,} nodes, and the limit is {MAX_NODES}")
        rows = [as_expressions(row, numbered=True) if is_container(row) else () for row in rows]
        if {len(row) for row in rows} != {len(rows)}:
            raise ModelError("the arcs of Routes must be a square array, with a row and a column for each node")
        _, demands = columns("Routes", "node", rows=rows[0], demands=demands)
        flags = [as_flag(arc, "each arc of Routes") for row in rows for arc in row]
        self.node_count = len(rows)
        super().__init__([flags, demands, as_expression(single(capacity, "the capacity of Routes"))])

    def parts(self, items: Sequence[T]) -> tuple[list[Sequence[T]], Sequence[T], T]:
        """The rows of arcs, the demands and the capacity, out of a sequence that has something for each term."""
        n = self.node_count
        return [items[i * n : (i + 1) * n] for i in range(n)], items[n * n : -1], items[-1]

    def holds(self, values: Sequence[int]) -> bool:
        arcs, demands, capacity = self.parts(values)
        customers = range(1, len(arcs))
        degrees = [(sum(arcs[i]), sum(row[i] for row in arcs)) for i in customers]
        if any(row[i] for i, row in enumerate(arcs)) or min(demands) < 0 or any(each != (1, 1) for each in degrees):
            return False
        routes = self.routes(arcs)
        loads = (sum(demands[node] for node in route) for route in routes)
        return sum(map(len, routes)) == len(customers) and all(load <= capacity for load in loads)

    @staticmethod
    def routes(arcs: Sequence[Sequence[int]]) -> list[list[int]]:
        """The nodes of each cycle through the depot, without the depot. The degrees must be right."""
        found = [[first] for first, is_taken in enumerate(arcs[0]) if is_taken]
        for route in found:
            while following := list(arcs[route[-1]]).index(1):
                route.append(following)
        return found

    def decompose(self) -> Iterable[Constraint]:
        """Each round doubles the number of steps that each node looks ahead, and adds up the demands on the way."""
        arcs, demands, capacity = self.parts(self.operands)
        n, customers = len(arcs), range(1, len(arcs))
        require_small(self, n**3)
        yield from (~row[i] for i, row in enumerate(arcs))
        yield from (demand >= 0 for demand in demands)
        yield from (Sum(line) == 1 for i in customers for line in (arcs[i], [row[i] for row in arcs]))
        ahead: list[Expression | int] = [0, *(Max(j * arc for j, arc in enumerate(arcs[i])) for i in customers)]
        loads: list[Expression | int] = [0, *demands[1:]]
        for _ in range(max(n - 2, 0).bit_length()):
            # A load past the capacity is wrong however large it is, and a small range keeps the encoding small.
            loads = [0, *(Min(loads[i] + Element(loads, ahead[i]), capacity + 1) for i in customers)]
            ahead = [0, *(Element(ahead, ahead[i]) for i in customers)]
        yield from ((ahead[i] == 0) & (loads[i] <= capacity) for i in customers)

    def __repr__(self) -> str:
        arcs, demands, capacity = self.parts(self.operands)
        return f"Routes([{', '.join(map(listing, arcs))}], {listing(demands)}, {capacity})"
