import random
import re
from collections import Counter
from itertools import islice

import pytest

from cp_queens import Constraint, count, load_model, solve
from cp_queens.harness.verify import templates
from cp_queens.harness.verify.cases import MAX_BRUTE_FORCE, Case, assignments
from cp_queens.harness.verify.planting import Planter
from cp_queens.harness.verify.random_models import (
    mid_sized_model,
    permutation_model,
    random_model,
    random_models,
    tiny_model,
    wide_model,
)
from cp_queens.harness.verify.round_trip import with_large_numbers
from cp_queens.modelling.oracle import brute_force, fault
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.sat.solver import Sat


def drawn(kind, amount):
    chance = random.Random(0)
    return [kind(chance) for _ in range(amount)]


def planted_solution(case, model):
    return model.solution([case.planted[name] for name in case.domains])


def test_few_small_models_have_no_solution_or_accept_everything():
    cases = drawn(random_model, 200)
    assert all(case.small for case in cases)
    found = [len(list(brute_force(case.build()))) for case in cases]
    assert 0 < found.count(0) <= 20
    assert 0 < sum(amount == assignments(case.domains) for amount, case in zip(found, cases)) <= 20


def test_the_same_seed_gives_the_same_models():
    first, again, other = ([case.source for case in islice(random_models(seed), 30)] for seed in (5, 5, 6))
    assert first == again != other


def test_the_default_run_names_everything_and_has_holes_and_objectives():
    text = "".join(case.source for case in islice(random_models(0), 200))
    assert templates.NAMES.keys() <= set(re.findall(r"\w+", text))
    assert all(part in text for part in (" // ", " % ", ".minimize(", ".maximize(", '", [-', '", range(-'))


@pytest.mark.parametrize(("kind", "amount"), [(tiny_model, 50), (mid_sized_model, 3), (wide_model, 20)])
def test_the_planted_assignment_is_a_solution(kind, amount):
    for case in drawn(kind, amount):
        model = case.build()
        assert fault(model, planted_solution(case, model)) is None, case.source
        assert case.small == (kind is tiny_model)


def test_the_source_is_a_model_file(tmp_path):
    for case in drawn(random_model, 30):
        (tmp_path / "case.py").write_text(case.source)
        assert list(brute_force(load_model(tmp_path / "case.py"))) == list(brute_force(case.build()))


class Ring(Constraint):
    """Like a circuit, it holds for few values."""

    def holds(self, values):
        at, seen = 0, set()
        while 0 <= at < len(values) and at not in seen:
            seen.add(at)
            at = values[at]
        return at == 0 and len(seen) == len(values)


class Mutual(Constraint):
    def __init__(self, a, b):
        super().__init__([a, b])

    def holds(self, values):
        a, b = values[: len(values) // 2], values[len(values) // 2 :]
        return sorted(a) == list(range(len(a))) and all(b[j] == i for i, j in enumerate(a))


class Takes(Constraint):
    def __init__(self, terms, counts):
        super().__init__([terms, counts.values()])
        self.value = next(iter(counts))

    def holds(self, values):
        return values[:-1].count(self.value) == values[-1]


CONSTANT = ["AllOf([])", "AnyOf([])", "Table([N], [])", "Inverse([N], [T, T])"]
"""No values change whether these hold."""
RARE = ["Ring([N, N, T])", "Ring([I, I, I, I, I])", "Mutual([I, I, I, I], [I, I, I, I])", "Takes([N, N], {K: T})"]


@pytest.mark.parametrize("truth", [True, False])
@pytest.mark.parametrize("template", [*RARE, *templates.GLOBAL_CONSTRAINTS])
def test_a_template_is_made_to_hold_and_to_fail(template, truth, monkeypatch):
    for kind in (Ring, Mutual, Takes):
        monkeypatch.setitem(templates.NAMES, kind.__name__, kind)
    chance, values = random.Random(1), []
    for _ in range(10):
        planter = Planter(chance, MAX_BRUTE_FORCE, variables=3)
        term = planter.fill(template, 2, truth=truth)
        case = Case(planter.domains, (term.tree,), planted=planter.planted)
        model = case.build()
        assert case.small and model.constraints[0].evaluate(planted_solution(case, model)) == term.value
        values.append(term.value)
    assert values.count(truth) >= 8 or template in CONSTANT


def test_permutations_reach_the_shift_engine_with_each_number_of_symmetries():
    runs = [count(case.build(), solver="compiled").stats for case in drawn(permutation_model, 60)]
    symmetries = Counter(stats["symmetry"] for stats in runs if stats["engine"] == "shift")
    assert symmetries.keys() == {1, 2, 4, 8} and symmetries.total() > 45


def test_permutations_reach_local_search():
    models = [
        model for case in drawn(permutation_model, 10) if solve(model := case.build(), solver="backtrack").solution
    ]
    assert models and all(solve(model, solver="local").status == "solved" for model in models)


def test_wide_models_reach_the_binary_integers_of_sat():
    models = [case.build() for case in drawn(wide_model, 3)]
    binary = [[each.kind == "log" for each in Sat().encode(model, Deadline()).integers.values()] for model in models]
    assert sum(map(any, binary)) >= 2


def test_a_model_for_the_round_trip_has_no_objective():
    case = next(each for each in random_models(0) if each.wishes and each.small)
    assert with_large_numbers(case, random.Random(0)).build().objective is None


def test_a_model_without_variables_gets_its_constraint_for_the_round_trip():
    model = with_large_numbers(Case({}, ()), random.Random(0)).build()
    assert (len(model.constraints), len(list(brute_force(model)))) == (1, 1)
