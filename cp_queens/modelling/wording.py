"""A model's declarations and its objective in words."""

from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity
from cp_queens.modelling.summary import summary
from cp_queens.modelling.variables import Declaration


def declared(declaration: Declaration) -> str:
    amount = " by ".join(f"{length:,}" for length in declaration.shape or (1,))
    kind = "boolean" if declaration.boolean else "variable"
    noun = kind if declaration.size == 1 else f"{kind}s"
    if declaration.axes:
        noun += f" ({' by '.join(axis.name for axis in declaration.axes)})"
    brevity = Brevity(3)
    if declaration.domains is not None:
        first = (f"{x} in {brevity.values(x.domain)}" for x in map(declaration.variable, range(2)))
        domain = f", each with its own domain: {', '.join(first)}"
        if declaration.size > 2:
            domain += ", …"
    elif declaration.labels:
        domain = f" in {{{brevity.join(spelled(declaration.labels))}}}"
    else:
        domain = "" if declaration.boolean else f" in {brevity.values(declaration.domain)}"
    return f"{declaration.name}: {amount} {noun}{domain}"


def aim(model: Model) -> str:
    aims = (f"{'maximize' if goal.maximizing else 'minimize'} {summary(goal.expression)}" for goal in model.goals)
    return ", then ".join(aims)
