"""Search annotations as phases. They change the order of a search, and never its solutions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cp_queens.inputs.minizinc.flatzinc import Argument, Call, Var

ORDERS = {"input_order": "input", "first_fail": "smallest", "smallest": "lowest", "dom_w_deg": "dom_wdeg"}
VALUES = {"indomain": "input", "indomain_min": "input", "indomain_max": "descending", "indomain_split": "split"}
NEAREST = {
    "most_constrained": "first_fail",
    "indomain_reverse_split": "indomain_max",
    "indomain_interval": "indomain_split",
    "outdomain_min": "indomain_max",
}
"""What stands in for a choice that we lack. For any other, the first entry of its table does."""


class SearchAnnotation(NamedTuple):
    variables: list[Var]
    order: str
    values: str


def searches(annotations: Sequence[Argument], remarks: list[str]) -> Iterator[SearchAnnotation]:
    """What is not followed exactly is added to `remarks`."""
    pending = list(reversed(annotations))
    while pending:
        match pending.pop():
            case Call("seq_search", [list(steps)]):
                pending += reversed(steps)
            case Call("int_search" | "bool_search", [list(terms), Call(order), Call(values), *_]):
                variables = [x for x in terms if isinstance(x, Var)]
                yield SearchAnnotation(variables, _choice(order, ORDERS, remarks), _choice(values, VALUES, remarks))
            case other:
                name = other.name if isinstance(other, Call) else f"{other!r:.40}"
                remarks.append(f"the search annotation {name} is not followed")


def _choice(name: str, known: Mapping[str, str], remarks: list[str]) -> str:
    if name in known:
        return known[name]
    nearest = NEAREST[name] if NEAREST.get(name) in known else next(iter(known))
    remarks.append(f"the search uses {nearest} in the place of {name}")
    return known[nearest]
