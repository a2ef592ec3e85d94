"""The kinds of random model: small ones of several kinds, mid-sized ones, wide numbers, and permutations."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from cp_queens.harness.verify import templates
from cp_queens.harness.verify.cases import MAX_BRUTE_FORCE, Case, Tree
from cp_queens.harness.verify.planning_models import planning_models
from cp_queens.harness.verify.planting import Planter
from cp_queens.harness.verify.structured_models import SENSES, conflicts_model, equalities_model, schedule_model

GUESSES = 8
DIGITS = 19

Pair = tuple[int, int]
"""A variable of a permutation and one of its values, both counted from 0."""


def random_models(seed: int) -> Iterator[Case]:
    """An endless stream. Most models are small, because those are quick. Every 200 models have every kind."""
    return (replace(case, number=number) for number, case in enumerate(_each_kind(seed)))


def _each_kind(seed: int) -> Iterator[Case]:
    chance, plans = random.Random(seed), planning_models(seed)
    # HiGHS without presolve goes wrong on about one `digits_model` in a hundred. Each run has one of those early.
    known_to_be_hard = iter([_in_digits({"x": [-2, -1], "y": [1, 3]}, {"x": 1, "y": 3}, 219175)])
    while True:
        for kind in (mid_sized_model, wide_model, *(permutation_model, permutation_model, mid_sized_model) * 2):
            yield from (small(chance) for small in (random_model, random_model, tiny_model) * 6)
            yield from (small(chance) for small in (equalities_model, conflicts_model, schedule_model))
            yield from (small(chance) for small in (stateful_model, labelled_model))
            yield next(known_to_be_hard, digits_model(chance)) if kind is permutation_model else tiny_model(chance)
            yield kind(chance)
            yield next(plans)


def random_model(chance: random.Random) -> Case:
    """A model that is small enough for brute force. A few have no solution, and a few accept everything."""
    while True:
        planter = Planter(chance, MAX_BRUTE_FORCE, variables=chance.randint(2, 4))
        constraints = [
            planter.constraint(chance.random() < 0.93, chance.choice([1, 2, 2, 2, 3])).tree
            for _ in range(chance.choice([1, 1, 1, 2, 2, 3]))
        ]
        case = _case(planter, constraints)
        if chance.random() < 0.1 or any(_rejections(case, chance)):
            return case


def tiny_model(chance: random.Random) -> Case:
    """One comparison with one function in it, and an objective, on three variables that have two or three values.

    A solver that simplifies a model before its search can replace nearly everything here, so it uses many of its
    rules. A solution that it loses shows only if it is the best one, which is likely where there are so few.
    """
    planter = Planter(chance, room=0, variables=0)
    switch = planter.declare(None if chance.random() < 0.7 else planter.domain(2))
    function = planter.fill(chance.choice(chance.choice([templates.NONLINEAR, templates.GLOBAL_FUNCTIONS])), 1)
    x, y = (planter.declare(planter.domain(chance.randint(2, 3))) for _ in range(2))
    constraint = planter.fill(chance.choice(["(N + N R N)", "(N - N R N)"]), 1, x, function, y, truth=True)
    objective = planter.fill(chance.choice(templates.OBJECTIVES), 1, switch, chance.choice([x, y]))
    return Case(planter.domains, (constraint.tree,), objective.tree, chance.choice(SENSES), planter.planted)


def labelled_model(chance: random.Random) -> Case:
    """Some labels are also the names of variables, so a translation that writes a label as text goes wrong."""
    names, labels = ["al", "bo", "cy"], chance.sample(["al", "bo", "x", "not a name"], 3)

    def filled() -> str:
        slots = {"V": names, "L": list(map(repr, labels))}
        return re.sub(r"\b[VL]\b", lambda slot: chance.choice(slots[slot[0]]), chance.choice(templates.LABELLED))

    forms = (chance.choice(["{}", "(~{})", "({} | {})"]) for _ in range(2))
    constraints = tuple(Tree((form.format(filled(), filled()),), True) for form in forms)
    return Case({**dict.fromkeys(names, labels), "x": range(3)}, constraints)


def stateful_model(chance: random.Random) -> Case:
    """A small model with a predicate that reads a value, which another process would find unchanged."""
    case = random_model(chance)
    names, relation = chance.choices(list(case.domains) or ["0"], k=2), chance.choice(["!=", "!=", "=="])
    predicate = f"Predicate(lambda a, b: (a + 3 * b + state.read()) % 4 {relation} 0, [{', '.join(names)}])"
    added = Tree((chance.choice(["{}", "{}", "(~{})"]).format(predicate),), True)
    return replace(case, constraints=(*case.constraints[:1], added), state=chance.randint(1, 3))


def digits_model(chance: random.Random) -> Case:
    """A number is spelled out in binary digits, and the best choice is forbidden through them.

    The weights differ so much that rounding can make a solver with floating point lose the next best solution.
    """
    small = {name: sorted(chance.sample(range(-4, 4), 2)) for name in ("x", "y")}
    weights = {name: chance.choice([-4, -2, -1, 1, 3]) for name in small}
    base = chance.randrange(2**DIGITS // 3, 2 * 2**DIGITS // 3)  # nearer to an end, `sat` builds a large totalizer
    return _in_digits(small, weights, base)


def _in_digits(small: dict[str, list[int]], weights: dict[str, int], base: int) -> Case:
    """The number is `base + x + y`, and the weights are those of x and y in the objective."""
    best = {name: min(values, key=weights[name].__mul__) for name, values in small.items()}
    digits = {f"b{place}": (base + sum(best.values())) >> place & 1 for place in reversed(range(DIGITS))}
    number = " + ".join(f"{2**place} * b{place}" for place in range(DIGITS))
    differences = ", ".join(f"{name} != {value}" for name, value in (best | digits).items())
    constraints = f"(z - x - y == {base})", f"(z == {number})", f"AnyOf([{differences}])"
    return Case(
        {**small, "z": range(base - 200, base + 200), **dict.fromkeys(digits)},
        tuple(Tree((text,), True) for text in constraints),
        Tree((f"({weights['x']} * x + {weights['y']} * y)",), False),
    )


def mid_sized_model(chance: random.Random) -> Case:
    """About a dozen variables. Each constraint rejects many assignments, so that the solutions can often be listed."""
    planter, constraints = Planter(chance, room=1_000_000, variables=50), list[Tree]()
    for _ in range(10):
        planter.variable()
    while len(constraints) < 12:
        constraint = planter.constraint(True, chance.choice([1, 1, 2])).tree
        if sum(_rejections(Case(planter.domains, (constraint,)), chance)) >= GUESSES / 2:
            constraints.append(constraint)
    return _case(planter, constraints)


def wide_model(chance: random.Random) -> Case:
    """One variable has thousands of values, so `sat` writes it in binary. An equation ties it to small variables."""
    planter = Planter(chance, room=200_000, variables=3)
    small = planter.fill(f"({chance.choice([-100, 7, 64])} * N + N + N)", 1)
    low = chance.choice([0, -9000, -70_000, 10**6])
    # `sat` is quick only if the domain has no step and the value is near its top, so other models are rare.
    quick = chance.random() < 0.9
    step = 1 if quick else chance.choice([1, 3])
    domain = range(low, low + step * chance.randint(19_000, 21_000), step)
    wide = planter.declare(domain, chance.choice(domain[-1000:] if quick else domain))
    assert wide.value is not None and small.value is not None
    tie = Tree((f"({wide.tree} - ", small.tree, f" == {wide.value - small.value})"), True)
    # A global constraint on the wide variable could become a table with a row for each of its values.
    comparison = planter.fill(chance.choice(templates.COMPARISONS), 2, truth=True)
    return _case(planter, [tie, comparison.tree])


def permutation_model(chance: random.Random) -> Case:
    """`AllDifferent(x[i] + k*i)` for a few slopes k, which the shift engine of `compiled` and `local` take."""
    n, base = chance.randint(3, 6), chance.choice([0, 0, 1, -3])
    slopes = [0, *chance.choice([(1, -1), (1, -1), (2, -2), (1,), (-1,), (1, 2), (-3,), (1, -1, 2, -2)])]
    for _ in range(200):
        planted = chance.sample(range(n), n)
        if all(len({v + k * i for i, v in enumerate(planted)}) == n for k in slopes):
            break
    holes = _symmetric_holes(chance, n, set(enumerate(planted)))
    values = range(n + (chance.random() < 0.1))
    sign = chance.choice(["", "", "-"])
    lists = (", ".join(f"{sign}x{i} + {k * i}" if k * i else f"{sign}x{i}" for i in range(n)) for k in slopes)
    return Case(
        {f"x{i}": [base + v for v in values if (i, v) not in holes] for i in range(n)},
        tuple(Tree((f"AllDifferent([{terms}])".replace("+ -", "- "),), True) for terms in lists),
        planted={f"x{i}": base + v for i, v in enumerate(planted)},
    )


def _symmetric_holes(chance: random.Random, n: int, kept: set[Pair]) -> set[Pair]:
    """Pairs to leave out of the domains, chosen so that some symmetries of the square remain."""
    maps: list[Callable[[int, int], Pair]] = [
        lambda i, v: (n - 1 - i, v),
        lambda i, v: (i, n - 1 - v),
        lambda i, v: (v, i),
        lambda i, v: (n - 1 - i, n - 1 - v),
        lambda i, v: (v, n - 1 - i),
    ]
    chosen, holes = chance.sample(maps, chance.randint(0, 2)), set[Pair]()
    for pair in chance.sample(list(product(range(n), range(n))), chance.randint(0, 3)):
        orbit = {pair}
        while images := {each(*member) for each in chosen for member in orbit} - orbit:
            orbit |= images
        if not orbit & kept:
            holes |= orbit
    return holes


def _case(planter: Planter, constraints: Sequence[Tree]) -> Case:
    """Half of the models get an objective: a weighted sum, which has few ties, or any number."""
    chance, objective = planter.chance, None
    if (draw := chance.random()) < 0.35:
        objective = planter.fill(chance.choice(templates.OBJECTIVES), 1).tree
    elif draw < 0.55:
        while (term := planter.number(chance.randint(0, 2))).value is None:
            pass
        objective = term.tree
    case = Case(planter.domains, tuple(constraints), objective, chance.choice(SENSES), planter.planted)
    if 0.3 < draw < 0.4 or draw > 0.95:  # the planted solution breaks the second of these wishes
        wishes = tuple(
            planter.fill(chance.choice(templates.COMPARISONS), 1, truth=truth).tree for truth in (True, False)
        )
        return replace(case, constraints=case.constraints[1:], wishes=(*case.constraints[:1], *wishes))
    return case


def _rejections(case: Case, chance: random.Random) -> Iterator[bool]:
    """For each of a few random assignments, whether the model rejects it."""
    model = case.build()
    for _ in range(GUESSES):
        guess = {x: chance.choice(x.domain) for x in model.variables}
        yield not all(constraint.evaluate(guess) for constraint in model.constraints)
