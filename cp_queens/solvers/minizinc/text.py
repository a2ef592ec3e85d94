"""A model as MiniZinc text.

It is written from the core language, in which every term is defined, so MiniZinc's own rules for undefined terms
never come into play. MiniZinc's `div` and `mod` round toward zero, so they are used only where that is the floor.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from cp_queens.flat.auxiliary import some_row
from cp_queens.flat.bounds import Bounds
from cp_queens.flat.lowering import Lowering
from cp_queens.modelling.arrays import Views
from cp_queens.modelling.axes import numbered_axes, place_text
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Implication,
    Not,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
    Xor,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import polynomial
from cp_queens.modelling.phases import Phase
from cp_queens.modelling.variables import Declaration
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.minizinc.natives import NATIVES, Argument
from cp_queens.solvers.sat.dimacs import one_line

MAX_VARIABLES = 250_000
LONGEST_CHAIN = 6
"""Longer sums, conjunctions and disjunctions are written as calls on a list."""
LONGEST_TEXT = 1000
"""A longer term gets a name, so that shared or deep terms are written once."""

# Keywords, the names that MiniZinc's library declares, and those that this file uses.
_RESERVED = re.compile(
    r"""ann|annotation|any|array|bool|case|constraint|default|diff|div|else|elseif|endif|enum|false|float|function|if|in
    |include|infinity|int|intersect|let|list|maximize|minimize|mod|not|of|op|opt|output|par|predicate|record|satisfy|set
    |solve|string|subset|superset|symdiff|test|then|true|tuple|type|union|var|variant_record|where|xor
    |show|show_cond|bounds|complete|domain|impact|indomain|largest|occurrence|random|smallest|i
    |computed_domain|lazy_constraint|user_cut|MIP_cut|MIP_lazy|empty|expression_name|doc_comment|defines_var
    |(activity|add|afc|annotated|anti|array|bounds|cache|ctx|debug|dom|domain|empty|first|indomain|input|is|max|maybe
      |most|mzn|no|outdomain|output|promise|restart|value|var)_.*[^_]""",
    re.VERBOSE,
)
_ORDERS = {"input": "input_order", "smallest": "first_fail", "lowest": "smallest", "dom_wdeg": "dom_w_deg"}
_VALUES = {"input": "indomain_min", "descending": "indomain_max", "split": "indomain_split"}
_OPPOSITES = {"==": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_PREAMBLE = {
    "floor_mod": "function var int: floor_mod(var int: a, var int: b) = (a mod b + b) mod b;",
    "floor_div": "function var int: floor_div(var int: a, var int: b) = (a - floor_mod(a, b)) div b;",
}


def minizinc(
    model: Model, deadline: Deadline, remarks: Iterable[str] = (), over: Collection[str] | None = None, bits: int = 64
) -> Iterator[str]:
    """The text, line by line. With `over`, only those declarations are output, and so tell solutions apart.

    A number that needs more than `bits` binary digits, with its sign, is refused.
    """
    if len(model.variables) > MAX_VARIABLES:
        raise LimitError(f"the model has more than the limit of {MAX_VARIABLES:,} variables for MiniZinc")
    writer = _Writer(model, bits)
    lowering = Lowering({x: x.domain for x in model.variables}, writer.bounds, NATIVES.takes, deadline.check)
    body, heading = [], None
    for constraint in model.without_objective().constraints:
        if (name := model.name_of(constraint)) != heading:
            heading = name
            body.append("" if name is None else f"\n% {one_line(name)}")
        body += [f"constraint {writer.whole(part)};" for part in lowering.conjuncts(constraint)]
    goal = "satisfy"
    if model.objective is not None:
        objective = lowering.term(model.objective).value
        goal = f"{'maximize' if model.maximizing else 'minimize'} {writer.number(writer.in_range(objective))}"
    lines = [
        *(f"% {one_line(remark)}" for remark in remarks),
        *(f'include "{name}.mzn";' for name in sorted(writer.used - _PREAMBLE.keys())),
        *(text for name, text in _PREAMBLE.items() if name in writer.used),
        "",
        *(writer.declare(each, over is not None and each.name in over) for each in model.declarations.values()),
        *(line for each in model.declarations.values() for line in writer.restrictions(each)),
        *writer.definitions,
        "",
        *body,
        f"\nsolve {writer.search(model.phases)}{goal};",
    ]
    return (line + "\n" for line in lines)


def identifiers(model: Model) -> dict[str, str]:
    """The name of each declaration in the text."""
    return _Writer(model).names


class _Writer:
    def __init__(self, model: Model, bits: int = 64) -> None:
        self._too_large = 2 ** (bits - 1)
        self._limit = "MiniZinc's limit of 64 bits" if bits == 64 else f"the limit of {bits} bits"
        self.model, self.bounds, self._texts = model, Bounds(), Fold(self._write)
        self.used: set[str] = set()
        self.definitions: list[str] = []
        self._taken: set[str] = set()
        self.names = {name: self._new_name(name, is_declared=True) for name in model.declarations}

    def _new_name(self, wanted: str, is_declared: bool = False) -> str:
        name = re.sub(r"[^A-Za-z0-9_]", "_", wanted if re.match("[A-Za-z]", wanted) else f"v{wanted}")
        own = wanted if is_declared else None
        while _RESERVED.fullmatch(name) or name in self._taken or (name != own and name in self.model):
            name += "_"
        self._taken.add(name)
        return name

    def declare(self, declaration: Declaration, shown: bool) -> str:
        name, domain = self.names[declaration.name], declaration.domain
        if max(-domain[0], domain[-1]) >= self._too_large:
            raise LimitError(f"the values of {declaration.name!r} pass {self._limit}")
        axes = ", ".join(f"0..{length - 1}" for length in declaration.shape)
        kind = f"{f'array[{axes}] of ' if axes else ''}var {'bool' if declaration.boolean else _set(domain)}"
        notes = [] if name == declaration.name else [declaration.name]
        notes += [f"{value} is {spelled(label)}" for value, label in enumerate(declaration.labels or ())]
        notes += [f"{axis.name} goes through {'; '.join(map(str, axis.subscripts))}" for axis in declaration.axes]
        item = f"{kind}: {name} :: add_to_output;" if shown else f"{kind}: {name};"
        return f"{item}  % {one_line(', '.join(notes))}" if notes else item

    def restrictions(self, declaration: Declaration) -> Iterator[str]:
        """An array in MiniZinc has one domain, so the domains of single elements are constraints."""
        for position, domain in enumerate(declaration.domains or ()):
            yield f"constraint {self.text(declaration.variable(position))} in {_set(domain)};"

    def search(self, phases: Sequence[Phase]) -> str:
        steps = [f"int_search({self._list(p.variables)}, {_ORDERS[p.order]}, {_VALUES[p.values]})" for p in phases]
        return f":: seq_search([{', '.join(steps)}]) " if steps else ""

    def whole(self, constraint: Constraint) -> str:
        """A constraint at the top level."""
        self.in_range(constraint)
        if constraint not in NATIVES or (isinstance(constraint, Table) and not NATIVES.takes(constraint)):
            return self.text(constraint)
        name, arguments = NATIVES.post(self, constraint)
        self.used.add(name)
        # The optional form of a predicate has its own file, and the same name.
        return f"{name.removesuffix('_opt')}({', '.join(map(self._argument, arguments))})"

    def _argument(self, argument: Argument) -> str:
        if isinstance(argument, str | Expression):
            return argument if isinstance(argument, str) else self.number(argument)
        return self._comprehension(argument) or f"[{', '.join(map(self._argument, argument))}]"

    def _comprehension(self, terms: object) -> str | None:
        """Terms such as q[i] + i, over a whole array."""
        if not isinstance(terms, Views) or terms.declaration.shape != terms.shape or terms.declaration.boolean:
            return None
        scale, first, slope = int(terms.scale[0]), int(terms.offset[0]), int(terms.offset[1] - terms.offset[0])
        steps = np.arange(len(terms))
        if (terms.positions != steps).any() or (terms.scale != scale).any() or (np.diff(terms.offset) != slope).any():
            return None
        name = self.names[terms.declaration.name]
        if (scale, first, slope) == (1, 0, 0):
            return name
        parts = [(scale, f"{name}[i]")]
        if slope:
            parts.append((slope, "i"))
        return f"[{polynomial(parts, first)} | i in 0..{steps[-1]}]"

    def in_range(self, node: Expression) -> Expression:
        if self.bounds.magnitude[node] >= self._too_large:
            raise LimitError(f"{one_line(str(node))} passes {self._limit}")
        return node

    def text(self, node: Expression) -> str:
        return self._texts[node]

    def _write(self, node: Expression, operands: list[str]) -> str:
        for term, text in zip(node.operands, operands):
            if len(text) > LONGEST_TEXT and self._texts[term] is text:
                values = "bool" if isinstance(term, Constraint) else "{}..{}".format(*self.bounds[term])
                self._texts[term] = name = self._new_name(f"term{len(self.definitions) + 1}")
                self.definitions.append(f"var {values}: {name} = {text};")
        terms = node.operands
        match node:
            case Variable():
                array = node.declaration  # the variable's own name may have labels, and MiniZinc needs positions
                place = place_text(numbered_axes(array.shape), node.index - array.start)
                return f"{self.names[array.name]}[{place}]" if place else self.names[array.name]
            case Constant():
                return str(int(node.value))
            case Sum(weights=weights, constant=constant):
                if len(terms) > LONGEST_CHAIN and set(weights) == {1}:
                    return polynomial([(1, f"sum({self._list(terms)})")], constant)
                return polynomial(zip(weights, map(self._factor, terms)), constant) if terms else str(constant)
            case Product():
                return " * ".join(map(self._factor, terms))
            case Quotient() | Remainder():
                operator = "div" if isinstance(node, Quotient) else "mod"
                if self.bounds[terms[0]][0] >= 0 and self.bounds[terms[1]][0] >= 0:
                    return f" {operator} ".join(map(self._factor, terms))
                self.used |= {"floor_mod", f"floor_{operator}"}
                return f"floor_{operator}({', '.join(map(self.number, terms))})"
            case Abs():
                return f"abs({self.number(terms[0])})"
            case Min() | Max():
                return f"{'min' if isinstance(node, Min) else 'max'}({self._list(terms)})"
            case Element():
                return f"{self._list(terms[:-1])}[{self.number(terms[-1] + 1)}]"
            case Comparison(symbol=symbol):
                return f" {'=' if symbol == '==' else symbol} ".join(map(self.number, terms))
            case Table():
                return self.text(some_row(node, self.bounds))
            case Not(operands=[Comparison(symbol=symbol, operands=sides)]):
                # MiniZinc 2.6 can flatten `not (sum > k)` wrongly, if the sum holds a condition.
                return f" {_OPPOSITES[symbol]} ".join(map(self.number, sides))
            case Not():
                return f"not {self._operand(terms[0])}"
            case Implication() if isinstance(terms[0], Not):
                return f"{self._operand(terms[0].operands[0])} -> {self._operand(terms[1])}"
            case AllOf():
                return self._joined(terms, "/\\", "forall") or "true"
            case AnyOf():
                return self._joined(terms, "\\/", "exists") or "false"
            case Xor():
                return " xor ".join(map(self._operand, terms)) or "false"
        raise AssertionError(f"{type(node).__name__} is not in the core language")

    def number(self, node: Expression) -> str:
        return f"bool2int({self.text(node)})" if isinstance(node, Constraint) else self.text(node)

    def _factor(self, node: Expression) -> str:
        text = self.number(node)
        return f"({text})" if isinstance(node, Sum | Product | Quotient | Remainder) or text[0] == "-" else text

    def _operand(self, node: Expression) -> str:
        return self.text(node) if isinstance(node, Variable) else f"({self.text(node)})"

    def _list(self, terms: Iterable[Expression]) -> str:
        return f"[{', '.join(map(self.number, terms))}]"

    def _joined(self, terms: Sequence[Expression], symbol: str, function: str) -> str:
        if len(terms) > LONGEST_CHAIN:
            return f"{function}([{', '.join(map(self.text, terms))}])"
        return f" {symbol} ".join(map(self._operand, terms))


def _set(domain: Sequence[int]) -> str:
    if not isinstance(domain, range):
        return f"{{{', '.join(map(str, domain))}}}"
    if domain.step == 1 or len(domain) == 1:
        return f"{domain[0]}..{domain[-1]}"
    return f"{{{polynomial([(domain.step, 'i')], domain[0])} | i in 0..{len(domain) - 1}}}"
