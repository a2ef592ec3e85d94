"""Translates a model's constraints into clauses."""

import functools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from cp_queens.flat.model import FlatModel
from cp_queens.flat.natives import Natives
from cp_queens.flat.outline import Outline
from cp_queens.flat.simplify.polarity import Direction
from cp_queens.flat.views import as_literal
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    AllOf,
    AnyOf,
    BoolVariable,
    Comparison,
    Constraint,
    Expression,
    Not,
    Product,
    Sum,
    Variable,
    Xor,
)
from cp_queens.modelling.globals.all_different import AllDifferent, is_all_different
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.linear import linear_constraint
from cp_queens.modelling.model import Model
from cp_queens.solvers.sat.choice import choose
from cp_queens.solvers.sat.cnf import FALSE, GATE_CLAUSES, TRUE, AmoFunction, AmoName, Cnf
from cp_queens.solvers.sat.integers import NEW, EncodingName, Integer, Kind, may_be_log
from cp_queens.solvers.sat.names import Names
from cp_queens.solvers.sat.relations import Relation, Relations
from cp_queens.solvers.sat.sums import pair_clauses
from cp_queens.solvers.sat.terms import EncodedTerms

ENCODING_VERSION = 2
"""Certificates record this. Raise it when any model gets other clauses."""
MAX_LITERALS = 250_000


def require_few_literals(size: int) -> None:
    if size > MAX_LITERALS:
        raise LimitError(f"its variables need {size:,} literals, and the limit is {MAX_LITERALS:,}")


class Encoding:
    """The declared variables get the first SAT variables, `1..declared`; helpers come after."""

    natives = Natives()

    def __init__(
        self,
        model: Model,
        amo: AmoName | AmoFunction,
        implied: bool,
        encoding: EncodingName,
        check: Callable[[], None],
        *,
        simplify: bool,
        once: bool = False,
    ) -> None:
        """With `once`, the clauses serve only to find one solution or the best."""
        self.implied, self.cnf = implied, Cnf(amo, check)
        self.relations = Relations(self.cnf, encoding)
        self.flat = flat = FlatModel(
            model, self.natives.takes, check, simplify=simplify, once=once, require_fit=self._reserve_decompositions
        )
        self.integers = EncodedTerms(self.relations, flat.bounds, self.encode)
        self.origins: list[tuple[Expression, range]] = []
        """Each variable and constraint of the model, with the places of the clauses that it gave."""
        self._literals: dict[Expression, int] = {}
        self._linear_form = functools.cache(linear_constraint)
        self._value_literals = functools.lru_cache(maxsize=65536)(self.literals)
        self._numbers: dict[Integer, int] = {}
        kinds = choose(flat, self._linear_form) if encoding == "auto" else dict.fromkeys(flat.domains, encoding)
        self._declare(kinds)
        self.declared = self.cnf.variables
        self._reserve_constraints()
        for variable in flat.domains:
            start = len(self.cnf.clauses)
            self.integers[variable].restrict()
            self.origins.append((variable, range(start, len(self.cnf.clauses))))
        for origin, definitions, constraint in flat.constraints:
            start = len(self.cnf.clauses)
            self.define(definitions)
            self.encode(constraint, TRUE)
            self.origins.append((origin, range(start, len(self.cnf.clauses))))
        if flat.cost is not None:
            start = len(self.cnf.clauses)
            self.define(flat.cost_definitions)
            self.origins.append((flat.cost, range(start, len(self.cnf.clauses))))

    def _declare(self, kinds: dict[Variable, Kind]) -> None:
        sizes = {x: len(domain) for x, domain in self.flat.domains.items() if not isinstance(x, BoolVariable)}
        require_few_literals(sum(size for x, size in sizes.items() if kinds[x] != "log"))
        self.cnf.reserve(sum(self.cnf.amo_size(size) for x, size in sizes.items() if kinds[x] == "direct"))
        for x, domain in self.flat.domains.items():
            self.cnf.check()
            self.integers[x] = NEW["order" if isinstance(x, BoolVariable) else kinds[x]](self.cnf, domain)

    # The size, before any clause is written

    def _reserve_decompositions(self, outline: Outline) -> None:
        clauses = 0
        for piece, times in outline.pieces():
            may_be_binary = may_be_log(self.relations.encoding, piece.longest)
            clauses += times * (
                piece.gates * GATE_CLAUSES + pair_clauses(piece.comparisons, piece.overlap, may_be_binary)
            )
            self.cnf.reserve(clauses)

    def _reserve_constraints(self) -> None:
        """Only what is stated directly on declared variables is counted. Sums of the same variables share clauses."""
        flat, clauses, sums = self.flat, 0, dict[frozenset[Expression], int]()
        intervals = {
            x: self.integers[x] for x, values in flat.domains.items() if 2 < len(values) > values[-1] - values[0]
        }
        posted = [as_literal(each.constraint) for each in flat.constraints]
        for node in [*flat.definitions, *(atom for atom, _ in posted)] if intervals else ():
            if isinstance(node, Product) and all(term in intervals for term in node.operands):
                clauses += self.integers.product_clauses(*(self.integers[term] for term in node.operands))
            elif isinstance(node, Comparison) and node.symbol != "!=":
                weights, low, high, _ = self._linear_form(node)
                if (
                    len(weights) > 1
                    and all(term in intervals for term in weights)
                    and (key := frozenset(weights)) not in sums
                ):
                    integers = {self.integers[term]: weight for term, weight in weights.items()}
                    sums[key] = self.relations.fewest_clauses(integers, high if isinstance(high, int) else int(low))
        tables = (atom for atom, truth in posted if truth and isinstance(atom, Table))
        self.cnf.reserve(clauses + sum(sums.values()) + sum(map(self._table_clauses, tables)))

    # Between values and literals

    def literals(self, variable: Variable, value: int) -> list[int]:
        """The literals that together say `variable == value`, for a value of its narrowed domain."""
        return [-literal for literal in self.integers[variable].outside(value, value)[0] if literal != FALSE]

    def between(self, variable: Variable, values: Sequence[int]) -> list[int]:
        """Literals that keep a variable to a stretch of its domain. This may add gates to the formula."""
        if len(values) == 1:
            return self.literals(variable, values[0])
        return [] if (literal := self.integers[variable].within(values[0], values[-1])) == TRUE else [literal]

    def blocking(self, shown: Iterable[Variable], row: Sequence[int]) -> list[int]:
        """The clause that some shown variable differs from this solution."""
        return [-literal for x in shown for literal in self._value_literals(x, row[x.index])]

    def equals(self, term: Expression, value: int) -> int:
        return self.integers[term].within(value, value)

    @functools.cached_property
    def meanings(self) -> dict[int, tuple[Variable, int]]:
        """For each declared SAT variable: the model's variable, and what it adds to its base when true."""
        return {lit: (x, amount) for x in self.flat.domains for amount, lit in self.integers[x].own().amounts}

    @functools.cached_property
    def bases(self) -> list[int]:
        """Each variable's value when all its literals are false."""
        return [self.integers[x].own().base for x in self.flat.domains]

    def decode(self, assignment: Iterable[int]) -> tuple[int, ...]:
        """The values of the model's variables, from the literals that a SAT solver made true."""
        values, meanings = self.bases.copy(), self.meanings
        for literal in meanings.keys() & assignment:
            variable, amount = meanings[literal]
            values[variable.index] += amount
        return tuple(values)

    @functools.cached_property
    def names(self) -> Names:
        return Names({x: self.integers[x] for x in self.flat.domains}, self._literals)

    def name(self, literal: int) -> str:
        """A literal in the model's own terms, such as `q[2]=3`."""
        return self.names.plain(literal)

    def direct_literals(self) -> dict[int, tuple[Variable, int]]:
        """Each literal that says that a variable has one value, with that variable and value."""
        return {literal: (x, low) for literal, (x, low, high) in self.names.stretches.items() if low == high}

    # Constraints

    def define(self, definitions: Iterable[Expression]) -> None:
        """Give each node its literals. Operands come first, so no call has to go deep.

        Sums and comparisons wait until they are used, because their use decides which clauses they need.
        """
        for node in definitions:
            if isinstance(node, Comparison):
                self._relation(node)
            elif not isinstance(node, Constraint | Sum):
                self.integers[node]
            elif not isinstance(node, Sum) and not (isinstance(node, Not) and isinstance(node.operands[0], Comparison)):
                self.encode(node)

    def encode(self, constraint: Expression, output: int | None = None) -> int:
        """The literal of a core constraint. Pass TRUE or FALSE as `output` to require that instead."""
        if output is not None:
            if (literal := self._encode(constraint, output)) != output:
                self.cnf.add(literal if output == TRUE else -literal)
            return output
        if isinstance(constraint, Comparison):
            direction = self.flat.direction(constraint)
            if Direction.AT_LEAST in direction:
                literal = -self.half_reified(constraint, False)
            return self.half_reified(constraint, True) if Direction.AT_MOST in direction else literal
        if constraint not in self._literals:
            self._literals[constraint] = self._encode(constraint, None)
        return self._literals[constraint]

    def half_reified(self, constraint: Expression, truth: bool = True) -> int:
        """A literal that can be true exactly where the constraint has this truth value, but does not have to be.

        That is all that a clause needs, and for a comparison it takes half the clauses of `encode`.
        """
        if isinstance(constraint, Not) and isinstance(constraint.operands[0], Comparison):
            constraint, truth = constraint.operands[0], not truth
        if not isinstance(constraint, Comparison):
            return self.encode(constraint) if truth else -self.encode(constraint)
        relation, agrees = self._relation(constraint)
        literal = self.relations.half_reified(relation, agrees == truth)
        self._literals[constraint] = literal if truth else -literal
        return literal

    def require(self, constraint: Constraint) -> None:
        """Add any constraint on the model's variables."""
        self.encode(self._lowered(constraint), TRUE)

    def _lowered(self, constraint: Constraint) -> Expression:
        definitions, core = self.flat.later(constraint)
        self.define(definitions)
        return core

    def assumed(self, constraint: Constraint) -> int:
        """A literal which, as an assumption, makes the constraint hold."""
        return self.half_reified(self._lowered(constraint))

    def _encode(self, constraint: Expression, output: int | None) -> int:
        cnf, terms = self.cnf, constraint.operands
        cnf.check()
        match constraint:
            case BoolVariable():
                return self.equals(constraint, 1)
            case Not():
                return -self.encode(terms[0], None if output is None else -output)
            case AllOf() | AnyOf() if output == (TRUE if isinstance(constraint, AllOf) else FALSE):
                for term in terms:
                    self.encode(term, output)
                return output
            case AllOf() | AnyOf() if output is not None:
                cnf.add(*(self.half_reified(term, output == TRUE) for term in terms))
                return output
            case AllOf():
                return cnf.all(map(self.encode, terms))
            case AnyOf():
                return cnf.any(map(self.encode, terms))
            case Xor():
                odd, *others = map(self.encode, terms)
                for literal in others:
                    odd = cnf.parity(odd, literal)
                return odd
            case Comparison() if output is not None:
                relation, agrees = self._relation(constraint)
                self.relations.require(relation, agrees == (output == TRUE))
                return output
            case Table():
                return self._table(constraint, output)
            case _ if output == TRUE and constraint in self.natives:
                self.natives.post(self, constraint)
                return TRUE
        raise AssertionError(f"{type(constraint).__name__} is not in the core language")

    def _relation(self, comparison: Comparison) -> tuple[Relation, bool]:
        """The relation, and whether the comparison is that or its negation. `x < y` and `y <= x` get the same one."""
        weights, low, high, agrees = self._linear_form(comparison)
        pairs = [(self.integers[term], weight) for term, weight in weights.items()]
        fixed = sum(integer.low * weight for integer, weight in pairs if integer.size == 1)
        pairs = [pair for pair in pairs if pair[0].size > 1]
        pairs.sort(key=lambda pair: self._numbers.setdefault(pair[0], len(self._numbers)))
        if pairs and pairs[0][1] < 0:
            pairs, low, high, fixed = [(integer, -weight) for integer, weight in pairs], -high, -low, -fixed
        if isinstance(high, int):
            return Relation(tuple(pairs), low == high, high - fixed), agrees
        return Relation(tuple(pairs), False, int(low) - 1 - fixed), not agrees

    @natives.form(AllDifferent, when=is_all_different)
    def _all_different(self, constraint: AllDifferent) -> None:
        terms = constraint.operands
        integers = [self.integers[term] for term in terms]
        if self.relations.encoding in ("order", "log") or any(integer.kind == "log" for integer in integers):
            self.cnf.reserve(len(terms) * (len(terms) - 1) // 2 * min([64, *(each.size for each in integers)]) // 2)
            for a, b in combinations(terms, 2):
                self.encode(a != b, TRUE)
            return
        takers: dict[int, list[int]] = defaultdict(list)
        for integer in integers:
            for value, literal in integer.by_value.items():
                takers[value].append(literal)
        self.cnf.reserve(sum(self.cnf.amo_size(len(group)) for group in takers.values()))
        for _, group in sorted(takers.items()):
            self.cnf.at_most_one_of_any(group)
            if self.implied and len(takers) == len(terms):
                self.cnf.add(*group)
        if self.implied and len(takers) < len(terms):  # the pigeonhole principle, which resolution finds hard
            self.cnf.add()

    def _table_clauses(self, table: Table) -> int:
        """A table that must hold has a gate for each possible row."""
        columns = [self.flat.domains[x] for x in set(table.operands) if isinstance(x, Variable)]
        if not 1 < len(columns) == len(table.operands) or min(map(len, columns)) < 2:
            return 0
        domains = [self.integers[x].values for x in table.operands]
        possible = [each if isinstance(each, range) else set(each) for each in domains]
        return (len(columns) + 1) * sum(all(map(operator.contains, possible, row)) for row in table.rows)

    def _table(self, table: Table, output: int | None) -> int:
        rows, integers = sorted(table.rows), [self.integers[term] for term in table.operands]
        cells = [[integer.within(value, value) for integer, value in zip(integers, row)] for row in rows]
        matches = [self.cnf.all(literals, FALSE if output == FALSE else None) for literals in cells]
        if output == TRUE:  # a value needs a row that supports it, which gives arc consistency
            for i, integer in enumerate(integers):
                supports = defaultdict(list)
                for row, match in zip(rows, matches):
                    supports[row[i]].append(match)
                for value, literal in () if integer.kind == "log" else integer.by_value.items():
                    self.cnf.add(-literal, *supports[value])
        return self.cnf.any(matches, output)
