"""A model as the arrays that the kernel works on. A huge model gets no Python object per variable."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.flat.bounds import Bounds
from cp_queens.flat.lowering import Lowering
from cp_queens.flat.tabulate import as_array, tabulate
from cp_queens.modelling.arrays import Ints, Views
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Constraint, Variable
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.modelling.linear import linear
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import GaveUp

MAX_CELLS = 100_000_000
MAX_VALUE = 2**40
INDEX = np.int32
"""On a huge model, much of the time goes to getting fresh memory, so the numbers of variables and terms are narrow."""


def fits(model: Model) -> bool:
    """Whether the kernel takes the model: AllDifferent over terms a*x + b, and constraints on one variable."""
    domains = [declaration.domain for declaration in model.declarations.values()]
    return (
        model.objective is None
        and len(model.variables) > 0
        and sum(map(len, domains)) <= MAX_CELLS
        and all(max(-domain[0], domain[-1]) <= MAX_VALUE for domain in domains)
        and all(_is_affine(constraint) or len(constraint.scope) <= 1 for constraint in model.constraints)
    )


def _is_affine(constraint: Constraint) -> bool:
    if not is_all_different(constraint):
        return False
    return isinstance(constraint.terms, Views) or all(
        len(term.scope) <= 1
        and all(isinstance(part, Variable) for part in term.nodes() if part is not term)
        and all(isinstance(x, Variable) for x in linear(term).weights)
        for term in constraint.operands
    )


def _affine(constraint: Constraint) -> tuple[Ints, Ints, Ints]:
    """Each term's variable, scale and offset. A constant is 0 times the first variable."""
    if isinstance(terms := constraint.terms, Views):
        return terms.positions + terms.declaration.start, terms.scale, terms.offset
    forms = [linear(term) for term in constraint.operands]
    rows = [(*next(((x.index, w) for x, w in weights.items()), (0, 0)), b) for weights, b in forms]  # type: ignore[attr-defined]
    if any(abs(number) > MAX_VALUE for row in rows for number in row):
        raise LimitError("its numbers pass the limit of 2**40")
    owners, scale, offset = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return owners, scale, offset


class Problem:
    domains: tuple[NDArray[np.int32], Ints, Ints]
    """Each variable's domain by number, and the domains' starts and members, end to end."""

    def __init__(self, model: Model, deadline: Deadline) -> None:
        self.count = len(model.variables)
        self._read_domains(model, deadline)
        self.pool: Any = None
        """Where one AllDifferent keeps all variables apart: the values to deal out."""
        self.cells = 0
        self._choose_order()
        self._list_terms(model)

    def _choose_order(self) -> None:
        """The kernel places the variables in its own order: those with a hint first, and then by domain size."""
        domain_of, domain_start, members = self.domains
        sizes = np.diff(domain_start)[domain_of]
        sizes[list(self._hint)] = 0
        placed = np.argsort(sizes, kind="stable")
        self.domains, self.rank = (domain_of[placed], domain_start, members), np.empty(self.count, dtype=INDEX)
        self.rank[placed] = np.arange(self.count, dtype=INDEX)
        self.hints = np.array([self._hint[index] for index in sorted(self._hint)], dtype=np.int64)

    def _list_terms(self, model: Model) -> None:
        """Each variable's terms stand together."""
        groups = [(self.rank[owners], scale, base) for owners, scale, base in self._read_terms(model)]
        owners = np.concatenate([np.zeros(0, dtype=INDEX), *(group[0] for group in groups)])
        start = np.zeros(self.count + 1, dtype=INDEX)
        np.cumsum(np.bincount(owners, minlength=self.count), out=start[1:])
        order, none = np.argsort(owners, kind="stable"), np.zeros(0, dtype=np.int64)
        self.terms = start, *(np.concatenate([none, *(group[k] for group in groups)])[order] for k in (1, 2))

    def _read_domains(self, model: Model, deadline: Deadline) -> None:
        """Variables share their declaration's domain, except those that unary constraints narrow."""
        declarations = model.declarations.values()
        members = [as_array(declaration.domain) for declaration in declarations]
        domain_of = np.repeat(np.arange(len(members), dtype=INDEX), [declaration.size for declaration in declarations])
        bounds = Bounds()
        narrowed: dict[Variable, Any] = {
            d.variable(i): as_array(each) for d in declarations for i, each in enumerate(d.domains or ())
        }
        for constraint in model.constraints:
            if not _is_affine(constraint):
                for x in constraint.scope:
                    narrowed.setdefault(x, members[domain_of[x.index]])
                if sum(map(len, narrowed.values())) > MAX_CELLS:
                    raise LimitError(f"its narrowed domains pass the limit of {MAX_CELLS:,} values")
                lowering = Lowering({x: x.domain for x in constraint.scope}, bounds, is_all_different, deadline.check)
                for part in lowering.conjuncts(constraint):
                    allowed = tabulate(part, {x: narrowed[x] for x in part.scope}, bounds) != 0
                    if not allowed.any():
                        raise GaveUp("local search cannot prove that there is no solution")
                    narrowed.update({x: narrowed[x][allowed] for x in part.scope})
        self._hint = {x.index: value for x, value in model.hint.items() if value in narrowed.get(x, x.domain)}
        for x, values in narrowed.items():
            domain_of[x.index] = len(members)
            members.append(values)
        self.domains = domain_of, np.cumsum([0, *map(len, members)]), np.concatenate(members)
        self.lowest, self.highest = int(self.domains[2].min()), int(self.domains[2].max())

    def _read_terms(self, model: Model) -> Iterator[tuple[Ints, Ints, Ints]]:
        for owners, scale, offset in map(_affine, filter(_is_affine, model.constraints)):
            if len(owners) < 2:
                continue
            if self.pool is None and self._is_pool(owners, scale, offset):
                continue
            if int(abs(scale).max()) * max(-self.lowest, self.highest) > 2**60:
                raise LimitError("its numbers could overflow 64 bits")
            ends = (scale * end + offset for end in (self.lowest, self.highest))
            low, *_, high = sorted(int(extreme) for end in ends for extreme in (end.min(), end.max()))
            if self.cells + high - low > MAX_CELLS:
                raise LimitError(f"its terms span more than the limit of {MAX_CELLS:,} values")
            yield owners, scale, offset + (self.cells - low)
            self.cells += high - low + 1

    def _is_pool(self, owners: Ints, scale: Ints, offset: Ints) -> bool:
        whole = len(owners) == self.count and np.bincount(owners).max() == 1
        if whole and scale[0] and (scale == scale[0]).all() and (offset == offset[0]).all():
            if self.highest - self.lowest > MAX_CELLS:
                raise LimitError(f"its values span more than the limit of {MAX_CELLS:,}")
            values = np.flatnonzero(np.bincount(self.domains[2] - self.lowest)) + self.lowest
            self.pool = values if len(values) >= self.count else None
        return self.pool is not None
