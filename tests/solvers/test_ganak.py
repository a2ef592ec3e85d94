import pytest

from cp_queens import InputError, LimitError, Model, compare, count, load_model, queens, solutions, verify

pytest.importorskip("pyganak")


def test_verify_finds_no_fault(verify_in_process):
    assert verify(solvers=["ganak"], models=50).failure is None


def test_it_counts_with_over_and_optimal_and_cannot_list():
    assert count(queens(6), solver="ganak", over="q[0]").count == 4
    assert count(load_model("golomb", 4), solver="ganak", optimal=True).count == 1
    with pytest.raises(LimitError, match="cannot list"):
        list(solutions(queens(6), solver="ganak"))


def test_a_model_with_nothing_to_decide_has_one_solution():
    model = Model()
    model.add(model.int_var("x", range(9)) == 4)
    assert count(model, solver="ganak").count == 1


def test_compare_says_that_it_compared_counts(cli):
    model = Model()
    x = model.bool_vars("x", 80)
    model.add(x[1:] + x[:-1] <= 1)
    report = compare(model, solvers=["diagram", "ganak"])
    assert report.agree and report.only_counts and report.runs[0].count == 61_305_790_721_611_591
    assert "Only counts were compared" in cli("compare", 6, "--solver", "ganak", "--solver", "sat").out
    with pytest.raises(InputError, match="must be able to list"):
        compare(queens(5), solvers="ganak", against=queens(5))


def test_compare_finds_a_wrong_count():
    class Loses:
        name = "loses"

        def solutions(self, model, deadline):
            return list(solutions(model))[1:]

    (disagreement,) = compare(queens(6), solvers=["ganak", Loses()]).disagreements
    assert disagreement.message == "ganak counts 4 solutions, but loses counts 3"
