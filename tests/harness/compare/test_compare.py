import pytest

from cp_queens import (
    AllDifferent,
    Backtrack,
    Model,
    ModelError,
    Predicate,
    Solver,
    SolverError,
    compare,
    count,
    load_model,
    queens,
    solutions,
    solve,
)
from cp_queens.inputs import published

FIRST, DIAGONAL = (1, 3, 5, 0, 2, 4), (0, 1, 2, 3, 4, 5)


class Planted:
    """A user's solver, with a fault applied to the true list of solutions."""

    name = "planted"

    def __init__(self, fault):
        self.fault = fault

    def solutions(self, model, deadline):
        yield from self.fault([solution.flat for solution in solutions(model, solver="backtrack")])


def test_the_solvers_agree_with_the_published_counts():
    for n, expected in enumerate([1, 0, 0, 2, 10, 4, 40, 92], 1):
        report = compare(queens(n))
        assert (report.agree, report.published) == (True, expected)
        assert [(run.solver, run.count) for run in report.runs] == [
            (s, expected) for s in ("cpsat", "sat", "backtrack")
        ]


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        (lambda found: found[1:], [("missed", FIRST, ("sat",), ("planted",))]),
        (lambda found: [*found, found[0]], [("twice", FIRST, ("sat", "planted"), ())]),
        (lambda found: [*found, DIAGONAL], [("breaks AllDifferent(q[i] - i)", DIAGONAL, ("planted",), ("sat",))]),
        (
            lambda found: [DIAGONAL, *found[1:]],
            [("breaks", DIAGONAL, ("planted",), ("sat",)), ("missed", FIRST, ("sat",), ("planted",))],
        ),
    ],
    ids=["drops", "repeats", "invents", "swaps"],
)
def test_planted_faults_are_caught_with_a_witness(fault, expected):
    report = compare(queens(6), solvers=["sat", Planted(fault)])
    assert report.agree is False and len(report.disagreements) == len(expected)
    for found, (words, *witness) in zip(report.disagreements, expected):
        assert words in found.message
        assert [found.solution["q"], found.found_by, found.missing_from] == witness


def test_a_wrong_count_path_is_caught():
    class Miscounts(Backtrack):
        def count(self, model, deadline):
            return 5

    (found,) = compare(queens(6), solvers=[Miscounts()]).disagreements
    assert "counts 5 solutions but lists 4" in found.message


def test_solvers_that_share_a_fault_meet_the_published_count():
    report = compare(queens(6), solvers=[Planted(lambda found: found[1:])] * 2)
    assert "the published count is 4" in report.disagreements[0].message


def test_only_plain_queens_has_a_published_count():
    model = queens(6)
    assert published.published_count(model.given(AllDifferent(model["q"] + range(0, 12, 2)))) is None
    assert published.published_count(model.keeping(model.constraints[:2])) is None


def test_a_crash_and_a_hang_are_reported_and_the_others_still_run():
    def hang(found):
        while True:
            pass

    report = compare(queens(6), solvers=[Planted(lambda found: 1 / 0), Planted(hang), "backtrack"], time_limit=1)
    assert report.agree is None
    assert [(run.complete, run.error) for run in report.runs] == [
        (False, "ZeroDivisionError: division by zero"),
        (False, None),
        (True, None),
    ]


def test_a_solver_that_returns_at_the_deadline_is_not_complete():
    class Polite(Solver):
        name = "polite"

        def solutions(self, model, deadline):
            while not deadline.expired:
                pass
            return []

    assert not count(queens(6), solver=Polite(), time_limit=0.05).complete


def test_solve_never_returns_what_the_oracle_rejects():
    with pytest.raises(SolverError, match="breaks"):
        solve(queens(6), solver=Planted(lambda found: [DIAGONAL]))
    with pytest.raises(SolverError, match="2 values for 6 variables"):
        solve(queens(6), solver=Planted(lambda found: [(1, 2)]))


def test_an_error_in_the_model_is_not_blamed_on_a_solver():
    model = queens(4)
    with pytest.raises(KeyError):
        compare(model.given(Predicate(lambda a, b: {}[a], model["q"][:2])))


def test_optima_are_compared():
    model = queens(6)
    model.maximize(model["q"][0])
    assert [run.objective for run in compare(model).runs] == [4, 4, 4]
    (found,) = compare(model, solvers=["sat", Planted(lambda found: found[:-1])]).disagreements
    assert "says 3 is optimal, but this reaches 4" in found.message


def test_over():
    model = queens(6)
    model.bool_vars("noise", 3)
    report = compare(model, over=["q"])
    assert report.agree and {run.count for run in report.runs} == {4}


def test_against():
    assert compare(load_model("queens_boolean", 6), against=queens(6)).agree
    sloppy = queens(5)
    sloppy = sloppy.keeping(sloppy.constraints[:2])
    for first, second in [(sloppy, queens(5)), (queens(5), sloppy)]:
        (found,) = compare(first, against=second).disagreements
        assert found.broken == "breaks AllDifferent(q[i] - i)"
    (found,) = compare(sloppy, against=load_model("queens_boolean", 5)).disagreements
    assert "at most one on a diagonal" in found.broken


def test_against_without_boards_uses_shared_variables():
    first, second = Model("first"), Model("second")
    first.add(first.int_var("x", range(6)) % 2 == 0)
    second.add(second.int_var("half", range(4)) * 2 == second.int_var("x", range(8)))
    (found,) = compare(first, against=second).disagreements
    assert (found.solution["x"], found.found_by) == (6, ("second",))
    with pytest.raises(ModelError, match="in common"):
        compare(first, against=queens(4))


@pytest.mark.parametrize("time_limit", [None, 60])
def test_a_solver_may_go_on_changing_what_it_yielded(time_limit):
    def in_place(found):
        columns = []
        for columns[:] in found:
            yield {"q": columns}

    assert compare(queens(6), solvers=[Planted(in_place), "backtrack"], time_limit=time_limit).agree
