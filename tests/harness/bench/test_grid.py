import pytest

from cp_queens import InputError, LimitError, Predicate, Sat, queens
from cp_queens.harness.bench.configurations import configurations
from cp_queens.harness.bench.fingerprint import model_fingerprint
from cp_queens.harness.bench.sweep import sweep


def labels(*solvers):
    return [each.label for each in configurations(solvers)]


def test_listed_options_multiply():
    assert labels("sat: amo=pairwise|ladder, engine=cadical195|glucose4", "backtrack", "backtrack") == [
        "sat:amo=pairwise,engine=cadical195",
        "sat:amo=pairwise,engine=glucose4",
        "sat:amo=ladder,engine=cadical195",
        "sat:amo=ladder,engine=glucose4",
        "backtrack",
    ]


def test_two_functions_with_one_name_stay_apart():
    first, second = configurations([Sat(amo=lambda xs, new: []), Sat(amo=lambda xs, new: [xs])])
    assert first.label != second.label and first.fingerprint != second.fingerprint


@pytest.mark.parametrize("solver", ["sat:amo=pairwise|nonsense", "sat:amo", "cpsat:num_workers=1|4", "nonsense"])
def test_bad_configurations(solver):
    with pytest.raises(InputError):
        labels(solver)


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("380..410:10", [380, 390, 400, 410]),
        ("1..6:2", [1, 3, 5]),
        ("-1..1", [-1, 0, 1]),
        ("0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("knight|3", ["knight", 3]),
        (range(2), [0, 1]),
    ],
)
def test_sweeps(given, values):
    assert sweep({"fixed": "../a", "k": given}) == ("k", [{"fixed": "../a", "k": value} for value in values])


@pytest.mark.parametrize("params", [{"k": "5..1"}, {"k": "1..5:0"}, {"k": "1..x"}, {"j": "1..2", "k": "1..2"}])
def test_bad_sweeps(params):
    with pytest.raises(InputError):
        sweep(params)


@pytest.mark.parametrize("given", ["1..99999999999999", range(10**30)])
def test_a_huge_sweep_is_refused(given):
    with pytest.raises(LimitError):
        sweep({"k": given})


def test_a_fingerprint_sees_inside_predicates():
    def fingerprint(limit, strict):
        model = queens(4)
        test = (lambda v: v < limit) if strict else (lambda v: v <= limit)
        return model_fingerprint(model.given(~Predicate(test, [model["q"][0]])))

    assert fingerprint(2, True) == fingerprint(2, True)
    assert len({fingerprint(2, True), fingerprint(3, True), fingerprint(2, False)}) == 3
