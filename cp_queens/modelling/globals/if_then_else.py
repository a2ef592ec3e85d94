from cp_queens.modelling.expressions import Condition, Term, as_constraint, as_expression, single
from cp_queens.modelling.functions import Element
from cp_queens.modelling.labels import Label


class IfThenElse(Element):
    """`a` where the condition holds, and `b` elsewhere. Only the chosen one need be defined."""

    examples = ("IfThenElse(B, T, T)",)

    def __init__(self, condition: Condition, a: Term | Label, b: Term | Label) -> None:
        branches = [single(each, "each branch of IfThenElse") for each in (b, a)]
        super().__init__(branches, as_constraint(as_expression(single(condition, "IfThenElse's condition"))))

    def __repr__(self) -> str:
        b, a, condition = self.operands
        return f"IfThenElse({condition}, {a}, {b})"
