"""Splits a network into independent parts, whose counts multiply."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from cp_queens.modelling.model import Model
from cp_queens.solvers.diagram.network import Network
from cp_queens.solvers.diagram.rules import Rule


class Part(NamedTuple):
    variables: list[int]
    """In rising order. A variable that is in no rule is a part of its own."""
    rules: list[Rule]
    hidden: frozenset[int]
    """Solutions that differ only in these variables count as one."""


def parts_of(network: Network, hidden: Collection[int]) -> list[Part]:
    """The smallest part comes first."""
    linked: dict[int, list[tuple[int, ...]]] = defaultdict(list)
    for scope in {*(rule.variables for rule in network.origins), *((x, *each) for x, each in network.inputs.items())}:
        for x in scope:
            linked[x].append(scope)
    part_of: dict[int, list[int]] = {}
    groups, seen = [], set()
    for first in range(1, len(network.domains)):
        network.check()
        if first not in part_of:
            groups.append(group := part_of.setdefault(first, [first]))
            for scope in (scope for x in group for scope in linked[x] if scope not in seen):
                seen.add(scope)
                group += (fresh := [x for x in dict.fromkeys(scope) if x not in part_of])
                part_of |= dict.fromkeys(fresh, group)
    rules: dict[int, list[Rule]] = defaultdict(list)
    for rule in network.origins:
        rules[part_of[rule.variables[0]][0]].append(rule)
    parts = [Part(sorted(group), rules[group[0]], frozenset(x for x in group if x in hidden)) for group in groups]
    return sorted(parts, key=lambda part: len(part.variables))


def hidden_variables(model: Model, names: Collection[str] | None, network: Network) -> set[int]:
    """The variables outside the names. One that the named ones decide is left out, because it changes no count."""
    if names is None:
        return set()
    hidden = {x.index + 1 for x in model.variables if x.declaration.name not in names} | network.inputs.keys()
    rules_with, readers = defaultdict[int, list[Rule]](list), defaultdict[int, list[int]](list)
    for rule in network.origins:
        for x in rule.variables:
            rules_with[x].append(rule)
    for helper, inputs in network.inputs.items():
        for x in inputs:
            readers[x].append(helper)
    rules, helpers = list(network.origins), list(network.inputs)
    while rules or helpers:
        network.check()
        if helpers:
            helper = helpers.pop()
            decided = {helper} if hidden.isdisjoint(network.inputs[helper]) else set()
        else:
            decided = hidden.intersection((rule := rules.pop()).variables)
            if len(decided) != 1 or min(decided) in network.inputs or not rule.decides(min(decided)):
                continue
        for x in decided & hidden:
            hidden.remove(x)
            rules += rules_with[x]
            helpers += readers[x]
    return hidden
