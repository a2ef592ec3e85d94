"""Small random models, each with the constraint of one propagator."""

import random

from cp_queens import (
    AllDifferent,
    AnyOf,
    Count,
    Cumulative,
    Element,
    GlobalCardinality,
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
