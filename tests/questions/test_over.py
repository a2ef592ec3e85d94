import pytest

from cp_queens import Model, ModelError, certify, compare, count, explain, load_model, queens, solutions
from cp_queens.modelling.oracle import brute_force


@pytest.mark.parametrize("solver", ["backtrack", "sat", "cpsat", "compiled"])
def test_parts_of_arrays_match_brute_force(solver):
    model = Model()
    x, b, c = model.int_vars("x", (2, 2), [0, 3]), model.bool_vars("b", 2), model.enum_vars("c", 2, ["u", "v"])
    model.add(x.sum() + b[0] > 9, c[0] != c[1], b[1].implies(c[0] == "u"))
    chosen = [x[0, 1], b[1], c[1]]
    expected = {solution[chosen] for solution in brute_force(model)}
    assert sorted(tuple(each.values()) for each in solutions(model, over=chosen, solver=solver)) == sorted(expected)
    assert count(model, over=["x[0, 1]", "b[1:]", c[1]], solver=solver).count == len(expected)
    assert list(model.declarations) == ["x", "b", "c"]


def test_every_question_takes_parts(tmp_path, cli):
    model = queens(6)
    q = model["q"]
    assert count(model, over=q).count == count(model, over=q[0], checkpoint=tmp_path / "kept").count == 4
    assert list(explain(model, over=q[:2]).values) == ["q[0]", "q[1]"]
    assert compare(model, over=q[0], against=load_model("queens_pairwise", 6), solvers="backtrack").agree
    certify(model, over=q[0], output=tmp_path / "proof")
    assert certify(model, over="q[0]", check=tmp_path / "proof").count == 4
    assert certify(model, over="q[1]", check=tmp_path / "proof").valid is False
    assert cli("count", 5, "--model", "queens_boolean", "--over", "x[0, 0],x[0, 1]").out == "3\n"


@pytest.mark.parametrize("over", ["q[9]", "p[0]", "q[0] + 1", [3], queens(4)["q"][0]], ids=str)
def test_what_is_no_variable_of_the_model_is_refused(over):
    with pytest.raises(ModelError):
        count(queens(4), over=over)


def test_a_solver_that_answers_by_name_can_count_a_part():
    class ByName:
        name = "by_name"

        def solutions(self, model, deadline):
            for solution in brute_force(model):
                yield {x.name: solution[x] for x in model.variables}

    model = queens(4)
    assert count(model, over=model["q"][0], solver=ByName()).count == 2
