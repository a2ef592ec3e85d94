"""Changed copies of gallery models get the verdict that brute force gives, or no verdict where `mark` must guess."""

from functools import cache
from itertools import product
from random import Random

import pytest

from cp_queens import Model, Sum, Table, load_model
from cp_queens.inputs.gallery import Definition
from cp_queens.teaching.mark import key as keys
from cp_queens.teaching.mark.answering import Answering
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.helpers import substitution, without_helpers
from cp_queens.teaching.mark.judge import judge
from cp_queens.teaching.mark.marking import set_exercise
from cp_queens.teaching.mark.submission import Submission

REFERENCES = {
    "queens": {"n": 4},
    "langford": {"n": 3},
    "australia": {"colours": ["red", "green", "blue"]},
    "knapsack": {"values": [40, 7, 9, 5, 13, 2], "weights": [1, 5, 7, 4, 9, 6], "capacity": 17},
    "tsp": {"distances": [[0, 3, 4, 2], [1, 0, 4, 6], [5, 4, 0, 5], [2, 9, 7, 0]]},
    "jobshop": {"machines": [[0, 1], [1, 0]], "durations": [[1, 2], [1, 1]]},
    "colouring": {"nodes": 5, "edges": [[0, 1], [1, 2], [2, 3], [0, 4], [3, 4]]},
    "domination": {"n": 3},
}
SEEDS = range(12)


def brute_force(model):
    """Each solution, with its cost."""
    variables, constraints, cost = model.variables, model.constraints, model.cost
    cases = (dict(zip(variables, values)) for values in product(*(x.domain for x in variables)))
    found = (case for case in cases if all(each.evaluate(case) for each in constraints))
    return {tuple(case.values()): 0 if cost is None else cost.evaluate(case) for case in found}


@cache
def reference(name):
    params = dict(REFERENCES[name])
    model = load_model(name, params.pop("n", None), **params)
    return model, brute_force(model)


def mutated(model, right, random):
    """The model with up to two changes, on the same variables. None of them is a horizon or a bound."""
    model, variables = model.copy(), list(model.variables)
    for change in random.choices(["drop", "fix", "forbid", "allow", "differ", "objective"], k=random.randrange(3)):
        rules, (x, y) = list(model.constraints), random.sample(variables, 2)
        if change == "drop" and rules:
            rules.pop(random.randrange(len(rules)))
        elif change == "fix":
            rules.append(Sum([x]) == min(right, key=right.get)[x.index])
        elif change == "forbid":
            rules.append(~Table(variables, [random.choice(list(right))]))
        elif change == "allow":
            exception = Table(variables, [[random.choice(each.domain) for each in variables]])
            rules = [each | exception for each in rules]
        elif change == "differ":
            rules.append(Sum([x]) != Sum([y]))
        elif change == "objective" and model.objective is not None:
            model.minimize(random.choice([-model.cost, model.cost + x]))
        model = model.keeping(rules)
    return model


def disguised(model, style, random):
    """The same model, as another student may write it."""
    twin, variables = Model(), list(model.variables)
    shift = int(style == "from 1" and not any(each.labels or each.boolean for each in model.declarations.values()))
    order = random.sample(variables, len(variables)) if style == "shuffled" else variables
    domains = [[value + shift for value in x.domain] for x in order]
    if style == "own names":
        twin, own = model.keeping([]), variables
    elif style == "shuffled":
        own = [twin.int_var(f"v{i}", domain) for i, domain in enumerate(domains)]
    else:
        own = twin.int_vars("v", len(order), domains)
    renamed = substitution({x: y - shift for x, y in zip(order, own)})
    twin.add(renamed[each] for each in model.constraints)
    if random.random() < 0.5:
        twin.add(twin.int_var("total", range(99)) == own[0] + own[1], twin.bool_var("flag").implies(own[1] > 0))
    if model.objective is not None:
        twin.minimize(cost := renamed[model.cost])
        if random.random() < 0.5:
            twin.minimize(limit := twin.int_var("limit", range(-99, 99)))
            twin.add(cost <= limit)
    return twin


def true_verdict(right, given):
    over, under = bool(right.keys() - given.keys()), bool(given.keys() - right.keys())
    if over or under:
        return "both" if over and under else "over-constrained" if over else "under-constrained"
    return "correct" if right == given else "error"


@pytest.mark.parametrize("listed", [True, False], ids=["listed", "searched"])
@pytest.mark.parametrize("name", REFERENCES)
def test_each_verdict_is_that_of_brute_force(name, listed, monkeypatch, tmp_path):
    if not listed:
        monkeypatch.setattr(keys, "MAX_ANSWERS", 0)
        monkeypatch.setattr(keys, "SAMPLE", 1)
    model, right = reference(name)
    assignment = set_exercise(model, [None], {}, None, Asker("sat"))
    for seed in SEEDS:
        random = Random(f"{name} {listed} {seed}")
        style = ["own names", "renamed", "from 1", "own names", "shuffled"][seed % 5]
        mutant = mutated(model, right, random)
        submission = disguised(mutant, style, random)
        monkeypatch.setattr(Definition, "load", lambda path, built=submission: Definition("student", lambda: built))
        verdict, detail = judge(Submission(tmp_path / "student.py", Answering()), assignment, lambda stage: None)
        expected = true_verdict(right, brute_force(mutant))
        may_abstain = style == "shuffled" or (style != "own names" and expected not in ("correct", "error"))
        assert verdict == expected or (may_abstain and "no verdict" in detail.lower()), (seed, style, expected, detail)


@pytest.mark.parametrize("seed", range(20))
def test_taking_out_helpers_keeps_the_solutions(seed):
    model, random = Model(), Random(seed)
    variables = [*model.int_vars("x", 2, range(4)), *model.int_vars("h", 2, [0, 1, 3]), model.bool_var("b")]
    for _ in range(3):
        a, b, c = random.sample(variables, 3)
        model.add(random.choice([a == b + c, a - b == 2 * c, a + a == b, a == b // c, (a < b) | (c == 1), a != b]))
    kept = variables[:2]
    rules = without_helpers(model.constraints, set(kept))
    found = {
        pair for pair in product(range(4), repeat=2) if all(each.evaluate(dict(zip(kept, pair))) for each in rules)
    }
    assert found == {values[:2] for values in brute_force(model)}
