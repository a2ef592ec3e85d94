"""A digest of what a model means, which is the same on every machine and in every release.

Checkpoints store it, so the text that is hashed is part of their format, and owes nothing to how things print.
"""

import hashlib
import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, product

from cp_queens.flat.lowering import MAX_TABLE_ROWS
from cp_queens.modelling import expressions as nodes
from cp_queens.modelling import functions
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import Expression, kind_of
from cp_queens.modelling.globals import GLOBALS
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.globals.table import Table, WildTable
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.questions.count.counters import Classes, Countable, Projections
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cubes import variables_of

TAGS: dict[type | None, str] = {
    **{kind: kind.__name__ for kind in GLOBALS if kind is not Predicate},
    nodes.Sum: "sum",
    nodes.Product: "*",
    nodes.Quotient: "//",
    nodes.Remainder: "%",
    nodes.Abs: "abs",
    nodes.Comparison: "compare",
    nodes.AllOf: "and",
    nodes.AnyOf: "or",
    nodes.Xor: "xor",
    nodes.Not: "not",
    functions.Min: "min",
    functions.Max: "max",
    Count: "count",
    functions.Element: "element",
    AllDifferent: "alldifferent",
    Table: "table",
    WildTable: "table",
    LexLessEq: "lex",
    Defined: "defined",
}


def digest(*parts: object) -> str:
    return hashlib.sha256(" ".join(map(str, parts)).encode()).hexdigest()


def fingerprint(model: Model, question: Countable, deadline: Deadline) -> str:
    """It covers the domains, the constraints in any order, and what is counted; but not names, nor the solver."""
    domains = [f"{d.size}:{' '.join(map(_runs, d.domains or [d.domain]))}" for d in model.declarations.values()]
    counted: list[object] = ["solutions"]
    meaning = meanings(deadline)
    if isinstance(question, Projections):
        counted = ["over", *(x.index for x in variables_of(model, question.names))]
    elif isinstance(question, Classes):
        board = model.board
        counted = ["classes", board.rows, board.columns, *(meaning[cell] for cell in board.cells.flat)]
    return digest(*counted, "of", *domains, *sorted({meaning[constraint] for constraint in model.constraints}))


def _runs(domain: Sequence[int]) -> str:
    evenly = isinstance(domain, range) or len({b - a for a, b in pairwise(domain)}) <= 1
    return f"{domain[0]}..{domain[-1]}/{len(domain)}" if evenly else ",".join(map(str, domain))


def meanings(deadline: Deadline) -> Fold[str]:
    """A digest of each expression."""
    return Fold(partial(_node, deadline))


def _node(deadline: Deadline, node: Expression, terms: list[str]) -> str:
    if isinstance(node, nodes.Variable):
        return f"x{node.index}"
    if isinstance(node, nodes.Constant):
        return str(int(node.value))
    if (tag := TAGS.get(kind_of(node))) is None:
        return _truth_table(node, deadline)
    return digest(tag, *node.constants(), "of", *terms)


def _truth_table(node: Expression, deadline: Deadline) -> str:
    """Python code has no stable identity, so it is known by what it answers."""
    if math.prod(len(x.domain) for x in node.scope) > MAX_TABLE_ROWS:
        raise InputError(
            f"a checkpoint knows {shorten(str(node))} only by its truth table, which would pass the limit of "
            f"{MAX_TABLE_ROWS:,} rows. State it with built-in constraints, or count without a checkpoint"
        )
    answers = []
    for values in product(*(x.domain for x in node.scope)):
        deadline.check()
        try:
            answers.append(str(node.evaluate(dict(zip(node.scope, values)))))
        except Exception:  # other constraints may keep the search away from these values
            answers.append("?")
    return digest("truth", *(x.index for x in node.scope), "".join(answers))
