"""One queen in each row, column and coloured region, with no two touching.

Give the regions with `--board FILE`, or as rows such as "AABB/AABB/CCDD/CCDD". Without any, each row is a region.
"""

from collections.abc import Sequence

from cp_queens import AllDifferent, Board, Element, Model, ModelError


def build(n: int, regions: str | Sequence[Sequence[object]] | None = None) -> Model:
    rows = regions.split("/") if isinstance(regions, str) else regions or [[row] * n for row in range(n)]
    if not isinstance(rows, Sequence) or [len(row) for row in rows] != [n] * n:
        raise ModelError(f"regions must be {n} rows of {n} names")
    names = {name: number for number, name in enumerate(dict.fromkeys(name for row in rows for name in row))}
    if len(names) != n:
        raise ModelError(f"{n} queens need {n} regions, but there are {len(names)}")

    model = Model("regions")
    q = model.int_vars("q", n, range(n))
    region = [Element([names[name] for name in row], column) for row, column in zip(rows, q)]
    model.add(AllDifferent(q), name="one queen in each column")
    model.add(AllDifferent(region), name="one queen in each region")
    model.add(abs(q[1:] - q[:-1]) != 1, name="no two queens touch")
    model.board = Board.of_columns(q, regions=rows)
    return model
