"""The SAT encoding, with each literal named after what it means."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cp_queens.modelling.expressions import Constraint
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, counted
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.sat.solver import Sat
from cp_queens.teaching.translate.parts import OBJECTIVE, Part, Subject, places, variables_in, why_nothing


def sat_parts(solver: Sat, model: Model, brevity: Brevity, deadline: Deadline) -> Iterator[tuple[Subject, Part]]:
    encoding = solver.encode(model, deadline)

    def shape(clause: Sequence[int]) -> tuple[bool, bool]:
        return max(clause, default=0) > 0, min(clause, default=0) < 0

    def part(indices: Sequence[int], note: str) -> Part:
        picked = brevity.pick([encoding.cnf.clauses[i] for i in indices], shape)
        lines = (brevity.join(clause, " ∨ ", encoding.names.logical) or "false (the empty clause)" for clause in picked)
        return Part(solver.label, len(indices), "clause", tuple(lines), note)

    # The declared variables' own clauses come first. A boolean can appear again, as a constraint.
    own, of_constraints = encoding.origins[: len(model.variables)], encoding.origins[len(model.variables) :]
    literals = Counter(x.declaration for x, _ in encoding.meanings.values())
    for declaration in model.declarations.values():
        indices = [i for x in variables_in(declaration) for i in own[x.index][1]]
        kinds = sorted({encoding.integers[x].kind for x in variables_in(declaration) if not declaration.boolean})
        how = f", in the {' or the '.join(kinds)} encoding" if kinds else ""
        yield declaration, part(indices, f"over {counted(literals[declaration], 'SAT variable')}{how}")
    for subject, indices in places(model, of_constraints).items():
        if isinstance(subject, Constraint):
            yield subject, part(indices, "" if indices else why_nothing(subject, encoding.flat, brevity))
        else:
            yield OBJECTIVE, part(indices, "each step of the bisection assumes a bound on it")
