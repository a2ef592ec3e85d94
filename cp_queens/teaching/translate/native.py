"""CP-SAT's own constraints, read back from the model that it is given."""

from collections.abc import Iterator, Sequence
from typing import Any

from cp_queens.modelling.expressions import Constraint
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cpsat.solver import CpSat
from cp_queens.teaching.translate.parts import OBJECTIVE, Part, Subject, numbering, places, variables_in, why_nothing

UNBOUNDED = 2**62
"""CP-SAT writes an open end as a 64-bit limit, which is past this."""


class Reader:
    """Writes each constraint under its name in CP-SAT's cp_model.proto."""

    def __init__(self, proto: Any, brevity: Brevity) -> None:
        self.proto, self.brevity = proto, brevity

    def constraint(self, index: int) -> str:
        from google.protobuf import text_format  # type: ignore[import-untyped, unused-ignore]
        from ortools.sat import cp_model_pb2

        # The live model cannot say which kind a constraint is, but a true protocol buffer can.
        message: Any = text_format.Parse(str(self.proto.constraints[index]), cp_model_pb2.ConstraintProto())
        kind = message.WhichOneof("constraint")
        condition = self.brevity.join(message.enforcement_literal, " and ", self.literal)
        return self._body(kind, getattr(message, kind)) + (f" if {condition}" if condition else "")

    def _body(self, kind: str, body: Any) -> str:
        join = self.brevity.join
        match kind:
            case "linear":
                return f"linear({self.total(body)} {self.within(body.domain)})"
            case "bool_or" | "bool_and" | "bool_xor" | "at_most_one" | "exactly_one":
                return f"{kind}({join(body.literals, text=self.literal)})"
            case "all_diff":
                return f"all_diff({join(body.exprs, text=self.total)})"
            case "lin_max" | "int_prod":
                return f"{self.total(body.target)} == {kind}({join(body.exprs, text=self.total)})"
            case "element":
                items = join(body.exprs, text=self.total)
                return f"{self.total(body.linear_target)} == element([{items}], {self.total(body.linear_index)})"
            case "table":
                rows = list(zip(*[iter(body.values)] * len(body.exprs)))
                relation = "not in" if body.negated else "in"
                return f"table(({join(body.exprs, text=self.total)}) {relation} {{{join(rows)}}})"
        return f"{kind}({' '.join(str(body).split())})"

    def name(self, index: int) -> str:
        return str(self.proto.variables[index].name or f"aux{index}")

    def literal(self, reference: int) -> str:
        return self.name(reference) if reference >= 0 else f"¬{self.name(-reference - 1)}"

    def total(self, linear: Any) -> str:
        return self.brevity.total(zip(linear.coeffs, map(self.name, linear.vars)), int(getattr(linear, "offset", 0)))

    def within(self, domain: Sequence[int]) -> str:
        """CP-SAT lists a domain as the two ends of each interval."""
        match ends := list(domain):
            case [low, high] if low == high:
                return f"== {low}"
            case [low, high] if low < -UNBOUNDED or high > UNBOUNDED:
                return f"<= {high}" if low < -UNBOUNDED else f">= {low}"
            case [low, high]:
                return f"in {low}..{high}"
            case [low, before, after, high] if low < -UNBOUNDED and high > UNBOUNDED and after - before == 2:
                return f"!= {before + 1}"
        spans = [str(low) if low == high else f"{low}..{high}" for low, high in zip(ends[::2], ends[1::2])]
        return f"in {{{self.brevity.join(spans)}}}"


def cpsat_parts(solver: CpSat, model: Model, brevity: Brevity, deadline: Deadline) -> Iterator[tuple[Subject, Part]]:
    translation = solver.translate(model, deadline)
    proto = translation.model.proto
    reader = Reader(proto, brevity)

    def part(indices: Sequence[int], note: str) -> Part:
        return Part(
            solver.label, len(indices), "constraint", tuple(map(reader.constraint, brevity.pick(indices))), note
        )

    for declaration in model.declarations.values():
        shown = brevity.pick(variables_in(declaration), translation.flat.domains.get)
        lines = tuple(f"{x} {reader.within(proto.variables[x.index].domain)}" for x in shown)
        yield declaration, Part(solver.label, declaration.size, "variable", lines, numbering(declaration, brevity))
    for subject, indices in places(model, translation.origins).items():
        if isinstance(subject, Constraint):
            yield subject, part(indices, "" if indices else why_nothing(subject, translation.flat, brevity))
        elif model.objective is not None:
            after = translation.origins[-1][1].stop if translation.origins else 0
            yield (
                OBJECTIVE,
                part([*indices, *range(after, len(proto.constraints))], f"minimize({reader.total(proto.objective)})"),
            )
