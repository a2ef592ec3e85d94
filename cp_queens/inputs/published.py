"""Published counts. They are for comparing with, and never for answering."""

from cp_queens.inputs.queens import queens
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.model import Model

# OEIS A000170, from N = 0.
QUEENS = (
    1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512, 95815104,
    666090624, 4968057848, 39029188884, 314666222712, 2691008701644, 24233937684440, 227514171973736,
    2207893435808352, 22317699616364044, 234907967154122528,
)  # fmt: skip


def published_count(model: Model) -> int | None:
    """The published count, if the model is `queens(n)` with nothing added or changed."""
    n = len(model.variables)
    if not 0 < n < len(QUEENS) or any(type(constraint) is not AllDifferent for constraint in model.constraints):
        return None
    return QUEENS[n] if _statement(model) == _statement(queens(n)) else None


def _statement(model: Model) -> object:
    variables = [(variable.name, variable.domain) for variable in model.variables]
    return variables, sorted(map(str, model.constraints)), model.objective is None
