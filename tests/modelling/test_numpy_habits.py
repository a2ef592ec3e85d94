import numpy as np
import pytest

from cp_queens import Element, Model, ModelError, compare, count, solutions, solve

NUMBERS = np.array([[2, 0, 1], [1, 1, 0]])


@pytest.mark.parametrize(
    "text",
    [
        *("np.sum(x)", "np.sum(x, axis=0)", "x.min()", "np.max(x, axis=1)", "(x > 1).any()", "np.all(x > 0, axis=0)"),
        *("x @ [1, 2, 3]", "np.array([3, 4]) @ x", "[1, 2, 3] @ x[0]", "x @ x.T", "np.dot([3, 4], x[:, 0])"),
        *("x.reshape(3, 2)", "np.reshape(x, (-1, 2))", "x.flatten()", "x.T.ravel()", "np.transpose(x)", "x**2"),
        *("np.abs(1 - x)", "np.maximum(x[0], x[1])", "NUMBERS - x", "NUMBERS < x + 1", "np.int64(2) * x"),
        *("x[0][x[0]]", "x[0][x]", "x[x[1]]", "x[x[1], x[0]]", "x[1, x[0]]", "x[0][[x[0, 0], 1]]"),
        *("np.concatenate([x[0], x[1]])", "np.diff(x[0])", "np.diff(x, axis=0)", "np.cumsum(x)", "x.cumsum(axis=1)"),
        *("np.where(x > 0, x, 7)", "np.where(x[0] == x[1], 1, -1)", "x.dot([1, 2, 3])", "x * np.float64(3)", "x + 2.0"),
    ],
)
def test_it_gives_what_numpy_gives(text):
    model = Model()
    terms = eval(text, {**globals(), "x": model.int_vars("x", (2, 3), range(3))})
    assert np.array_equal(model.solution(NUMBERS.ravel().tolist())[terms], eval(text, {**globals(), "x": NUMBERS}))


def test_a_matrix_is_indexed_by_a_pair():
    model = Model()
    i, j = model.int_var("i", range(-1, 3)), model.int_var("j", range(-1, 4))
    model.add(Element(NUMBERS, (i, j)) == 1)
    assert [each[[i, j]] for each in solutions(model)] == [(0, 2), (1, 0), (1, 1)] and compare(model).agree


@pytest.mark.parametrize("text", ["NUMBERS[0, x[0]]", "NUMBERS[x[0]]", "NUMBERS[0][x]"])
def test_indexing_numpy_with_a_term_points_to_element(text):
    x = Model().int_vars("x", 2, range(2))
    with pytest.raises(ModelError, match="Element"):
        eval(text)
    assert np.array([x[0], x[1]]).shape == (2,)


@pytest.mark.parametrize("solver", ["cpsat", "sat", "backtrack", "compiled"])
def test_a_domain_for_each_element(solver, tmp_path):
    model = Model()
    x = model.int_vars("x", (2, 2), [[[1, 9], range(3)], [{4}, np.array([0, 5])]])
    assert (list(x[0, 0].domain), count(model, solver=solver, checkpoint=tmp_path / "count.db").count) == ([1, 9], 12)
    assert solve(model, solver="local").solution["x"][1][0] == 4
    with pytest.raises(ModelError, match="shape"):
        model.int_vars("y", 3, [[1, 2], [3]])


def test_a_solution_gives_arrays_of_the_same_shape():
    model = Model()
    x = model.int_vars("x", (2, 3), range(3))
    model.add(x == NUMBERS.astype(float))
    solution = solve(model).solution
    assert np.array_equal(solution.array(x), NUMBERS)
    assert np.array_equal(solution.array(x.T + 1), NUMBERS.T + 1)
    with pytest.raises(ModelError, match="whole number"):
        x + 0.5
