"""Random schedules, tours and routes, as `tabu` and `pyvrp` look for them. Half of them are near misses.

A near miss has one more rule, or another objective. The structure is then only a part of the model, or is not there.
"""

import random
from collections.abc import Iterator
from itertools import combinations, cycle, pairwise, permutations

from cp_queens.harness.verify.cases import Case, Domain, Tree

SHOP_RULES = (
    *("({a} != {k})", "({a} <= {b} + {k})", "({a} + {k} == {b})", "(({a} < 1) | ({a} > 2))", "({a} + {b} >= 2 + {k})"),
    *("(p | ({a} < {b}))", "({a} <= {k})", "({a} + 2 * p <= {b})", "AllDifferent([{a}, {b}, {k}])"),
)
SHOP_OBJECTIVES = ("({last} + 3 * p)", "({last} - {a})", "(-{last})", "({last} * (1 + p))", "({a} + {b})")
TOUR_RULES = ("({a} != {k})", "({a} < {b})", "(({a} == {k}) | ({b} == {k}))", "({a} + {b} != 3)", "({a} > {k})")
TOUR_OBJECTIVES = ("(-{total})", "({total} + 3 * {a} * {b})", "({total} + 5 * abs({a} - {b}))", "Max([{total}, 9])")


def planning_models(seed: int) -> Iterator[Case]:
    """An endless stream of the three kinds."""
    chance = random.Random(seed)
    return (kind(chance) for kind in cycle([shop_model, tour_model, shop_model, routes_model]))


def shop_model(chance: random.Random) -> Case:
    """Two jobs on two machines. The first task may choose its machine. A machine is written in one of three ways."""
    jobs = chance.choice([["ab", "cd"], ["ab", "c"], ["ab", "c"], ["abc", "de"]])
    tasks = "".join(jobs)
    times = {task: str(chance.choice([0, 1, 1, 1, 2, 2])) for task in tasks}
    domains: dict[str, Domain] = {task: range(5 if len(tasks) == 3 else 8) for task in tasks} | {"p": None}
    texts, is_flexible = [], chance.random() < 0.3
    machine_of = {task: chance.randrange(2) for task in tasks}
    for machine in range(2):
        own = [task for task in tasks if machine_of[task] == machine or (is_flexible and task == "a")]
        lists = f"[{', '.join(own)}], [{', '.join(times[task] for task in own)}]"
        if is_flexible:
            texts.append(f"NoOverlap({lists}, present=[{('p', '~p')[machine]}{', True' * (len(own) - 1)}])")
        elif chance.random() < 0.3:
            texts += [f"(({x} + {times[x]} <= {y}) | ({y} + {times[y]} <= {x}))" for x, y in combinations(own, 2)]
        elif own:
            texts.append(chance.choice([f"NoOverlap({lists})", f"Cumulative({lists}, {chance.randint(1, 2)}, 2)"]))
    texts += [f"({x} + {times[x]} <= {y})" for job in jobs for x, y in pairwise(job)]
    last = f"Max([{', '.join(f'{job[-1]} + {times[job[-1]]}' for job in jobs)}])"
    blanks = {**dict(zip("ab", chance.sample(tasks, 2))), "k": chance.randint(0, 2), "last": last}
    return _maybe_changed(chance, domains, texts, last, (SHOP_RULES, SHOP_OBJECTIVES), blanks)


def tour_model(chance: random.Random) -> Case:
    """One tour of four to six nodes. Some distances are negative, and the two directions may differ."""
    names = "abcdef"[: chance.choice([4, 4, 5, 6])]
    first, nodes = chance.randint(0, 1), range(len(names))
    domains: dict[str, Domain] = {name: [first + j for j in nodes if j != i] for i, name in enumerate(names)}
    successors = [f"{name} - 1" if first else name for name in names]
    total = f"Sum([{', '.join(f'Element({[chance.randint(-2, 9) for _ in nodes]}, {x})' for x in successors)}])"
    blanks = {**dict(zip("ab", chance.sample(names, 2))), "k": chance.randint(0, 3), "total": total}
    texts = [f"Circuit([{', '.join(successors)}])"]
    return _maybe_changed(chance, domains, texts, total, (TOUR_RULES, TOUR_OBJECTIVES), blanks)


def routes_model(chance: random.Random) -> Case:
    """Three customers. Some arcs are missing, and there may be a limit on the number of vehicles."""
    arcs = list(permutations(range(4), 2))
    names = {(i, j): f"a{i}{j}" for i, j in sorted(chance.sample(arcs, chance.choice([8, 8, 8, 10, 12])))}
    rows = ", ".join(f"[{', '.join(names.get((i, j), '0') for j in range(4))}]" for i in range(4))
    texts = [f"Routes([{rows}], {[0, *(chance.randint(0, 3) for _ in range(3))]}, {chance.randint(3, 7)})"]
    if chance.random() < 0.3:
        texts.append(f"(Sum([{', '.join(name for (i, _), name in names.items() if not i)}]) <= {chance.randint(1, 2)})")
    total = f"Sum([{', '.join(f'{chance.randint(-1, 9)} * {name}' for name in names.values())}])"
    blanks = {**dict(zip("ab", chance.sample(list(names.values()), 2))), "k": chance.randint(0, 1), "total": total}
    domains: dict[str, Domain] = dict.fromkeys(names.values())
    return _maybe_changed(chance, domains, texts, total, (TOUR_RULES, TOUR_OBJECTIVES), blanks)


def _maybe_changed(
    chance: random.Random,
    domains: dict[str, Domain],
    texts: list[str],
    objective: str,
    changes: tuple[tuple[str, ...], tuple[str, ...]],
    blanks: dict[str, object],
) -> Case:
    """`changes` has the rules and the objectives of a near miss, with blanks."""
    rule, other_objective = (chance.choice(forms).format(**blanks) for forms in changes)
    if (luck := chance.random()) < 0.35:
        texts = [*texts, rule]
    elif luck < 0.5:
        objective = other_objective
    return Case(domains, tuple(Tree((text,), True) for text in texts), Tree((objective,), False))
