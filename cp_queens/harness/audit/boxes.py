"""The sub-domains that `audit` tries. A box has a few values for each variable."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import combinations, product

MAX_BOXES = 4000
SAMPLES = 1500
MAX_POINTS = 200
"""A sampled box has at most this many combinations of values."""

Box = tuple[tuple[int, ...], ...]
Domains = Sequence[Sequence[int]]


def is_small(domains: Domains) -> bool:
    """Whether every box can be tried."""
    return math.prod(2 ** min(len(domain), 20) - 1 for domain in domains) <= MAX_BOXES


def every_box(domains: Domains) -> list[Box]:
    """The smallest come first."""
    subsets = ([part for size in range(len(d)) for part in combinations(d, size + 1)] for d in domains)
    return sorted(product(*subsets), key=lambda box: sum(map(len, box)))


def random_boxes(domains: Domains, solutions: Sequence[tuple[int, ...]]) -> Iterator[Box]:
    """Always the same ones. `solutions` may grow meanwhile, and half of the boxes then hold one of them."""
    chance = random.Random(0)
    for _ in range(SAMPLES):
        near = chance.choice(solutions) if solutions and chance.random() < 0.5 else None
        share, is_dense = chance.choice([0.0, 1.0, chance.random()]), chance.random() < 0.5
        box, points = list[tuple[int, ...]]([()] * len(domains)), 1
        for i in chance.sample(range(len(domains)), len(domains)):
            domain = domains[i]
            # Faults tend to lie where values are close to each other, or to the ends of their domains.
            middle = domain.index(near[i]) if near else round(share * (len(domain) - 1))
            pool = domain[max(middle - 4, 0) : middle + 5] if is_dense else domain
            size = min(chance.randint(1, 4), len(pool), MAX_POINTS // points)
            values = {*chance.sample(pool, size - 1), near[i]} if near else set(chance.sample(pool, size))
            box[i], points = tuple(sorted(values)), points * len(values)
        yield tuple(box)


def smaller_boxes(box: Box) -> Iterator[Box]:
    for i, values in enumerate(box):
        for value in values if len(values) > 1 else ():
            yield (*box[:i], tuple(v for v in values if v != value), *box[i + 1 :])
