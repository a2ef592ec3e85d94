"""Brings the pickles in a stored study up to date: the places of classes and functions, and the attributes of objects.

A pickle names each class and function by its module. So when one moves that a model, a solver or a user's function can
refer to, it needs a row here.
"""

from cp_queens.modelling.constraint_list import ConstraintList, Entry
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.goals import Goal
from cp_queens.modelling.model import Model

MOVED_NAMES = {
    "inputs.clues:add_clues": "inputs.recipe",
    "inputs.decoding:decode": "inputs.files",
    "inputs.minizinc.listing:Notation": "inputs.minizinc.notation",
    "puzzles.minizinc:MiniZincFile": "inputs.minizinc.model_file",
    "questions.audit:audit": "harness.audit.auditing",
    "questions.audit:Audit": "harness.audit.auditing",
    "questions.audit:Witness": "harness.audit.auditing",
    "questions.bench:bench": "harness.bench.benchmark",
    "questions.certify:certify": "harness.certify.certification",
    "questions.check:check": "questions.check.checking",
    "questions.check:CheckResult": "questions.check.checking",
    "questions.compare:compare": "harness.compare.comparison",
    "questions.count:count": "questions.count.counting",
    "questions.explain:explain": "questions.explain.explaining",
    "questions.explain:Explanation": "questions.explain.explaining",
    "questions.mark:mark": "teaching.mark.marking",
    "questions.trace:trace": "teaching.trace.tracing",
    "questions.trace:Trace": "teaching.trace.tracing",
    "questions.translate:translate": "teaching.translate.translating",
    "questions.translate:Translations": "teaching.translate.translating",
    "questions.translate:Row": "teaching.translate.translating",
    "questions.verify:verify": "harness.verify.verification",
    "questions.verify:Verification": "harness.verify.verification",
    "solvers.asp:Asp": "solvers.asp.solver",
    "solvers.auto:Auto": "solvers.auto.solver",
    "solvers.backtrack:Backtrack": "solvers.backtrack.solver",
    "solvers.cdcl:Cdcl": "solvers.cdcl.solver",
    "solvers.compiled:Compiled": "solvers.compiled.solver",
    "solvers.contract:SolverError": "solvers.found",
    "solvers.cpsat:CpSat": "solvers.cpsat.solver",
    "solvers.dimacs:Dimacs": "solvers.dimacs.solver",
    "solvers.local:Local": "solvers.local.solver",
    "solvers.minizinc:MiniZinc": "solvers.minizinc.solver",
    "solvers.mip:Mip": "solvers.mip.solver",
    "solvers.sat:Sat": "solvers.sat.solver",
    "solvers.smt:Smt": "solvers.smt.solver",
    "solvers.running.outside:OutsideSolver": "solvers.outside",
    "solvers.running.solver_files:load_solver": "solvers.solver_files",
    "solvers.running.user_solver:UserSolver": "solvers.user_solver",
    "views.replay:Replay": "views.replay.replay",
}
"""For a module of an earlier release and a name in it, the module that has the name now."""

MOVED_MODULES = {
    "puzzles": "inputs",
    "questions.audit": "harness.audit",
    "questions.bench": "harness.bench",
    "questions.certify": "harness.certify",
    "questions.compare": "harness.compare",
    "questions.lessons": "teaching.lessons",
    "questions.mark": "teaching.mark",
    "questions.trace": "teaching.trace",
    "questions.translate": "teaching.translate",
    "questions.verify": "harness.verify",
    "solvers.running": "runtime",
}
"""Files and whole folders that have moved. A row of `MOVED_NAMES` comes first."""


def current_module(module: str, name: str) -> str:
    """The module that now has a class or a function that a pickle names."""
    package, _, inner = module.partition(".")
    if package != "cp_queens":
        return module
    if moved := MOVED_NAMES.get(f"{inner}:{name.partition('.')[0]}"):  # the name of a method has a dot
        return f"{package}.{moved}"
    for old, new in MOVED_MODULES.items():
        if inner == old or inner.startswith(f"{old}."):
            return f"{package}.{new}{inner.removeprefix(old)}"
    return module


def migrate(thing: object) -> None:
    """Give an object that was unpickled the attributes that it lacks."""
    if isinstance(thing, Model) and "_entries" not in vars(thing):
        _migrate_model(thing)
    for name, value in _later_attributes(thing).items():
        vars(thing).setdefault(name, value)


def _migrate_model(model: Model) -> None:
    """Earlier releases kept the constraints, their names, their groups and their written forms in four containers."""
    state = vars(model)
    constraints, names = state.pop("_constraints"), state.pop("_names")
    groups, written = state.pop("_groups", None), state.pop("_about_penalty", {})
    entries = []
    for place, constraint in enumerate(constraints):
        name = names.get(constraint)
        group = name if groups is None else groups.get(place)  # before there were groups, a name made one
        entries.append(Entry(constraint, name if group is None else group, group, written.get(place)))
    state["_entries"] = ConstraintList(entries)
    if "_goals" not in state and state["objective"] is not None:
        state["_goals"] = (Goal(state["objective"], state["maximizing"]),)
    for attribute, value in vars(Model()).items():
        state.setdefault(attribute, value)


def _later_attributes(thing: object) -> dict[str, object]:
    match thing:
        case Circuit():
            return {"optional": False}
        case Cumulative():
            return {"is_optional": False, "_lists": 3, "_count": len(thing.operands) // 3}
        case NoOverlap():
            return {"is_optional": False, "_lists": 2, "_count": len(thing.operands) // 2, "setups": None}
        case LexLessEq():
            return {"_is_padded": False}
        case Predicate():
            return {"_name": getattr(thing.function, "__name__", "function")}
        case Table():
            return {"patterns": []}
    return {}
