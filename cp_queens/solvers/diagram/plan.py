"""For one order of the variables: where each rule keeps its state, and the step from each layer to the next."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cp_queens.solvers.diagram.automata import Automata, Automaton, Tables
from cp_queens.solvers.diagram.kernels import ADD, ADD_LAST, LOOK_UP, MOVE_SIZE, NUMBER, Step
from cp_queens.solvers.diagram.parts import Part
from cp_queens.solvers.diagram.rules import Cells, Rule

WORD_BITS = 63


class Field(NamedTuple):
    word: int
    shift: int
    mask: int


class Plan:
    """The steps are made when they are first needed, because most orders are given up early."""

    def __init__(self, part: Part, order: Sequence[int], domains: Sequence[Sequence[int]], automata: Automata) -> None:
        self.part, self.order, self.domains, self._automata = part, order, domains, automata
        self.place = {x: number for number, x in enumerate(order)}
        self.shown = len(order) - len(part.hidden)
        """So many variables come before the hidden ones."""
        self.automata: dict[Rule, Automaton] = {}
        self.fields: dict[Rule, Field] = {}
        self.rules_with: dict[int, list[Rule]] = defaultdict(list)
        for rule in part.rules:
            for x in rule.variables:
                self.rules_with[x].append(rule)
        self._steps: list[tuple[Step, int]] = []
        self._open: list[dict[Rule, int]] = [{}]
        self._used_bits = [0]
        """For each word."""
        self._free: dict[int, list[Field]] = defaultdict(list)
        """The fields of the rules that have closed, by their masks."""

    def step(self, number: int) -> tuple[Step, int]:
        """The step for the variable at this place, and how many words a state needs for it."""
        while len(self._steps) <= number:
            self._steps.append((self._new_step(self.order[len(self._steps)]), len(self._used_bits)))
        return self._steps[number]

    def open_rules(self, placed: int) -> dict[Rule, int]:
        """The rules that are open after so many variables, each with how many of its own are among them."""
        return self._open[placed]

    def _new_step(self, x: int) -> Step:
        rules, size = self.rules_with[x], len(self.domains[x])
        for rule in (each for each in rules if each not in self.automata):
            self.automata[rule] = self._automata.of(rule, sorted(rule.variables, key=self.place.__getitem__))
            self.fields[rule] = self._new_field(self.automata[rule].memory.states)
        moves = np.zeros((len(rules), MOVE_SIZE), dtype=np.int64)
        numbers, acts = np.zeros((size, len(rules)), dtype=np.int64), np.ones((size, len(rules)), dtype=bool)
        tables: list[Cells] = [np.zeros(0, dtype=np.int64)]
        start, still_open = 0, self._open[-1].copy()
        self._open.append(still_open)
        for column, rule in enumerate(rules):
            automaton, field = self.automata[rule], self.fields[rule]
            memory, own = automaton.memory, still_open.pop(rule, 0)
            classes, is_last = automaton.classes[own], x == automaton.variables[-1]
            if isinstance(memory, Tables):
                moves[column] = *field, 0, LOOK_UP, 0, field.mask
                numbers[:, column], acts[:, column] = start + len(memory.of[own]) * classes, memory.acts[own][classes]
                tables.append(memory.by_class[own])
                start += len(tables[-1])
            else:
                moves[column] = *field, 0, ADD_LAST if is_last else ADD, *memory.limits[own]
                numbers[:, column] = np.array(memory.gains[own])[classes]
            if is_last:
                self._free[field.mask].append(field)
            else:
                still_open[rule] = own + 1
        values, columns = acts.nonzero()
        moves = moves[columns]
        moves[:, NUMBER] = numbers[values, columns]
        return Step(values.searchsorted(np.arange(size + 1)), moves, np.concatenate(tables))

    def _new_field(self, states: int) -> Field:
        bits = (states - 1).bit_length()
        if free := self._free[mask := (1 << bits) - 1]:
            return free.pop()
        if self._used_bits[-1] + bits > WORD_BITS:
            self._used_bits.append(0)
        self._used_bits[-1] += bits
        return Field(len(self._used_bits) - 1, self._used_bits[-1] - bits, mask)
