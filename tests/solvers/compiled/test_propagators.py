"""Each propagator against brute force: with holes, repeated variables, constants and values out of range."""

import random

import pytest

from cp_queens import (
    AllDifferent,
    AnyOf,
    Circuit,
    Compiled,
    Count,
    Cumulative,
    Element,
    GlobalCardinality,
    Inverse,
    LexLessEq,
    Max,
    Min,
    Model,
    NoOverlap,
    Regular,
    Sum,
    Table,
)
from cp_queens.modelling.expressions import Comparison
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline


class Dice(random.Random):
    """Makes a small model, and random terms on its variables."""

    def __init__(self, seed, values):
        super().__init__(seed)
        self.model, self.values = Model(), values
        self.xs = [self.model.int_var(f"x{i}", self.sample(values, self.randint(2, 4))) for i in range(4)]

    def number(self):
        return self.choice(self.values)

    def term(self):
        x = self.choice(self.xs)
        return self.choice([x, x, x, x, x, x + self.randint(-1, 1), self.number()])

    def terms(self, count):
        if self.random() < 0.5:
            return [*self.sample(self.xs, 4), self.term(), self.term()][:count]
        return [self.term() for _ in range(count)]

    def small(self, count):
        return [self.choice([0, 1, 1, 2, 2, 3, self.choice(self.xs)]) for _ in range(count)]

    def comparison(self, terms=1):
        total = Sum(self.choice([1, 1, -1, -1, 2, -3]) * term for term in self.terms(terms))
        return Comparison(total, self.choice(["==", "!=", "<", "<=", ">", ">="]), Sum([self.number()]))

    def posed(self, constraint):
        return self.choice([constraint, constraint, ~constraint, constraint ^ self.comparison()])

    def rows(self):
        return [[self.choice(x.domain) if self.random() < 0.9 else 2**70 for x in self.xs] for _ in range(200)]

    def automaton(self):
        arcs = [(self.randrange(3), self.number(), self.randrange(3)) for _ in range(14)]
        return arcs, 0, self.sample(range(3), self.randint(1, 2))


NEAR, PLACES, FAR = range(-3, 5), range(-1, 5), [-130, -65, -64, -1, 0, 1, 62, 63, 64, 65, 127, 128, 129]
MAKERS = {
    "linear": lambda d: d.posed(d.comparison(d.randint(2, 4))),
    "plus": lambda d: d.choice(d.xs) + d.term() == d.term() + d.choice([0, 0, d.number()]),
    "clause": lambda d: d.posed(AnyOf(d.comparison(d.randint(1, 2)) for _ in range(3))),
    "count": lambda d: d.posed(Count(d.terms(4), d.term()) + d.comparison() >= d.choice([2, d.term()])),
    "lookup": lambda d: d.posed(Element([d.number() for _ in range(4)], d.choice(d.xs)) <= d.term()),
    "element": lambda d: d.posed(Element(d.terms(3), d.choice(d.xs)) == d.term()),
    "extremum": lambda d: d.posed(Max(d.terms(2)) == d.choice([d.term(), Min(d.terms(3))])),
    "absolute": lambda d: d.posed(abs(d.choice(d.xs) - d.term()) == abs(d.term())),
    "product": lambda d: d.posed(d.choice(d.xs) * d.term() == d.term() * d.choice([1, d.term()])),
    "division": lambda d: d.posed(d.choice(d.xs) // d.term() <= d.choice(d.xs) % (d.term() + d.xs[0] * 0)),
    "table": lambda d: d.posed(Table(d.choice([d.xs, d.terms(4)]), d.rows())),
    "all_different": lambda d: AllDifferent(d.terms(d.randint(3, 5)), except_=d.choice([None, None, d.number()])),
    "cardinality": lambda d: GlobalCardinality(d.terms(4), {d.number(): d.small(1)[0], d.number(): range(1, 3)}),
    "regular": lambda d: Regular(d.terms(4), *d.automaton()),
    "lex": lambda d: LexLessEq(d.terms(d.randint(1, 4)), d.terms(d.randint(1, 4))),
    "no_overlap": lambda d: NoOverlap(d.terms(4), d.small(4)),
    "cumulative": lambda d: Cumulative(d.terms(4), d.small(4), d.small(4), d.choice([2, 3, 4, d.term()])),
}


@pytest.fixture(params=["bitsets", "wide", "both"], autouse=True)
def domains(request, monkeypatch):
    if request.param != "bitsets":
        monkeypatch.setattr("cp_queens.solvers.compiled.engine.layout.MAX_BITSET", 1 if request.param == "wide" else 5)


def count_agreed(model, seed):
    order, values = [("input", "input"), ("smallest", "descending"), ("lowest", "split"), ("dom_wdeg", "input")][
        seed % 4
    ]
    deadline = Deadline()
    found = sorted(map(tuple, Compiled(pairs=False, order=order, values=values).solutions(model, deadline)))
    assert found == sorted(each.flat for each in brute_force(model)), (seed, model.constraints)
    assert deadline.stats["engine"] == "general"
    return len(found)


@pytest.mark.parametrize("name", MAKERS)
def test_the_solutions_are_those_of_brute_force(name):
    counts = []
    for seed in range(30):
        dice = Dice(seed, [NEAR, PLACES, FAR][seed % 3])
        dice.model.add(MAKERS[name](dice))
        counts.append(count_agreed(dice.model, seed))
    assert len(set(counts)) > 3


@pytest.mark.parametrize(
    "make", [Circuit, lambda x: Inverse(x, x[::-1]), lambda x: Inverse(x[:2], x[2:]), AllDifferent]
)
def test_permutations(make):
    counts = []
    for seed in range(16):
        chance, model, n = random.Random(seed), Model(), 4 + seed // 12
        model.add(make([model.int_var(f"x{i}", chance.sample(range(-(seed % 2), n), 4)) for i in range(n)]))
        counts.append(count_agreed(model, seed))
    assert any(counts)
