"""Merges states that a symmetry makes equal. That keeps the total, but not the counts of each value.

A swap exchanges two rows or two columns of an array, or two values. It is a symmetry if it turns each rule into a
rule of the model. If it also keeps the set of the variables that have their values, it turns a state into one with
as many ways to go on. For example, only the set of the column sums so far may matter, and not which column has which.
So the fields of such columns are sorted.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import cache

import numpy as np

from cp_queens.modelling.variables import Declaration
from cp_queens.solvers.diagram.network import Network
from cp_queens.solvers.diagram.parts import Part
from cp_queens.solvers.diagram.plan import WORD_BITS, Field, Plan
from cp_queens.solvers.diagram.rules import Cells, Rule, SumRule
from cp_queens.solvers.diagram.sweep import STAY, Sweep, slices

MAX_MEMBERS = 100
ROUNDS = 3
"""To sort the columns can unsort the values, and the reverse. So both are sorted this many times."""

Line = tuple[int, ...]
"""The variables of a row or a column."""
Blocks = list[list[Field]]
"""For each of some lines or values, the fields of its open rules. Any two blocks may change places."""


class Symmetries:
    def __init__(self, network: Network, part: Part, declarations: Sequence[Declaration]) -> None:
        self._network, self._part = network, part
        self._rules = {rule.key: rule for rule in part.rules}
        self._families = [each for each in self._candidates(declarations) if 1 < len(each) <= MAX_MEMBERS]
        self._images = cache(self._find_images)

    def _candidates(self, declarations: Sequence[Declaration]) -> Iterator[Sequence[Line | int]]:
        own = set(self._part.variables)
        for declaration in declarations:
            numbers = (declaration.start + 1 + np.arange(declaration.size)).reshape(declaration.shape)
            for axis in range(numbers.ndim if declaration.size else 0):
                lines = np.moveaxis(numbers, axis, 0).reshape(numbers.shape[axis], -1).tolist()
                yield [tuple(line) for line in lines if own.issuperset(line)]
        domains = [self._network.domains[x] for x in own]
        if max(map(len, domains)) <= MAX_MEMBERS:
            yield sorted(set().union(*domains))

    def merge(self, sweep: Sweep) -> bool:
        """Returns whether the sweep's layer had any symmetry."""
        open_rules = sweep.plan.open_rules(sweep.placed)
        groups = [each for family in self._families for each in self._groups(family, sweep, open_rules.keys())]
        for rows in slices(sweep.states, sweep.deadline) if groups else ():
            for blocks in groups * (ROUNDS if len(groups) > 1 else 1):
                sweep.deadline.check()
                _sort(sweep.states[rows], blocks)
        if groups:
            sweep.take(STAY)
        return bool(groups)

    def _groups(self, family: Sequence[Line | int], sweep: Sweep, open_rules: Collection[Rule]) -> Iterator[Blocks]:
        """Only lines whose variables have their values at the same places can be swapped."""
        alike: dict[Hashable, list[Line | int]] = defaultdict(list)
        for member in family:
            line = member if isinstance(member, tuple) else ()
            alike[tuple(sweep.plan.place[x] < sweep.placed for x in line)].append(member)
        for first, *others in alike.values():
            if isinstance(first, tuple):  # lines that are in the same rules have no fields of their own
                others = [line for line in others if _rules_of(line, sweep.plan) != _rules_of(first, sweep.plan)]
            swaps = [images for other in others if (images := self._images(first, other)) is not None]
            moved = [{rule: image for rule, image in images.items() if rule in open_rules} for images in swaps]
            if blocks := _blocks([each for each in moved if each], sweep.plan):
                yield blocks

    def _find_images(self, one: Line | int, other: Line | int) -> dict[Rule, Rule] | None:
        """The rules that a swap changes, each with what it becomes. None if the swap is no symmetry."""
        domains = self._network.domains
        renamed: dict[int, int] = {}
        exchanged: dict[int, list[int]] = {}
        if isinstance(one, tuple) and isinstance(other, tuple):
            renamed = dict(zip(one + other, other + one))
            if any(list(domains[x]) != list(domains[y]) for x, y in renamed.items()):
                return None
        else:
            for x in self._part.variables:
                values = [other if value == one else one if value == other else value for value in domains[x]]
                if set(values) != set(domains[x]):
                    return None
                exchanged[x] = [domains[x].index(value) for value in values]
        images: dict[Rule, Rule] = {}
        for rule in self._part.rules:
            self._network.check()
            if exchanged or not renamed.keys().isdisjoint(rule.variables):
                if not isinstance(rule, SumRule):
                    return None
                gains = {renamed.get(x, x): own[exchanged[x]] if exchanged else own for x, own in rule.gains.items()}
                if (image := self._rules.get(SumRule(gains, rule.allowed).key)) is None:
                    return None
                if image is not rule:
                    images[rule] = image
        return images


def _rules_of(line: Line | int, plan: Plan) -> list[Rule]:
    return plan.rules_with[line[0]] if isinstance(line, tuple) else []


def _blocks(swaps: Sequence[dict[Rule, Rule]], plan: Plan) -> Blocks | None:
    """Each swap is of the first member and another one. It must exchange their blocks, and move no other open rule."""
    if not swaps:
        return None
    number = {rule: place for place, rule in enumerate(plan.part.rules)}
    if len(swaps) == 1:
        first = [rule for rule, image in swaps[0].items() if number[rule] < number[image]]
    else:
        first = [rule for rule in swaps[0] if all(rule in swap for swap in swaps)]
    blocks = [first, *([swap[rule] for rule in first] for swap in swaps)]
    is_disjoint = len({rule for block in blocks for rule in block}) == len(blocks) * len(first)
    if not is_disjoint or any(len(swap) != 2 * len(first) for swap in swaps):
        return None
    # A state is a number in the tables of its rule. So it means the same only in the same tables.
    if any(plan.automata[a].memory is not plan.automata[b].memory for block in blocks for a, b in zip(first, block)):
        return None
    fields = [[plan.fields[rule] for rule in block] for block in blocks]
    return fields if sum(field.mask.bit_length() for field in fields[0]) <= WORD_BITS else None


def _sort(states: Cells, blocks: Blocks) -> None:
    words = states.T.copy()
    keys = np.zeros((len(blocks), len(states)), dtype=np.int64)
    for key, block in zip(keys, blocks):
        for word, shift, mask in block:
            key <<= mask.bit_length()
            key |= words[word] >> shift & mask
            words[word] &= ~(mask << shift)
    keys.sort(axis=0)
    for key, block in zip(keys, blocks):
        for word, shift, mask in reversed(block):
            words[word] |= (key & mask) << shift
            key >>= mask.bit_length()
    states[:] = words.T
