"""Which solvers make up the portfolio for a model, and how much time each gets at first."""

from dataclasses import dataclass

from cp_queens.modelling.expressions import Constraint, kind_of
from cp_queens.modelling.globals import GLOBALS
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.linear import linear
from cp_queens.modelling.model import Model
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cpsat.solver import CpSat
from cp_queens.solvers.registry import as_solver

FINDER_THREADS = 8
"""With this many, CP-SAT has neighbourhood search and follows the model's search order, even on fewer cores."""
VERIFIED_SUBSOLVERS = ("default_lp", "no_lp", "max_lp", "core", "quick_restart", "quick_restart_no_lp", "fixed")
"""A trusted CP-SAT with several threads runs only these. Left to itself, it adds more as the threads grow: some run
presolve on a copy of the model, and one has a known wrong answer (google/or-tools 5295)."""


@dataclass(frozen=True)
class Role:
    solver: Solver
    share: float
    """How much processor time it gets, compared with the others."""
    is_trusted: bool = True
    """Any member may find a solution, because the oracle checks it. Only a trusted one proves anything."""
    joins_after: float = 0.0
    """In seconds, unless a core is free earlier. To start a member costs time that a short run needs for itself."""
    takes_over: bool = False
    """CP-SAT cannot be told of a solution while it runs. So this member waits for one that `cpsat` does not have."""


def roles(model: Model, cores: int, wants_local: bool) -> list[Role]:
    """The most promising first."""
    finder = CpSat.unchecked(num_workers=max(FINDER_THREADS, cores // 2), cp_model_presolve=True)
    is_linear = _is_linear(model)
    chosen = [
        Role(as_solver("cpsat"), 1.0),
        Role(finder, 1.5, is_trusted=False),
        Role(as_solver("compiled"), 0.8, joins_after=2.0 * is_linear),
        Role(as_solver("sat"), 0.7 if model.objective is not None else 1.3, joins_after=3.0 * is_linear),
        Role(as_solver("mip"), 6.0 if is_linear else 0.2, joins_after=0.0 if is_linear else 10.0),
        Role(as_solver("local"), 2.0 if wants_local else 0.1, False, joins_after=0.0 if wants_local else 15.0),
    ]
    if model.objective is not None:
        chosen.append(Role(_prover(model, cores, is_linear), 1.0, takes_over=True))
    return sorted(chosen, key=lambda role: -role.share)


def _prover(model: Model, cores: int, is_linear: bool) -> Solver:
    """A second trusted CP-SAT, which searches in another way than the first."""
    if cores > 3:
        threads = min(cores // 2, len(VERIFIED_SUBSOLVERS))
        names = " ".join(VERIFIED_SUBSOLVERS)
        return CpSat.unchecked(num_workers=threads, num_full_subsolvers=threads, filter_subsolvers=names)
    if is_linear or any(isinstance(each, Circuit | Routes) for each in model.constraints):
        return CpSat.unchecked(random_seed=2)
    return CpSat.unchecked(random_seed=2, linearization_level=0)


def _is_linear(model: Model) -> bool:
    """Whether it minimises a long sum over mostly booleans, with no global constraint. A relaxation is tight there."""
    if model.cost is None or len(linear(model.cost).weights) < 10:
        return False
    booleans = sum(each.size for each in model.declarations.values() if len(each.domain) <= 2)
    structured = {
        kind for kind in GLOBALS if issubclass(kind, Constraint) and kind.decompose is not Constraint.decompose
    }
    has_structure = any(kind_of(each) in (*structured, Predicate) for each in model.constraints)
    return 3 * booleans >= 2 * len(model.variables) and not has_structure
