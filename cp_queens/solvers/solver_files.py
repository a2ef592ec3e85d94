"""A user's solver, from a Python file."""

import inspect
from os import PathLike
from pathlib import Path
from types import SimpleNamespace

from cp_queens.inputs.user_code import describe_error, file_guard, run_file
from cp_queens.modelling.errors import InputError
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.registry import as_solver


def load_solver(path: str | PathLike[str]) -> Solver:
    """The file's object named `solver`, or its one solver class, or its function `solutions(model, deadline)`."""
    with file_guard.get()(path):
        return _solver_in(path)


def _solver_in(path: str | PathLike[str]) -> Solver:
    module, _ = run_file(Path(path))
    own = {name: value for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__}
    classes = [value for value in own.values() if inspect.isclass(value) and hasattr(value, "solutions")]
    leaves = [kind for kind in classes if not any(other is not kind and issubclass(other, kind) for other in classes)]
    if hasattr(module, "solver"):
        found = module.solver
    elif len(leaves) == 1:
        found = leaves[0]
    elif "solutions" in own:
        name, complete = getattr(module, "name", Path(path).stem), getattr(module, "complete", True)
        found = SimpleNamespace(name=name, complete=complete, solutions=own["solutions"])
    else:
        raise InputError(
            f"{path} must define one class with `name` and `solutions(model, deadline)`, "
            "or name the solver to use `solver`"
        )
    try:
        return as_solver(found)
    except Exception as error:
        raise InputError(f"{path}: {describe_error(error)}") from error
