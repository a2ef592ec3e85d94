"""Our global constraints as calls of MiniZinc's own. MiniZinc counts nodes, states and symbols from 1."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from cp_queens.flat.bounds import Bounds
from cp_queens.flat.natives import Natives
from cp_queens.modelling.expressions import Expression
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.all_equal import AllEqual
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.increasing import Increasing
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.lex_chain import LexChain
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.globals.tasks import Tasks
from cp_queens.modelling.globals.value_precedence import ValuePrecedence

MAX_TRANSITIONS = 100_000
"""MiniZinc's `regular` lists a next state for every state and symbol."""

Argument = str | Expression | Iterable["Argument"]
Call = tuple[str, list[Argument]]
"""A predicate's name, and its arguments: terms, lists of terms, or text."""
NATIVES = Natives()


class Writer(Protocol):
    """Writes an expression as MiniZinc."""

    def text(self, node: Expression) -> str: ...
    def number(self, node: Expression) -> str: ...


def _at_least(least: int, terms: Iterable[Expression]) -> bool:
    bounds = Bounds()
    return all(bounds[term][0] >= least for term in terms)


def _are_long(constraint: Expression) -> bool:
    """MiniZinc's library treats some lists of fewer than two terms in its own way."""
    return len(constraint.operands) > 1


def _are_pairs(constraint: Inverse | LexLessEq) -> bool:
    return len(constraint.a) == len(constraint.b) > 0


@NATIVES.form(AllDifferent, when=_are_long)
def _all_different(to: Writer, node: AllDifferent) -> Call:
    if node.except_ is None:
        return "alldifferent", [node.terms]
    return "alldifferent_except_0", [_plus(node.operands, -node.except_)]


@NATIVES.form(AllEqual, when=_are_long)
def _all_equal(to: Writer, node: AllEqual) -> Call:
    return "all_equal", [node.operands]


@NATIVES.form(Circuit, when=_are_long)
def _circuit(to: Writer, node: Circuit) -> Call:
    return "subcircuit" if node.optional else "circuit", [_plus(node.operands, 1)]


def _are_all_held(node: Cumulative) -> bool:
    """MiniZinc holds even a task of duration 0 to the capacity."""
    return bool(node.starts) and _at_least(1, node.durations) and _at_least(0, [*node.demands, node.capacity])


@NATIVES.form(Cumulative, when=_are_all_held)
def _cumulative(to: Writer, node: Cumulative) -> Call:
    return "cumulative_opt" if node.is_optional else "cumulative", [
        _starts(to, node),
        node.durations,
        node.demands,
        node.capacity,
    ]


@NATIVES.form(GlobalCardinality, when=lambda node: node.counted and node.counts and node.has_plain_ranges())
def _cardinality(to: Writer, node: GlobalCardinality) -> Call:
    values, amounts = zip(*node.counts)
    return "global_cardinality", [node.counted, str(list(values)), list(map(_count, amounts))]


@NATIVES.form(Increasing, when=_are_long)
def _increasing(to: Writer, node: Increasing) -> Call:
    return "strictly_increasing" if node.strict else "increasing", [node.operands]


@NATIVES.form(Inverse, when=_are_pairs)
def _inverse(to: Writer, node: Inverse) -> Call:
    return "inverse", [_plus(node.a, 1), _plus(node.b, 1)]


@NATIVES.form(LexLessEq, when=_are_pairs)
def _lex(to: Writer, node: LexLessEq) -> Call:
    return "lex_lesseq", [node.a, node.b]


@NATIVES.form(NoOverlap, when=lambda node: node.starts and node.setups is None and _at_least(0, node.durations))
def _no_overlap(to: Writer, node: NoOverlap) -> Call:
    return "disjunctive_opt" if node.is_optional else "disjunctive", [_starts(to, node), node.durations]


def _starts(to: Writer, node: Tasks) -> Sequence[str | Expression]:
    """In MiniZinc an absent task has an absent start."""
    if not node.is_optional:
        return node.starts
    return [
        f"if {to.text(flag)} then {to.number(start)} else <> endif" for flag, start in zip(node.present, node.starts)
    ]


@NATIVES.form(NoOverlap2D, when=lambda node: node.operands and _at_least(0, node.sizes))
def _no_overlap_2d(to: Writer, node: NoOverlap2D) -> Call:
    """An absent rectangle gets the width 0, so it has no cell."""
    xs, ys, widths, heights = zip(*node.rectangles(node.operands))
    if node.is_optional:
        widths = tuple(f"bool2int({to.text(flag)}) * ({to.number(w)})" for flag, w in zip(node.present, widths))
    return "diffn_nonstrict", [xs, ys, widths, heights]


@NATIVES.form(ValuePrecedence, when=lambda node: node.operands and len(node.values) > 1)
def _value_precedence(to: Writer, node: ValuePrecedence) -> Call:
    return "value_precede_chain", [str(node.values), node.operands]


@NATIVES.form(LexChain, when=lambda node: node.operands and len(set(map(len, node.rows(node.operands)))) == 1)
def _lex_chain(to: Writer, node: LexChain) -> Call:
    """MiniZinc orders the columns."""
    columns = [map(to.number, column) for column in zip(*node.rows(node.operands))]
    return "lex_chain_less" if node.strict else "lex_chain_lesseq", [_matrix(columns)]


@NATIVES.form(Table, when=lambda node: _are_long(node) and node.rows)
def _table(to: Writer, node: Table) -> Call:
    return "table", [node.operands, _matrix(sorted(node.rows))]


def _plus(terms: Iterable[Expression], amount: int) -> list[Expression]:
    return [term + amount if amount else term for term in terms]


def _count(amount: Expression | range) -> Expression | str:
    return f"let {{var {amount[0]}..{amount[-1]}: i}} in i" if isinstance(amount, range) else amount


def _matrix(rows: Iterable[Iterable[object]]) -> str:
    return f"[| {' | '.join(', '.join(map(str, row)) for row in rows)} |]"


def _states_and_symbols(automaton: Regular) -> tuple[range, range]:
    _, values, targets = zip(*automaton.arcs)
    return range(max(targets) + 1), range(min(values), max(values) + 1)


def _is_small(automaton: Regular) -> bool:
    if not (_are_long(automaton) and automaton.is_deterministic and automaton.arcs):
        return False
    states, symbols = _states_and_symbols(automaton)
    return len(states) * (symbols.stop - symbols.start) <= MAX_TRANSITIONS


@NATIVES.form(Regular, when=_is_small)
def _regular(to: Writer, automaton: Regular) -> Call:
    """The state 0 rejects."""
    following = {(state, value): target + 1 for state, value, target in automaton.arcs}
    states, symbols = _states_and_symbols(automaton)
    table = _matrix([following.get((state, symbol), 0) for symbol in symbols] for state in states)
    final = f"{{{', '.join(str(state + 1) for state in sorted(automaton.final))}}}"
    sizes = str(len(states)), str(len(symbols))
    return "regular", [_plus(automaton.operands, 1 - symbols.start), *sizes, table, "1", final]
