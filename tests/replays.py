"""The models and the runs whose replays are checked at every step."""

from itertools import islice

from cp_queens import AllDifferent, Board, Model, NoOverlap, load_model, trace
from cp_queens.harness.verify.random_models import random_models

BACKTRACKERS = [
    *(f"backtrack:inference={inference}" for inference in ("scan", "marks", "forward", "arc")),
    "backtrack:inference=arc,alldifferent=matching",
    "backtrack:inference=forward,backjump=true",
    "backtrack:values=split",
]
SOLVERS = [*BACKTRACKERS, "local", "sat", "sat:learning=false"]

GALLERY = {
    **dict.fromkeys(["australia", "sudoku", "send_more", "jobshop", "flexible_jobshop", "rcpsp", "packing"]),
    **dict.fromkeys(["colouring", "knapsack", "tsp", "nonogram", "roster"]),
    **dict.fromkeys(["domination", "peaceable", "pieces", "magic_square"], 3),
    **dict.fromkeys(["queens_boolean", "costas", "golomb", "symmetric"], 4),
    **dict.fromkeys(["queens_pairwise", "toroidal", "one_cycle"], 5),
    "queens": 6,
}


def ward():
    """Named axes, whose labels look like positions and like HTML."""
    model = Model("ward")
    x = model.int_vars("x", {"nurse": ["Ann", "<b id=x>", "Cy, Jr"], "day": [3, 1, 2]}, range(3))
    model.add(x.reduce(AllDifferent, "day"), x.reduce(AllDifferent, "nurse"))
    model.add(NoOverlap(x.sel(day=3), 1), name="one at a time")
    model.maximize(x.sel(nurse="Ann", day=2) + x.sel(nurse="Cy, Jr", day=1))
    return model


def halved():
    """A board on which two values put a piece on the same square."""
    model = Model("halved")
    q = model.int_vars("q", 3, range(6))
    model.add(AllDifferent(q), q[0] + q[1] == q[2])
    model.board = Board.of_columns([each // 2 for each in q])
    return model


def pictured(name):
    return {"ward": ward, "halved": halved}[name]() if name not in GALLERY else load_model(name, GALLERY[name])


PICTURED = [*GALLERY, "ward", "halved"]


def small_models(seed, count):
    """Each must be used up before the next is made, because a model may change what a predicate reads."""
    return (case.build() for case in islice((case for case in random_models(seed) if case.small), count))


def replays(model, solver, max_steps):
    """With an objective, both the search for ever better solutions, and the search for all the best ones."""
    yield trace(model, solvers=solver, max_steps=max_steps)
    if model.objective is not None and solver != "local" and len(model.variables) <= 9:
        yield trace(model, solvers=solver, max_steps=max_steps, optimal=True, time_limit=2)
