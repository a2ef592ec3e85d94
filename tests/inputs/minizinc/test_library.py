"""Our library against MiniZinc's own decompositions: repeated values, sizes below 1, empty arrays and absent values."""

import shutil
import subprocess

import pytest

from cp_queens import count, load_model

pytestmark = [
    pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed"),
    pytest.mark.filterwarnings("ignore:.*(inconsistency|deprecated)"),
]

NUMBERS = "array[1..3] of var -1..2: x;"
BOOLEANS = "array[1..3] of var bool: x;"
TASKS = "array[1..2] of var 0..1: s; array[1..2] of var -1..2: d;"
OPTIONAL_TASKS = "array[1..2] of var opt 0..1: s; array[1..2] of var -1..2: d;"
EMPTY = "array[1..0] of var 0..1: e; var -1..1: v;"
ON_TASKS = [
    "disjunctive(s, d)",
    "disjunctive_strict(s, d)",
    "disjunctive_strict([s[1]], [d[1]])",
    "cumulative(s, [0, 2], [3, 1], d[1])",
    "cumulative(s, [1, 2], [abs(d[2]), 1], d[1])",
]
CALLS = {
    NUMBERS: [
        "alldifferent_except_0([x[1], x[1], x[2]]) /\\ not alldifferent(x)",
        "all_equal([x[1], 1]) /\\ decreasing([x[2], x[2], x[3]])",
        "increasing([x[1], x[2], x[1]]) /\\ strictly_increasing([x[2], x[3]])",
        "circuit(array1d(-1..0, [x[1], x[2]]))",
        "subcircuit(array1d(-1..1, x))",
        "count([x[1], x[1]], x[2], x[3]) /\\ nvalue(x[1], x)",
        "global_cardinality(x, [1, 1, 2], [2, 0, -1], [3, 2, 1])",
        "inverse(array1d(0..1, [x[1], x[2]]), [x[3], x[1]])",
        "inverse([x[1]], [x[2], x[3]])",
        "lex_less([x[1]], [x[2], x[3]]) /\\ lex_lesseq([x[2], x[3]], [x[1] + 1])",
        "lex_chain_less([| x[1], x[2] |]) /\\ lex_chain_lesseq([| x[1], x[2] | x[3], x[1] |])",
        "regular(x, 2, 2, [| 2, 0 | 2, 1 |], 1, {2})",
        "table([x[1], x[1], x[2]], [| 1, 1, 2 | 1, 2, 2 | 1, 1, 2 |]) /\\ not table([x[3]], [| 0 | 9 |])",
        "value_precede(1, 1, x) /\\ value_precede_chain([0, 2, 0], x)",
        "x[1] = if x[2] > 0 then 2 div x[2] elseif x[3] > 0 then 1 else x[3] endif",
    ],
    BOOLEANS: [
        "lex_less([x[1]], [x[2], x[3]]) /\\ lex_lesseq([x[1], x[3]], [x[2]])",
        "lex_chain_less([| x[1], x[2] | x[3], x[1] |]) /\\ lex_chain_lesseq([| x[3], x[2] |])",
        "table([x[1], x[1]], [| true, false | true, true |])",
    ],
    TASKS: [*ON_TASKS, "diffn(s, [0, 0], d, [d[2], 1])", "diffn_nonstrict(s, [0, 0], d, [d[2], 1])"],
    OPTIONAL_TASKS: ON_TASKS,
    EMPTY: [
        "alldifferent(e) /\\ all_equal(e) /\\ increasing(e) /\\ inverse(e, e)",
        "disjunctive_strict(e, e) /\\ cumulative(e, e, e, v) /\\ diffn(e, e, e, e)",
        "count(e, 1, v) /\\ global_cardinality(e, [1], [v]) /\\ lex_less(e, [v]) /\\ lex_lesseq(e, e)",
    ],
}


def counts(path, text):
    """Ours, and that of Gecode on the decomposition."""
    path.write_text(f'include "globals.mzn"; {text} solve satisfy;')
    listed = subprocess.check_output(["minizinc", "--solver", "gecode", "-G", "std", "-a", path], text=True)
    return count(load_model(path), solver="sat").count, len(set(listed.split("----------\n")[:-1]))


@pytest.mark.slow
@pytest.mark.parametrize(("variables", "call"), [(key, call) for key, calls in CALLS.items() for call in calls])
def test_a_call_means_what_its_decomposition_does(tmp_path, variables, call):
    ours, theirs = counts(tmp_path / "model.mzn", f"{variables} constraint {call};")
    assert ours == theirs


def test_a_value_that_is_counted_twice(tmp_path):
    text = "array[1..3] of var 1..3: x; array[1..2] of var 0..3: c; constraint global_cardinality(x, [1, 1], c);"
    assert counts(tmp_path / "model.mzn", text) == (20, 20)


def test_an_absent_task_has_no_negative_duration(tmp_path):
    assert counts(tmp_path / "model.mzn", f"{OPTIONAL_TASKS} constraint disjunctive_strict(s, d);") == (67, 67)
