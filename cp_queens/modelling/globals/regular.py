from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import AllOf, AnyOf, Constraint, Terms, alike, labels_in, leaves, number_of, shown
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.notation import call


class Regular(Constraint):
    """An automaton accepts the terms' values. `transitions` holds (state, value, next state)."""

    examples = (
        'Regular([N, T, N], [("a", K, "a"), ("a", K, "b"), ("b", K, "a"), ("b", K, "b")], "a", ["a"])',
        "Regular([N, N], [(0, 0, 0), (0, 1, 1), (1, K, K), (1, 0, 0), (K, K, 1)], 0, [K, 1])",
    )

    def __init__(
        self,
        terms: Terms,
        transitions: Iterable[Iterable[Hashable]],
        start: Hashable,
        accepting: Hashable | Iterable[Hashable],
    ) -> None:
        given = leaves(terms, ordered=True)
        super().__init__(alike(given))
        self._labels = labels_in(given)
        leaving: dict[Hashable, set[tuple[int, Hashable]]] = defaultdict(set)
        for state, value, following in _triples(transitions):
            leaving[state].add((number_of(value, self._labels, "each value in the transitions"), following))
        states, numbers = [start], {start: 0}
        self.arcs: list[tuple[int, int, int]] = []
        """The transitions, with the states numbered from 0 in the order in which they can be reached."""
        for state in states:
            for value, following in sorted(leaving[state], key=lambda arc: (arc[0], repr(arc[1]))):
                if following not in numbers:
                    numbers[following] = len(states)
                    states.append(following)
                self.arcs.append((numbers[state], value, numbers[following]))
        known = {start, *leaving, *(following for arcs in leaving.values() for _, following in arcs)}
        ends = list(items_of(accepting, ordered=False)) if is_container(accepting) else [accepting]
        if ends and known.isdisjoint(ends) and not isinstance(accepting, list | set | range):
            raise ModelError(f"accepting must be a list of states, such as [{accepting!r:.40}]")
        self.final = {numbers[state] for state in ends if state in numbers}

    @property
    def is_deterministic(self) -> bool:
        return len({(state, value) for state, value, _ in self.arcs}) == len(self.arcs)

    def holds(self, values: Sequence[int]) -> bool:
        states = {0}
        for read in values:
            states = {following for state, value, following in self.arcs if value == read and state in states}
        return bool(states & self.final)

    def decompose(self) -> Iterable[Constraint]:
        """After each term, `reached[state]` says whether the automaton can be in that state."""
        require_small(self, len(self.operands) * len(self.arcs))
        reached: dict[int, Constraint] = {0: AllOf([])}
        for term in self.operands:
            reads, ways = {value: term == value for _, value, _ in self.arcs}, defaultdict(list)
            for state, value, following in self.arcs:
                if state in reached:
                    ways[following].append(AllOf([reached[state], reads[value]]))
            reached = {state: AnyOf(each) for state, each in ways.items()}
            yield AnyOf(reached.values())  # this is implied, and helps solvers to prune
        yield AnyOf(each for state, each in reached.items() if state in self.final)

    def constants(self) -> Sequence[object]:
        return [self.arcs, sorted(self.final)]

    def __repr__(self) -> str:
        arcs = [(state, shown(value, self._labels), following) for state, value, following in self.arcs]
        return call("Regular", self.operands, arcs, 0, sorted(self.final))


def _triples(transitions: object) -> Iterable[Sequence[Any]]:
    for each in transitions if is_container(transitions) and not isinstance(transitions, Mapping) else [transitions]:
        is_row = is_container(each) and not isinstance(each, Mapping)
        if len(triple := list(items_of(each, numbered=True)) if is_row else []) != 3:
            raise ModelError(f"the transitions must be a list of (state, value, next state), and {each!r:.60} is not")
        yield triple
