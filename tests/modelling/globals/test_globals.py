"""Each global constraint against a second statement of its meaning, on every solver and in every position."""

import itertools
import random
import shutil
import subprocess

import pytest

import cp_queens
from cp_queens import AllDifferent, Model, ModelError, certify, count, explain, export, solutions, translate
from cp_queens.inputs.where import add_where


def circuit(s, optional=False):
    nodes = [i for i, successor in enumerate(s) if not (optional and successor == i)]
    tours = (dict(zip((*nodes[:1], *rest), (*rest, *nodes[:1]))) for rest in itertools.permutations(nodes[1:]))
    return {i: s[i] for i in nodes} in tours


def no_overlap(starts, durations, present=None, setups=None):
    tasks = [i for i in range(len(starts)) if durations[i] and (present is None or present[i])]
    is_kept = (
        all(
            starts[i] + durations[i] + (setups[i][j] if setups else 0) <= starts[j]
            for i, j in itertools.pairwise(order)
        )
        for order in itertools.permutations(tasks)
    )
    return any(is_kept) and cumulative(starts, durations, [1] * len(starts), 1, present)


def no_overlap_2d(xs, ys, widths, heights, present=None):
    if present is not None:
        xs, ys, widths, heights = ([*itertools.compress(each, present)] for each in (xs, ys, widths, heights))
    cells = [(x + i, y + j) for x, y, w, h in zip(xs, ys, widths, heights) for i in range(w) for j in range(h)]
    return min([*widths, *heights], default=0) >= 0 and len(cells) == len(set(cells))


def routes(arcs, demands, capacity):
    """Some order of the customers, cut into routes, gives exactly these arcs."""
    taken, count = {(i, j) for i, row in enumerate(arcs) for j, arc in enumerate(row) if arc}, len(arcs) - 1
    for order, cuts in itertools.product(itertools.permutations(range(1, count + 1)), range(2**count)):
        walk = [0, *(node for i, customer in enumerate(order) for node in [customer, 0][: 1 + (cuts >> i & 1)]), 0]
        loads = [sum(demands[n] for n in route) for is_route, route in itertools.groupby(walk, bool) if is_route]
        if set(itertools.pairwise(walk)) - {(0, 0)} == taken and all(load <= capacity for load in loads):
            return min(demands) >= 0
    return False


def inverse(a, b):
    in_range = all(0 <= j < len(b) for j in a) and all(0 <= i < len(a) for i in b)
    return in_range and all((a[i] == j) == (b[j] == i) for i in range(len(a)) for j in range(len(b)))


def cumulative(starts, durations, demands, capacity, present=None):
    if present is not None:
        starts, durations, demands = ([*itertools.compress(each, present)] for each in (starts, durations, demands))
    loads = (sum(r for s, d, r in zip(starts, durations, demands) if s <= t < s + d) for t in range(-9, 20))
    return min([*durations, *demands, capacity]) >= 0 and max(loads) <= capacity


def regular(word, transitions, state, accepting):
    if not word:
        return state in accepting
    return any(
        regular(word[1:], transitions, to, accepting) for at, v, to in transitions if (at, v) == (state, word[0])
    )


MEANINGS = {
    "Circuit": circuit,
    "Inverse": inverse,
    "NoOverlap": no_overlap,
    "NoOverlap2D": no_overlap_2d,
    "Routes": routes,
    "ValuePrecedence": lambda x, values: all(a in x[: x.index(b)] for a, b in itertools.pairwise(values) if b in x),
    "LexChain": lambda rows, strict=False: (
        rows == sorted(rows) and not (strict and len({*map(tuple, rows)}) < len(rows))
    ),
    "Cumulative": cumulative,
    "Regular": regular,
    "GlobalCardinality": lambda x, counts: all(
        x.count(v) in (c if isinstance(c, range) else [c]) for v, c in counts.items()
    ),
    "AllDifferent": lambda x, except_: all(a != b or a == except_ for a, b in itertools.combinations(x, 2)),
    "AllDifferentRows": lambda rows: all(a != b for a, b in itertools.combinations(rows, 2)),
    "AllEqual": lambda x: all(each == x[0] for each in x),
    "Increasing": lambda x, strict=False: all(a < b or (a == b and not strict) for a, b in itertools.pairwise(x)),
    "LexLessEq": lambda a, b, strict=False: a < b if strict else a <= b,
    "Table": lambda x, rows: any(all(v is ... or v == w for v, w in zip(row, x)) for row in rows),
    "NValues": lambda x: len(set(x)),
}
USES = [
    *("AllDifferentRows([])", "AllDifferentRows([[]])", "AllDifferentRows([[], []])", "AllDifferentRows([[x], [y]])"),
    *("AllDifferentRows([[2 // x, y]])", "AllDifferentRows([[x, y], [z, 0], [1, x]])"),
    *("AllDifferentRows([[x, 2 // z], [y, 1]])", "AllDifferentRows([[x, 900 * y, 2 // z], [z, 900 * x, 1]])"),
    *("AllDifferentRows([[x, y], [x, y]])", "AllDifferentRows([[x > 0, y, 7], [z > 0, x, 7]])"),
    "NoOverlap2D([], [], [], [], present=[])",
    "NoOverlap2D([x, 0], [0, 0], [y, 2], [1, 2], present=[z > 0, x != 1])",
    "NoOverlap2D([x, 0, 1], [y, 0, 1], [z, 2, 1], [1, 2, 1], present=[True, y < 2, x > 0])",
    "NoOverlap2D([2 // x, y, 0], [0, 0, 0], [1, -1, 2], [1, 1, 1], present=[False, z == 0, True])",
    *("Circuit([x, y, z], optional=True)", "Circuit([x, y, z + 1, 2], optional=True)", "Circuit([x], optional=True)"),
    *("NoOverlap([x, 0], [y, 2], present=[z > 0, x != 1])", "NoOverlap([x, y], [2, -1], present=[True, z == 0])"),
    "NoOverlap([x, y, 2], [1, z, 1], setups=[[0, 0, 3], [1, 0, 0], [0, 2, 0]])",
    "NoOverlap([-1, y, 2], [1, 1, 1], present=[True, x > 0, z > 0], setups=[[0, 0, 3], [1, 0, 0], [0, 2, 0]])",
    *("Cumulative([0, x], [y, 2], [2, z], 2, present=[x > 0, z != 1])", "NoOverlap2D([], [], [], [])"),
    *("NoOverlap2D([x, 0], [y, 0], [z, 2], [1, 2])", "NoOverlap2D([0, x, 1], [0, 1, y], [3, 0, 1], [2, 1, z])"),
    "Routes([[0, x > 0, y > 0], [z > 0, 0, z < 1], [x != 1, x < 1, 0]], [0, 1, y], 2)",
    *("Routes([[0, 1], [x > 0, y > 1]], [z, y], x)", "Routes([[0, 0, 0], [0, 0, x > 0], [0, y > 0, 0]], [0, 0, 0], z)"),
    *("ValuePrecedence([x, y, z], [0, 1, 2])", "ValuePrecedence([x, 2, z], [1, 2])", "ValuePrecedence([x], [])"),
    *(
        "LexLessEq([x, y], [z, x], strict=True)",
        "LexLessEq([x], [y, z], strict=True)",
        "LexChain([[x, y], [z, 0], [1, x]])",
    ),
    *("LexChain([[x], [y], [z]], strict=True)", "Table([x, y, z], [(0, ..., 1), (..., 2, ...), (1, 1, 1)])"),
    *("Circuit([])", "Circuit([x])", "Circuit([x, y])", "Circuit([x, y, z])", "Circuit([x, 2, z + 1, y - x])"),
    *("Circuit([x, x, z])", "Circuit([2 // x, y, z])", "Circuit([5, y])"),
    *("Inverse([], [])", "Inverse([x], [])", "Inverse([x, y], [z, 0])", "Inverse([x, y, z], [x, y, z])"),
    *("Inverse([x, y], [z])", "Inverse([x, 1 - x], [2 // z - 1, y])"),
    *("NoOverlap([], [])", "NoOverlap([x], [y])", "NoOverlap([x, y, z], [2, 1, 1])", "NoOverlap([x, z], [3, 0])"),
    *("NoOverlap([x, 0], [y, z])", "NoOverlap([x, x, z], [0, 2, 1])", "NoOverlap([x, y], [2 // z, -1])"),
    *("NoOverlap([x + y, 1], [z * z, 2 // x])", "Cumulative([], [], [], x)", "Cumulative([x], [0], [5], z)"),
    *("Cumulative([x, y, z], [2, 2, 1], [1, 2, 1], 2)", "Cumulative([x, 0], [y, 2], [z, 1], 2)"),
    *("Cumulative([0, 1, x], [2, z, 1], [x, 1, y], z)", "Cumulative([x, x], [1, 2 // z], [1, 0], y)"),
    *("Regular([], [], 'a', ['a'])", "Regular([], [], 'a', ['b'])", "Regular([x], [], 'a', ['a'])"),
    "Regular([x, y, z], [('a', 0, 'a'), ('a', 2, (1, 2)), ((1, 2), -1, 'a'), ((1, 2), 0, None)], 'a', ['a', None])",
    "Regular([x, z, x, 0], [(0, 0, 0), (0, 1, 0), (0, 1, 1), (1, 0, 2), (1, 2, 2), (2, 0, 2), (2, 1, 2)], 0, [2])",
    *("Regular([2 // x, z + 1], [(0, 2, 1), (1, 2, 0), (1, 1, 1)], 0, [0, 1])", "Regular([x], [(0, 9, 0)], 0, [0])"),
    *("GlobalCardinality([], {1: x})", "GlobalCardinality([x, y], {})", "GlobalCardinality([x, y, 0], {0: z, 2: 1})"),
    *("GlobalCardinality([x, x, z], {1: range(1, 3), 7: range(1)})", "GlobalCardinality([x, y], {0: range(0)})"),
    *("GlobalCardinality([x, y, z], {0: range(0, 4, 2)})", "GlobalCardinality([2 // x, y], {2: z})"),
    *("AllDifferent([], except_=0)", "AllDifferent([x, y, z, 0], except_=0)", "AllDifferent([x, x, z], except_=2)"),
    *("AllDifferent([2 // x, y], except_=0)", "AllEqual([])", "AllEqual([2 // x])", "AllEqual([x, y, z, x])"),
    *("Increasing([])", "Increasing([x, 0, y, z])", "Increasing([x, 2 // z, y], strict=True)"),
    *("Increasing([x, x], strict=True)", "LexLessEq([x, y, 0], [z, x, y])", "LexLessEq([x, y], [z])"),
    *("Table([x, z, x], [(0, 1, 0), (1, 1, 2), (2, 2, 2)])", "NValues([]) == x", "NValues([x, y, z, 0]) == z + 1"),
    *("NValues([9 * x, y, 2 // z]) < 3", "x ** 3 > y + z ** 2", "(2 // x) ** 0 == z"),
]
DOMAINS = {"x": [-1, 0, 1, 2], "y": [-1, 0, 2, 3], "z": [0, 1, 2]}
POSITIONS = {
    "plain": (lambda c, b: c, lambda holds, b: holds),
    "negated": (lambda c, b: ~c, lambda holds, b: not holds),
    "implied": (lambda c, b: b.implies(c), lambda holds, b: holds or not b),
}


def is_true(use, x, y, z):
    try:
        return eval(use, {**MEANINGS, "x": x, "y": y, "z": z})
    except ZeroDivisionError:
        return False


def case(use, position):
    """A model, and its solutions by the second statement."""
    model, (place, accepts) = Model(), POSITIONS[position]
    names = {name: model.int_var(name, domain) for name, domain in DOMAINS.items()}
    constraint = eval(use, {**{name: getattr(cp_queens, name) for name in MEANINGS}, **names})
    model.add(place(constraint, model.bool_var("b")))
    rows = itertools.product(*DOMAINS.values(), [0, 1])
    return model, [row for row in rows if accepts(is_true(use, *row[:3]), row[3])]


@pytest.mark.parametrize("position", POSITIONS)
@pytest.mark.parametrize("solver", ["cpsat", "sat", "backtrack", "backtrack:inference=arc", "compiled"])
def test_the_same_solutions(solver, position):
    for use in USES:
        model, expected = case(use, position)
        assert sorted(each.flat for each in solutions(model, solver=solver)) == expected, use


@pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed")
@pytest.mark.parametrize("use", USES)
def test_gecode_counts_the_same(use, tmp_path):
    model, expected = case(use, "plain")
    (tmp_path / "model.mzn").write_text(export(model, to="minizinc"), encoding="utf-8")
    printed = subprocess.check_output(["minizinc", "--solver", "gecode", "-a", tmp_path / "model.mzn"], text=True)
    assert printed.count("----------") == len(expected)


@pytest.mark.parametrize("solver", ["cpsat", "sat", "backtrack", "compiled"])
def test_only_the_chosen_branch_need_be_defined(solver):
    model = Model()
    x = model.int_var("x", range(-2, 3))
    model.add(cp_queens.IfThenElse(x == 0, 6, 6 // x).isin([3, 6]))
    assert sorted(each["x"] for each in solutions(model, solver=solver)) == [0, 1, 2]


LARGE = {
    "circuit": ("Circuit(x)", "x[0] == 0"),
    "inverse": ("Inverse(x, x[::-1])", "x[0] == x[1]"),
    "disjunctive": ("NoOverlap(x, [1] * 12)", "x[0] == x[1]"),
    "cumulative": ("Cumulative(x, [2] * 12, [1] * 12, 2)", "AllEqual(x[:3])"),
    "regular": ("Regular(x, [(s, s, (s + 1) % 12) for s in range(12)], 0, [0])", "x[0] == 1"),
    "global_cardinality": ("GlobalCardinality(x, {v: 1 for v in range(12)})", "x[0] == x[1]"),
}


@pytest.mark.parametrize(("predicate", "texts"), LARGE.items(), ids=LARGE)
def test_every_question_takes_it_at_a_size_that_no_table_could_hold(predicate, texts, tmp_path):
    model = Model()
    x = model.int_vars("x", 12, range(12))
    add_where(model, texts[0], 12)
    assert f"constraint {predicate}(" in export(model, to="minizinc") and translate(model).complete
    known = cp_queens.solve(model, solver="cpsat").solution["x"]
    nearly_fixed = model.given(x[i] == known[i] for i in random.Random(0).sample(range(12), 10))
    found = count(nearly_fixed, solver="cpsat", checkpoint=tmp_path / "count.db").count
    certify(nearly_fixed, output=tmp_path / "proof")
    assert certify(nearly_fixed, check=tmp_path / "proof").count == found > 0
    add_where(model, texts[1], 12)
    assert [member.text for member in explain(model).conflict] == list(texts)


def test_cpsat_gets_its_own_constraints():
    """An Inverse on so few values is stated over the literals of those values."""
    for name, (text, _) in zip(["circuit", "bool_or", "no_overlap", "cumulative", "automaton"], LARGE.values()):
        model = Model()
        model.int_vars("x", 12, range(12))
        add_where(model, text, 12)
        assert f"{name}(" in str(translate(model, solvers="cpsat", lines=None))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NoOverlap(x, [1, 2])", "3 starts and 2 durations"),
        ("Cumulative(x, x, x, x)", "capacity must be one"),
        ("Regular(x, [(0, 1)], 0, [0])", "state, value, next state"),
        ("Regular(x, {(0, 1): 0}, 0, [0])", "state, value, next state"),
        ("GlobalCardinality(x, [1, 2])", "dict"),
        ("Increasing(x[0], x[1])", "list of terms"),
        ("IfThenElse(x[0], 1, 2) == 1", "not a constraint"),
        ("x[0] ** x[1] == 1", "constant"),
        ("x[0] ** -1 == 1", "0 or more"),
    ],
)
def test_mistakes_are_named(text, message):
    model = Model()
    model.int_vars("x", 3, range(3))
    with pytest.raises(ModelError, match=message):
        add_where(model, text, 3)


def test_a_decomposition_past_its_limit_is_refused():
    model = Model()
    model.add(cp_queens.NoOverlap(model.int_vars("x", 2000, range(3)), [1] * 2000))
    with pytest.raises(cp_queens.LimitError, match="decomposition of NoOverlap"):
        count(model, solver="sat")


@pytest.mark.parametrize("repeat", [None, (0, 1), (5, 20_000), (20_000, 19_999)])
def test_a_long_all_different_is_judged_as_its_plain_meaning_says(repeat):
    model, values = Model(), [7 * i % 20_001 for i in range(20_001)]
    x = model.int_vars("x", len(values), range(len(values)))
    if repeat:
        values[repeat[0]] = values[repeat[1]]
    assert AllDifferent(3 - x).evaluate(model.solution(values)) == (repeat is None)
    assert AllDifferent(1000 * x).evaluate(model.solution(values)) == (repeat is None)
    assert AllDifferent(x, except_=values[(repeat or [0])[0]]).evaluate(model.solution(values)) == 1
