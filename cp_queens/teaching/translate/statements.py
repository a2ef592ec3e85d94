"""The rows of `mip`, the rules of `asp` and the commands of `smt`, as each library gets them."""

import re
from collections.abc import Iterator
from typing import Any

from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, shorten
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.driver.solver import LibrarySolver
from cp_queens.teaching.translate.parts import OBJECTIVE, Part, Subject, numbering, variables_in, why_nothing


def statement_parts(
    solver: LibrarySolver, model: Model, brevity: Brevity, deadline: Deadline
) -> Iterator[tuple[Subject, Part]]:
    translation = solver.translate(model, deadline)

    def part(subject: Any, *notes: str) -> Part:
        texts = list(map(translation.text, translation.parts.get(subject, ())))
        lines = (text if brevity.lines is None else shorten(text, 110) for text in brevity.pick(texts, _shape))
        return Part(solver.label, len(texts), translation.unit, tuple(lines), "; ".join(filter(None, notes)))

    for declaration in model.declarations.values():
        held = translation.remark_on(variables_in(declaration), brevity)
        yield declaration, part(declaration, held, numbering(declaration, brevity))
    for constraint in dict.fromkeys(model.constraints):
        is_empty = not translation.parts.get(constraint)
        yield constraint, part(constraint, why_nothing(constraint, translation.flat, brevity) if is_empty else "")
    if model.objective is not None:
        remark = translation.remark_on_objective()
        yield OBJECTIVE, part(None, remark if brevity.lines is None else shorten(remark))


def _shape(text: str) -> str:
    """What is left of a statement without its numbers, and without the middle of a long list."""
    bare = re.sub(r"-?\d+", "", text)
    return bare[:8] + bare[-4:]
