"""CNF as DIMACS text, for other SAT solvers, model counters and proof checkers."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from cp_queens.modelling.expressions import BoolVariable, shown
from cp_queens.modelling.notation import shorten
from cp_queens.solvers.sat.encoding import ENCODING_VERSION, Encoding


def formula(variables: int, clauses: Sequence[Sequence[int]]) -> Iterator[str]:
    """The header and the clauses, line by line."""
    yield f"p cnf {variables} {len(clauses)}\n"
    for clause in clauses:
        yield " ".join([*map(str, clause), "0\n"])


def dimacs(encoding: Encoding, remarks: Iterable[str] = (), over: Collection[str] | None = None) -> Iterator[str]:
    """A formula with comments that name its variables, and a `c p show` line for the declarations in `over`.

    Helper variables can multiply the formula's models. Projected on the shown ones, its models are the solutions.
    """
    yield from map(_comment, [*remarks, f"encoding version {ENCODING_VERSION}"])
    meanings = sorted(encoding.meanings().items(), key=lambda meaning: meaning[0])
    bases = encoding.bases()
    for literal, (variable, amount) in meanings:
        if isinstance(variable, BoolVariable):
            yield _comment(f"{literal} means {variable}")
        elif encoding.integers.direct(variable) is None:
            yield _comment(f"{literal} adds {amount} to {variable}, which starts at {bases[variable.index]}")
        else:
            yield _comment(f"{literal} means {variable} = {shown(amount, variable.labels)}")
    encoded = {variable for _, (variable, _) in meanings}
    fixed = (x for x in encoding.flat.domains if x not in encoded)
    yield from (_comment(f"fixed: {x} = {shown(bases[x.index], x.labels)}") for x in fixed)
    by_bits = {x.declaration: None for x in encoding.flat.domains if x.labels and encoding.integers.direct(x) is None}
    for each in by_bits:
        yield from (_comment(f"in {each.name}, {i} is {shown(i, each.labels)}") for i in each.domain)
    kept = [str(literal) for literal, (x, _) in meanings if over is None or x.declaration.name in over]
    lines = formula(encoding.cnf.variables, encoding.cnf.clauses)
    yield next(lines)
    yield " ".join(["c p show", *kept, "0\n"])
    yield from lines


def _comment(text: str) -> str:
    return f"c {one_line(text)}\n"


def one_line(text: str) -> str:
    """A user's words for a comment, in ASCII. A line break would end the comment, so it is spelled out."""
    return "".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in shorten(text, 300))
