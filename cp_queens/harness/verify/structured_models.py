"""Small random models with the structures that simplifying looks for. Other random models seldom have them."""

import random
from itertools import combinations, pairwise

from cp_queens.harness.verify.cases import Case, Domain, Tree

SENSES = ("minimize", "maximize")


def equalities_model(chance: random.Random) -> Case:
    """Variables that are equal but for an offset, or opposite booleans. Their domains differ, and some have holes."""
    numbers = {name: sorted(chance.sample(range(-1, 4), chance.randint(2, 4))) for name in "xyz"}
    domains: dict[str, Domain] = {**numbers, "p": None, "q": None}
    forms = [
        *("({a} == {b} + {k})", "({a} - {b} == {k})", "(2 * {a} == 2 * {b})", "({a} + {b} == {k})", "({a} == p + {k})"),
        *("(p == q)", "(p != q)", "(p ^ q)", "(~(p ^ q))", "(p + q == 1)", "(p + q != 1)", "(q == {a})"),
    ]
    others = ["({a} * {b} >= {k})", "(p | ({a} < {b}))", "(Element([q, {a}, {k}], {b}) != 1)", "(q ^ ({a} == {k}))"]
    texts = [
        form.format(**dict(zip("ab", chance.sample("xyz", 2))), k=chance.randint(-1, 1))
        for form in [*chance.sample(forms, chance.randint(1, 3)), chance.choice(others)]
    ]
    return _case(chance, domains, texts, "(x + 2 * y - z + p - 3 * q)")


def conflicts_model(chance: random.Random) -> Case:
    """Pairs and triples of literals of which at most one may hold, each written in one of several ways."""
    domains: dict[str, Domain] = {**dict.fromkeys("pqrst"), "x": range(3), "y": range(2)}
    literals = chance.sample(["p", "(~p)", "q", "r", "(~r)", "s", "t", "(x == 1)", "(x < 2)", "(y == 1)"], 5)
    forms = ["({} + {} <= 1)", "(~{} | ~{})", "(~({} & {}))", "({} <= 1 - {})", "({} + {} < 2)"]
    texts = [chance.choice(forms).format(*pair) for pair in combinations(literals, 2) if chance.random() < 0.7]
    texts.append(f"(Sum([{', '.join(chance.sample(literals, 3))}]) {chance.choice(['<=', '==', '>='])} 1)")
    return _case(chance, domains, texts, "(p + 2 * q + 3 * r + s - t + x - y)")


def schedule_model(chance: random.Random) -> Case:
    """Three tasks on one resource, with some precedences. The last end is minimised."""
    domains: dict[str, Domain] = {name: range(low := chance.randint(0, 1), low + 4) for name in "xyz"}
    domains |= {"p": None, "q": None}
    starts = [chance.choice([name, name, f"{name} + 1"]) for name in "xyz"]
    durations = [chance.choice(["0", "1", "1", "2", "2", "(1 + p)", "(p + 2 * q)"]) for _ in starts]
    ends = [f"{start} + {duration}" for start, duration in zip(starts, durations)]
    tasks = f"[{', '.join(starts)}], [{', '.join(durations)}]"
    present = chance.choice(["", "", ", present=[True, q, True]"])
    demands = ", ".join(chance.choices(["1", "2", "q"], k=3))
    texts = [chance.choice([f"NoOverlap({tasks}{present})", f"Cumulative({tasks}, [{demands}], 2 + p{present})"])]
    texts += [f"({end} <= {start})" for (_, end), (start, _) in pairwise(zip(starts, ends)) if chance.random() < 0.25]
    if chance.random() < 0.5:
        texts.append("(p + q == 1)")
    last = ", ".join(f"{end} + {chance.randint(-1, 2)}" for end in chance.sample(ends, chance.randint(2, 3)))
    objective = chance.choice(["Max([{}])", "Max([{}])", "(2 * Max([{}]) - q)"]).format(last)
    return Case(domains, tuple(Tree((text,), True) for text in texts), Tree((objective,), False))


def _case(chance: random.Random, domains: dict[str, Domain], texts: list[str], objective: str) -> Case:
    aim = Tree((objective,), False) if chance.random() < 0.5 else None
    return Case(domains, tuple(Tree((text,), True) for text in texts), aim, chance.choice(SENSES))
