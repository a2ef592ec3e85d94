"""Checks each claim of a replay against the plain meaning of the constraints.

It works out what is left of each domain from the steps alone, as a reader of the replay would.
"""

import math
import re
from collections import Counter
from itertools import product

from cp_queens import solve
from cp_queens.modelling.expressions import BoolVariable, shown
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.globals.defined import Defined
from cp_queens.questions.graph import constraint_graph
from cp_queens.teaching.trace.revisions import MAX_BLAMED

MAX_TRIED = 1000
"""A claim with more cases than this goes to a SAT solver, and not to brute force."""
SQUARE = r"\b[a-z]\d+\b"


def _has_own_variables(constraint):
    return all(len(term.scope) == 1 for term in constraint.operands) and len(constraint.scope) == len(
        constraint.operands
    )


def _can_differ(options):
    """Whether one value can be taken from each set, with no two the same."""
    taker = {}

    def take(i, asked):
        for value in options[i]:
            if value not in asked:
                asked.add(value)
                if value not in taker or take(taker[value], asked):
                    taker[value] = i
                    return True
        return False

    return all(take(i, set()) for i in range(len(options)))


class Truth:
    """`counts` says how many claims of each kind were checked. At most `solves` claims go to the solver."""

    def __init__(self, replay, solves=0):
        (self.run,), (self.narrator,), self.model = replay.runs, replay.narrators, replay.model
        self.variables = {x.name: x for x in self.model.variables}
        self.links = [link.expression for link in constraint_graph(self.model)]
        self.solves, self.counts, self.seen = solves, Counter(), {}
        self.best, self.found, self.left, self.pieces = None, [], {}, {}
        self.optimum = self.run.optimum

    def check(self):
        check_step = {"backtracking": self.backtracking, "min-conflicts": self.move}.get(self.run.algorithm, self.sat)
        for number, step in enumerate(self.run.steps):
            before = self.left.get(step.parent) or {x: set(x.domain) for x in self.model.variables}
            self.domains = self.left[number] = {x: set(values) for x, values in before.items()}
            self.drawn = self.pieces[number] = {*self.pieces.get(step.parent, ()), *step.placed}
            self.where = self.run.solver, number, self.narrator.sentence(step)
            check_step(step)
            if step.kind == "solution":
                self.best = step.objective
                self.found.append({x: min(values) for x, values in self.domains.items()})
            self.counts["steps"] += 1
        if self.run.complete and self.best is not None:
            assert f"the optimum is {self.best}." in self.narrator.sentence(self.run.last), self.where
            self.never(self.model.constraints, {}, self.better())
        return self.counts

    # The plain meaning

    def number(self, name, value):
        x = self.variables[name]
        return x.labels.number(value) if x.labels else value

    def better(self):
        objective = self.model.objective
        if self.best is None:
            return Defined([objective])
        return objective > self.best if self.model.maximizing else objective < self.best

    def meaning(self, link):
        """The constraint that a reason names."""
        if link is None:
            return Defined([self.model.objective])
        if self.model.objective is None or link < len(self.links) - 1:
            return self.links[link]
        if self.optimum is None:
            return self.better()
        optima = self.optimum if isinstance(self.optimum, tuple) else [self.optimum]
        first, *others = (goal.expression == value for goal, value in zip(self.model.goals, optima))
        return first & others[0] if others else first

    def never(self, constraints, premises, *more):
        """No assignment that agrees with the premises satisfies all these constraints."""
        constraints = [*constraints, *more]
        scope = list(dict.fromkeys(x for each in constraints for x in each.scope))
        domains = [tuple(sorted(premises.get(x, x.domain))) for x in scope]
        claim, key = (*constraints, *domains), (*map(id, constraints), *domains)
        if key in self.seen:
            return
        self.seen[key] = constraints  # kept, so that no other constraint gets the same id
        if len(constraints) == 1 and is_all_different(whole := constraints[0]) and _has_own_variables(whole):
            left = dict(zip(scope, domains))
            options = [{term.evaluate({x: v}) for x in term.scope for v in left[x]} - {None} for term in whole.operands]
            assert not _can_differ(options), (self.where, claim)
            self.counts["matching"] += 1
        elif math.prod(map(len, domains)) <= MAX_TRIED:
            for case in (dict(zip(scope, values)) for values in product(*domains)):
                assert not all(each.evaluate(case) for each in constraints), (self.where, claim, case)
            self.counts["brute force"] += 1
        elif self.counts["solver"] < self.solves:
            gone = [x != value for x, kept in zip(scope, domains) for value in x.domain if value not in kept]
            result = solve(self.model.without_objective().keeping([]).given(constraints, gone), solver="sat")
            assert result.solution is None, (self.where, claim, result.solution)
            self.counts["solver"] += 1
        else:
            self.counts["too large"] += 1

    def squares(self, x):
        """On a board with a variable for each square: the names of this variable's squares."""
        board = self.model.board
        places = (i for i, cell in enumerate(board.cells.flat) if cell is x and not board.by_row)
        return {board.name(divmod(i, board.columns)) for i in places}

    def marks(self, x):
        """What the board shows of a variable that has one value: the pieces, and the squares that it leaves empty."""
        board, (value,) = self.model.board, self.domains[x]
        cells = [(i, cell) for i, cell in enumerate(board.cells.flat) if list(map(id, cell.scope)) == [id(x)]]
        if board.by_row:
            return {((i, cell.evaluate({x: value})), 1) for i, cell in cells}
        return {(divmod(i, board.columns), cell.evaluate({x: value})) for i, cell in cells}

    # Backtracking

    def backtracking(self, step):
        chosen = {}
        if step.variable is not None:
            x = self.variables[step.variable]
            low, high = step.half or [self.number(x.name, step.value)] * 2
            self.domains[x] = {value for value in self.domains[x] if low <= value <= high}
            chosen = {} if step.half else {x: {low}}
        self.drawn |= set(step.forced) - {piece for each in step.removals for piece in each.forced}
        for removal in step.removals:
            x, value = self.variables[removal.variable], self.number(removal.variable, removal.value)
            self.reason(removal.reason, {x: {value}})
            self.domains[x].remove(value)
            self.drawn |= set(removal.forced)
            assert removal.left is None or self.domains[x] == {self.number(x.name, removal.left)}, self.where
        if step.kind == "dead end" and step.emptied:
            assert not self.domains[self.variables[step.emptied]] and step.conflict == step.removals[-1].reason
        elif step.kind == "dead end":
            self.reason(step.conflict, chosen)
        if step.bound is not None:
            objective = self.model.objective
            self.never([objective > step.bound if self.model.maximizing else objective < step.bound], self.domains)
        if step.jumped:
            blamed = {x: self.domains[x] for x in map(self.variables.get, step.conflict_set)}
            aim = [] if self.model.objective is None else [self.meaning(len(self.links) - 1)]
            self.never(self.model.constraints, blamed, *aim)
        self.revisions(step)

    def reason(self, reason, supposed):
        """The constraint and the named variables are enough, and the words say what is left for those variables."""
        named, words = [self.variables[name] for name in reason.variables], self.narrator.why(reason)
        premises = {x: self.domains[x] for x in named} | supposed
        assert set(reason.pieces) <= self.drawn, (self.where, words)
        assert not reason.values or [premises[x] for x in named] == [
            {self.number(*fact)} for fact in zip(reason.variables, reason.values)
        ], (self.where, words)
        if len(named) == MAX_BLAMED:
            return
        self.never([self.meaning(reason.link)], premises)
        if reason.detail:
            self.detail(reason, premises)
        elif "because of" in words and "others" not in words:
            said, _, rest = words.rpartition("because of")[2].partition("what is left for")
            squares = set(re.findall(SQUARE, said))
            for x in (x for x in named if x.name not in rest and not self.squares(x) & set(re.findall(SQUARE, rest))):
                assert len(self.domains[x]) == 1, (self.where, words, x)
                assert squares & {self.model.board.name(square) for square, _ in self.marks(x)}, (self.where, words, x)
            self.counts["in squares"] += 1

    def detail(self, reason, premises):
        """The words of some propagators are claims of their own."""
        assert not re.match(r"-?\d+ cannot|it ", reason.detail), (self.where, reason.detail)
        constraint = self.meaning(reason.link)
        terms = {str(term): term for term in constraint.operands}
        if said := re.fullmatch(r"(.+) must come (after|before) (.+)", reason.detail):
            durations = dict(zip(map(str, constraint.starts), constraint.durations))
            for other in (name for name in durations if name in re.split(r", (?![^[]*\])", said[3])):
                first, last = (other, said[1]) if said[2] == "after" else (said[1], other)
                if said[1] in durations and len(durations) == len(constraint.starts):
                    self.never([constraint], self.domains, terms[first] + durations[first] > terms[last])
                    self.counts["orders"] += 1
        elif (said := re.fullmatch(r"the Hall set (.+) uses up \{([-\d, ]+)\}", reason.detail)) and "..." not in said[
            0
        ]:
            members, values = re.split(r", (?![^[]*\])", said[1]), set(map(int, said[2].split(", ")))
            if all(member in terms for member in members):
                assert len(members) == len(values), (self.where, reason.detail)
                for member in members:
                    self.never([terms[member] != value for value in values], self.domains)
                self.counts["Hall sets"] += 1

    def revisions(self, step):
        """The parts share out the step's removals, and an arc removes values only from its first variable."""
        removals = list(step.removals)
        for part in self.narrator.parts(step):
            own, removals = removals[: part.removals], removals[part.removals :]
            if arc := part.arc:
                assert {each.variable for each in own} <= {arc[0]}, (self.where, part.sentence)
                assert f"({arc[0]}, {arc[1]})" in part.sentence
                self.counts["arcs"] += 1
        assert not removals, self.where

    # Min-conflicts

    def move(self, step):
        for name, value in step.changes:
            self.domains[self.variables[name]] = {self.number(name, value)}
        for clash in step.clashes:
            premises = {x: self.domains[x] for x in map(self.variables.get, clash.variables)}
            self.never([self.meaning(clash.link)], premises)
        values = {x: min(values) for x, values in self.domains.items()}
        blamed = {clash.link for clash in step.clashes}
        for number, link in enumerate(self.links):
            assert link is self.model.objective or (number in blamed) != bool(link.evaluate(values)), self.where

    # Clause learning

    def literals(self):
        """For each literal that speaks of one variable: the variable, and the values that make the literal true."""
        known = {}
        for x in self.model.variables:
            if isinstance(x, BoolVariable):
                known |= {x.name: (x, {1}), f"¬{x.name}": (x, {0})}
            for value in x.domain:
                same, above = {value}, {each for each in x.domain if each >= value}
                for symbol, values in zip("=≠≥<", [same, set(x.domain) - same, above, set(x.domain) - above]):
                    known[f"{x.name}{symbol}{shown(value, x.labels)}"] = x, values
        return known

    def sat(self, step):
        if step.parent is None:
            self.known = self.literals()
        implied = sum(len(each.effect.removals) for each in step.implications)
        self.drawn |= set(step.fixed)
        self.remove(step.removals[: len(step.removals) - implied])
        if step.parent is None:
            self.encoded = {x: set(values) for x, values in self.domains.items()}
        for each in step.implications if step.action != "learn" else ():
            self.all_false([literal for literal in each.clause if literal != each.literal])
            self.follows(each.clause, each.source)
            for removal in each.effect.removals:
                assert set(removal.reason.pieces) <= self.drawn, self.where
            self.remove(each.effect.removals)
            self.drawn |= {*each.effect.pieces, *each.effect.fixed}
            self.on_board(each.literal)
        if step.conflict:
            self.all_false(step.clause)
            self.follows(step.clause, step.conflict)
        if step.action == "learn" and (premises := self.falsified(step.clause)) is not None:
            if self.best is None and not self.found:
                self.never(self.model.constraints, premises, *self.aims())
            elif self.best is not None:
                self.never(self.model.constraints, premises, self.better())
        if step.conflict or step.action == "learn":
            assert step.causes or self.narrator.no_graph(step), self.where
            self.counts["graphs" if step.causes else "graphs left out"] += 1

    def aims(self):
        return [] if self.model.objective is None else [self.meaning(len(self.links) - 1)]

    def remove(self, removals):
        for removal in removals:
            self.domains[self.variables[removal.variable]].remove(self.number(removal.variable, removal.value))

    def all_false(self, literals):
        for x, values in (self.known[literal] for literal in literals if literal in self.known):
            fixed = {self.number(*fact) for fact in self.drawn if fact[0] == x.name}
            assert fixed - values or not values & self.domains[x], (self.where, literals)

    def falsified(self, clause):
        """The domains in which the clause is false. None if it has a helper variable."""
        if not all(literal in self.known for literal in clause):
            return None
        domains = dict(self.encoded)
        for x, values in map(self.known.get, clause):
            domains[x] = domains[x] - values
        return domains

    def follows(self, clause, source):
        if (premises := self.falsified(clause)) is None:
            self.counts["with helpers"] += 1
        elif source.link is not None:
            self.never([self.meaning(source.link)], premises)
        elif source.constraint.startswith("the domain of"):
            assert not all(premises.values()), (self.where, clause)

    def on_board(self, literal):
        """A true literal that goes by the name of a square says what the board shows."""
        said = self.narrator.literal(literal) if self.model.board else literal
        if found := re.fullmatch(rf"(¬?)(.?)({SQUARE})", said) if said != literal else None:
            board, (x, _) = self.model.board, self.known[literal]
            possible = set()
            for value in self.domains[x]:
                position = board.position({y: value if y is x else y.domain[0] for y in self.model.variables})
                there = [kind for square, kind in position.pieces if board.name(square) == found[3]]
                possible.add(bool(there) and found[2] in ("", board.glyphs.get(there[0])))
            assert (not found[1]) in possible or not possible, (self.where, literal, said)
            assert not found[1] or True not in possible, (self.where, literal, said)
            self.counts["in squares"] += 1
