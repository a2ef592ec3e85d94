"""The facts about a model, a question and the machine by which the table chooses members."""

import pickle
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import Constraint, Sum, kind_of
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Attempt, Deadline
from cp_queens.runtime.garbage import no_collections
from cp_queens.solvers.limits import value_count

if TYPE_CHECKING:
    from cp_queens.solvers.compiled.permutation import Permutation
    from cp_queens.solvers.specialist import Specialist

TABULATING_SECONDS = 30.0
"""Workers get a user's code as tables. If those take longer, or half of the time that is left, no worker starts."""
KERNEL_VALUES = 2500
"""With more domain values than this in all, the kernel of local search is worth loading first."""
CLAUSE_VALUES = 10**8
"""With more domain values than this in all, CP-SAT is a better guess than clauses."""


class Speciality(NamedTuple):
    solver: "Specialist[Any]"
    size: int
    """The number of tasks or nodes."""


@dataclass
class Situation:
    """Each fact is worked out, and its modules are imported, only when the table asks for it."""

    model: Model
    deadline: Deadline
    workers: int = 0
    """The number of cores that the caller allows; 0 is all."""
    is_eager: bool = False
    has_one_thread: bool = False

    def __post_init__(self) -> None:
        self.has_objective = self.model.objective is not None
        self.values = value_count(self.model)
        """The sum of the sizes of all domains."""
        self._tabulated: Model | None = None

    @cached_property
    def cores(self) -> int:
        from cp_queens.runtime.processes.workers import cores

        return self.workers or cores()

    @cached_property
    def packed(self) -> bytes:
        """The model as a pickle for workers. It is empty if the model must stay in this process."""
        if self.has_one_thread:
            return b""
        from cp_queens.solvers.portable import portable

        tabulating = Attempt(min(TABULATING_SECONDS, self.deadline.remaining / 2), self.deadline)
        try:
            with no_collections(), self.deadline.timing("translation"):
                packed, has_code = portable(self.model, self.model, tabulating)
        except InputError:
            return b""
        if packed and has_code:
            self._tabulated = pickle.loads(packed)
        return packed or b""

    @property
    def model_for_members(self) -> Model:
        """Once a user's code has become tables for the workers, the members in this process use those tables too."""
        return self.model if self._tabulated is None else self._tabulated

    @property
    def has_few_variables(self) -> bool:
        return len(self.model.variables) <= 20 and self.values <= 400

    @cached_property
    def is_arithmetic(self) -> bool:
        """Whether the model has wide domains or long sums of integers. CP-SAT handles these better than clauses do."""
        from cp_queens.solvers.cpsat.solver import MAX_VARIABLES
        from cp_queens.solvers.sat.choice import MAX_DIRECT

        model = self.model
        if len(model.variables) > MAX_VARIABLES or any(len(d.domain) > MAX_DIRECT for d in model.declarations.values()):
            return True
        sums = (node for constraint in model.constraints for node in constraint.nodes() if isinstance(node, Sum))
        return any(_integer_terms(each) > 3 for each in sums)

    @property
    def prefers_cpsat(self) -> bool:
        """Whether `cpsat` is more promising than `sat`."""
        return self.values > CLAUSE_VALUES or self.is_arithmetic

    @cached_property
    def is_linear(self) -> bool:
        """Whether the objective is a long sum, most variables are booleans, and there is no global constraint.

        The linear relaxation then gives good bounds.
        """
        from cp_queens.modelling.linear import linear

        model = self.model
        if model.cost is None or len(linear(model.cost).weights) < 10:
            return False
        booleans = sum(each.size for each in model.declarations.values() if len(each.domain) <= 2)
        return 3 * booleans >= 2 * len(model.variables) and not _has_global_constraint(model)

    @cached_property
    def has_routes(self) -> bool:
        from cp_queens.modelling.globals.circuit import Circuit
        from cp_queens.modelling.globals.routes import Routes

        return any(isinstance(each, Circuit | Routes) for each in self.model.constraints)

    @cached_property
    def speciality(self) -> "Speciality | None":
        """The solver for the structure of the model, if it has one."""
        if not self.has_objective:
            return None
        from cp_queens.solvers.pyvrp.solver import PyVrp
        from cp_queens.solvers.tabu.solver import Tabu

        for solver in PyVrp(), Tabu():
            with suppress(LimitError), self.deadline.timing("translation"), no_collections():
                return Speciality(solver, solver.find(self.model, self.deadline).size)
        return None

    @cached_property
    def pairs(self) -> int:
        """About how much its global constraints grow when they are taken apart, measured in pairs of tasks."""
        from cp_queens.modelling.globals.circuit import Circuit
        from cp_queens.modelling.globals.tasks import Tasks

        schedules = (len(each.starts) ** 2 for each in self.model.constraints if isinstance(each, Tasks))
        tours = (len(each.operands) ** 3 // 200 for each in self.model.constraints if isinstance(each, Circuit))
        return sum(schedules) + sum(tours)

    @cached_property
    def suits_local(self) -> bool:
        """Whether the model is large and loose, and the kernel of local search takes it."""
        if self.values <= max(KERNEL_VALUES, 10 * len(self.model.constraints)):
            return False
        from cp_queens.solvers.local.problem import fits

        return fits(self.model)

    @cached_property
    def is_lcg_compiled(self) -> bool:
        """Whether the search of `lcg` is in the cache. To compile it in this process would delay the other members."""
        with self.deadline.timing("loading"):
            from cp_queens.solvers.jit import compiling
            from cp_queens.solvers.lcg.memory import load_kernels
        try:
            with compiling(False):
                load_kernels(self.deadline)
        except LimitError:
            return False
        return True

    @cached_property
    def permutation(self) -> "Permutation | None":
        """The model as the fastest engines of `compiled` take it, if they do."""
        from cp_queens.solvers.compiled.solver import Compiled

        return Compiled().permutation(self.model, self.deadline)


def _integer_terms(total: Sum) -> int:
    """How many terms of a sum are not plain booleans."""
    terms = zip(total.weights, total.operands)
    return sum(1 for weight, term in terms if abs(weight) > 1 or not isinstance(term, Constraint))


def _has_global_constraint(model: Model) -> bool:
    from cp_queens.modelling.globals import GLOBALS
    from cp_queens.modelling.globals.predicate import Predicate

    kinds = {kind for kind in GLOBALS if issubclass(kind, Constraint) and kind.decompose is not Constraint.decompose}
    kinds.add(Predicate)
    return any(kind_of(each) in kinds for each in model.constraints)
