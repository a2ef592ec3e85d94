"""Sends a model to another process as data, so that it means the same there.

A user's code can read what another process lacks, such as a module's attribute that the script has changed. The oracle
would catch a wrong solution, but not a wrong proof or count. So that code runs only in the calling process. Another
process gets the table or the decomposition that a solver would make of it.
"""

import io
import operator
from functools import cached_property
from typing import NamedTuple

import cloudpickle

from cp_queens.flat.bounds import Bounds
from cp_queens.flat.lowering import Lowering, decomposition
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, Constraint, Expression, kind_of
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.workers import cannot_be_sent
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.contract import Solver


class Portable(NamedTuple):
    data: bytes | None
    """The pickle. It is None if the user's code cannot become data, and then the work stays in this process."""
    has_code: bool


def portable(thing: object, model: Model, tabulating: Deadline | None) -> Portable:
    """The pickle of a model, or of something that holds it. With no deadline for tabulating, code is only noticed."""
    pickler = _DataPickler(file := io.BytesIO(), model, tabulating)
    try:
        pickler.dump(thing)
    except _StaysHere:
        return Portable(None, has_code=True)
    except Exception as error:
        raise cannot_be_sent("the model or the solver", error) from error
    return Portable(file.getvalue(), pickler.has_code)


def takes_tables(solver: Solver) -> bool:
    """Whether the solver would make a table of a user's code itself. The others call the code while they search."""
    return solver.needs_tables or solver.releases_gil or solver.delegates


class _StaysHere(Exception):
    pass


def _is_users(kind: type) -> bool:
    return kind is Predicate or getattr(kind, "_is_users", False)


class _DataPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Wherever the model mentions a node of the user's, the pickle has the node that stands for it."""

    def __init__(self, file: io.BytesIO, model: Model, tabulating: Deadline | None) -> None:
        super().__init__(file)
        self._model, self._tabulating = model, tabulating
        self.has_code = False

    def reducer_override(self, thing: object) -> object:
        if not (isinstance(thing, Expression) and _is_users(type(thing))):
            return super().reducer_override(thing)
        self.has_code = True
        if self._tabulating is None:
            raise _StaysHere
        try:
            with enforced(self._tabulating):
                data = self._as_data(thing, self._tabulating)
        except Exception:  # a search may never ask for the values on which the code fails
            raise _StaysHere from None
        # Pickle recurses. With each node stored after its operands, it never has to go deep.
        return operator.getitem, (list(bottom_up(data, set(thing.operands).__contains__)), -1)

    def _as_data(self, node: Expression, deadline: Deadline) -> Expression:
        if (kind := kind_of(node)) is not None and not _is_users(kind):
            return _as_built_in(node)
        if not isinstance(node, Constraint):
            raise LimitError("only a constraint can become a table")
        if (parts := decomposition(node, deadline.check)) is not None:
            return AllOf([Defined(node.operands), parts])
        return self._lowering.term(node).value

    @cached_property
    def _lowering(self) -> Lowering:
        assert self._tabulating is not None
        domains = {x: x.domain for x in self._model.variables}
        return Lowering(domains, Bounds(), lambda constraint: False, self._tabulating.check)


def _as_built_in(node: Expression) -> Expression:
    """A subclass that keeps the meaning of one of our constraints, as that constraint."""
    twin: Expression = object.__new__(next(kind for kind in type(node).__mro__ if not _is_users(kind)))
    vars(twin).update(vars(node))
    return twin
