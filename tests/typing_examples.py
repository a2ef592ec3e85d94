"""`test_types.py` gives this program to mypy, and then runs it.

In `mistakes`, mypy must report each line with the code in its comment, because it also reports a needless comment.
"""

from enum import Enum
from itertools import pairwise
from typing import Any, Literal, assert_type

import numpy as np

from cp_queens import (
    AllDifferent,
    AnyOf,
    Array,
    BoolVariable,
    Constraint,
    Cumulative,
    Element,
    Expression,
    GlobalCardinality,
    IfThenElse,
    LabelledVariable,
    Max,
    Model,
    NoOverlap,
    Regular,
    Solution,
    Sum,
    Table,
    Variable,
    bench,
    count,
    solutions,
    solve,
)

One = Literal[1]
Two = Literal[2]


class Colour(Enum):
    RED = 1
    BLUE = 2


model = Model()
x, y = assert_type(model.int_var("x", range(3)), Variable), model.int_var("y", [0, 2])
b = assert_type(model.bool_var("b"), BoolVariable)
colour = assert_type(model.enum_var("colour", Colour), LabelledVariable[Colour])
q = assert_type(model.int_vars("q", 3, range(3)), Array[Variable, One])
grid = assert_type(model.bool_vars("grid", (3, 3)), Array[BoolVariable, Two])
cube = model.int_vars("cube", (2, 2, 2), range(2))
shifts = assert_type(model.enum_vars("shifts", 2, ["day", "night"]), Array[LabelledVariable[str], One])
weights = np.array([[1, 2, 3], [4, 5, 6], [7, 8, 9]])

# Operators
assert_type(2 * x - abs(y) // 2 + b**2 % 3, Expression)
assert_type(np.int64(2) * x + 1.0, Expression)
assert_type((x == 1) | ~b & (y != x), Constraint)
assert_type(b.implies([x < y, colour == Colour.RED]), Constraint)
assert_type(q + range(3), Array[Expression, One])
assert_type(x + q, Array[Expression, One])
assert_type(x == q, Array[Constraint, One])
assert_type(q * grid, Array[Expression, Two])
assert_type(grid & ~grid.T, Array[Constraint, Two])
assert_type(grid * weights, Array[Expression, Any])
assert_type([1, 2, 3] @ q, Expression)
assert_type(grid @ q, Array[Expression, One])

# Indexing and totals
assert_type(q[0], Variable)
assert_type(q[x], Element)
assert_type(q[1:], Array[Variable, One])
assert_type(q[q], Array[Element, One])
assert_type(grid[0], Array[BoolVariable, One])
assert_type(grid[0][1], BoolVariable)
assert_type(grid[0, 1], BoolVariable)
assert_type(grid[:, 1], Array[BoolVariable, One])
assert_type(grid[:2, :2], Array[BoolVariable, Two])
assert_type(cube[0], Array[Variable, Two])
assert_type(cube[0, :, 1], Array[Variable, One])
assert_type([each for row in grid for each in row], list[BoolVariable])
assert_type(list(pairwise(q)), list[tuple[Variable, Variable]])
assert_type(grid.flat, Array[BoolVariable, One])
assert_type(grid.diagonal().sum(), Expression)
assert_type(grid.sum(axis=0), Array[Expression, One])
assert_type(grid.any(axis=1).all(), Constraint)

# Where the number of axes is not known, no type is claimed, since a wrong one would refuse a correct program.
assert_type((grid * weights)[0], Any)
like_weights = model.int_vars("like_weights", weights.shape, range(2))
model.add(like_weights[0].sum() <= 3, like_weights[0][1] <= 1, (like_weights + 1)[0].sum() >= 0)

# Correct uses that a narrow type would refuse
model.add(sum(q) <= 6, sum(2 * each for each in q) >= 0, [x >= 0, [y >= 0]], (each >= 0 for each in q))
model.add((weights * grid).sum() >= 0, (weights @ q).sum() >= 0, (np.abs(q) >= 0).all(), grid[weights > 8].sum() <= 1)
model.add(AllDifferent(q), AnyOf(grid), Max(x, 1, q) >= 1, Sum({"x": x}.values()) >= 0, Element(weights, (x, 0)) > 0)
model.add(NoOverlap(q, 1), Cumulative(q, [1, 1, 1], weights[0], 9, present=grid[0]), IfThenElse(b, x, 0) >= 0)
model.add(Table([x, y], [(0, ...), (1, 2)]), GlobalCardinality(shifts, {"day": range(3), "night": x}))
model.add(Regular(shifts, [(0, "day", 0), (0, "night", 0)], 0, [0]))

# Answers
result = solve(model, solver="sat", hint={x: 1})
solution = assert_type(result.solution, Solution | None)
assert solution is not None
assert type(assert_type(solution[x + 1], int)) is int
assert assert_type(solution[colour], Colour) in Colour
assert len(assert_type(solution[q], tuple[int, ...])) == 3
assert assert_type(solution[grid], tuple[tuple[int, ...], ...])[0][0] in (0, 1)
assert assert_type(solution[shifts], tuple[str, ...])[0] in ("day", "night")
assert assert_type(count(model, solver="sat", over=[x]).count, int) == 2
assert_type(next(solutions(model, solver="sat")), Solution)


def mistakes() -> None:
    model.add(x + 1)  # type: ignore[arg-type]
    model.add(q)  # type: ignore[arg-type]
    model.add(Max(q))  # type: ignore[arg-type]
    model.add(x == 1 | y == 2)  # type: ignore[operator]
    model.add(x / 2 == 1)  # type: ignore[operator]
    model.add(q / 2 == 1)  # type: ignore[operator]
    model.add(x[0] == 1)  # type: ignore[index]
    model.add(q[0][1] == 1)  # type: ignore[index]
    model.add(q.total() == 1)  # type: ignore[attr-defined]
    model.add(x + "1" == 2)  # type: ignore[arg-type]
    model.minimize(q)  # type: ignore[arg-type]
    model.minimize(grid.sum(axis=0))  # type: ignore[arg-type]
    model.int_var("z", 8)  # type: ignore[arg-type]
    model.int_vars("z", range(8))  # type: ignore[call-overload]
    q[0] = 1  # type: ignore[index]
    NoOverlap(x, 1)  # type: ignore[arg-type]
    solve(model).solution[x]  # type: ignore[index]
    solve(model, solver=3)  # type: ignore[arg-type]
    bench(8, timelimit=1)  # type: ignore[call-arg]
