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
    meanings, bases, integers = sorted(encoding.meanings.items()), encoding.bases, encoding.integers
    for literal, (variable, amount) in meanings:
        if isinstance(variable, BoolVariable):
            yield _comment(f"{literal} means {variable}")
        elif integers[variable].kind == "direct":
            yield _comment(f"{literal} means {variable} = {shown(amount, variable.labels)}")
        else:
            yield _comment(f"{literal} adds {amount} to {variable}, which starts at {bases[variable.index]}")
            if integers[variable].kind == "order":
                yield _comment(f"{literal} holds when {variable} >= {encoding.names.stretches[literal][1]}")
    encoded = {variable for _, (variable, _) in meanings}
    fixed = (x for x in encoding.flat.domains if x not in encoded)
    yield from (_comment(f"fixed: {x} = {shown(bases[x.index], x.labels)}") for x in fixed)
    numbered = {x.declaration: None for x in encoding.flat.domains if x.labels and integers[x].kind != "direct"}
    for each in numbered:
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
