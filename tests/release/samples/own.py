"""A model with each kind of constraint that the gallery of release 0.1.0 lacks."""

from cp_queens import AllDifferent, Constraint, Element, LexLessEq, Max, Min, Model, Predicate, Table


class Within(Constraint):
    def __init__(self, terms, width):
        self.terms, self.width = terms, width

    def holds(self, values):
        return max(values) - min(values) <= self.width


class Spread(AllDifferent):
    def holds(self, values):
        return len(set(values)) == len(values) and max(values) - min(values) > 1

    def decompose(self):
        return [AllDifferent(self.terms), Max(self.terms) - Min(self.terms) > 1]


def build(n):
    model = Model("own")
    x = model.int_vars("x", 4, range(n))
    model.add(LexLessEq(x[:3], x[1:]), Within(x[:2], 2), Spread(x[2:]), ~Table(x[:2], [(0, 0)]))
    model.add(Predicate(lambda a, b: a + b != 3, x[1:3]), Element(x, x[0] - 1) // x[1] >= 0)
    return model
