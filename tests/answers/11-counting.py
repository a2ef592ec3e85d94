CLOSE = "in (0, rows_apart)"
STATE = "(*state, column)[-2:]"
LEAVE = "        following[total] += ways\n"
SAFE = "abs(c - above) > 1"
SQUARE = "ceil(runs * (margin / wanted) ** 2)"

WRONG = [
    [
        (CLOSE, "<= rows_apart", "refuses column 1. No queen within reach"),
        (CLOSE, "== rows_apart", "row 0 attacks it along a column"),
        (CLOSE, "in (0, 1)", "refuses column 1"),
        ("abs(column - other)", "column - other", "attacks it along a diagonal"),
        ("reversed(state)", "state", "the state is `` (0, 2) ``"),
        (STATE, "(*state, column)", "`` (0, 4, 1) ``, and your step refuses column 3"),
        (STATE, "(*state, column)[:2]", "After queens in the columns [0, 3, 1], the state is `` (0, 3) ``"),
        (STATE, "[*state, column][-2:]", "use a tuple"),
        ("return None", "return False", "gives `` False `` for column 0. It must return `None`"),
        (
            f"reversed(state), start=1):\n        if abs(column - other) {CLOSE}:\n            return None\n"
            f"    return {STATE}",
            f"state[:-3:-1], start=1):\n        if abs(column - other) {CLOSE}:\n            return None\n"
            "    return (*state, column)",
            "Forget the queens that cannot reach the next row",
        ),
    ],
    [
        ("+= ways", "= ways", "sum 5 is 1 (leave the coin) plus 1 (take it), but you have 1"),
        ("+= ways", "+= 1", "sum 5 is 2 (leave the coin) plus 0 (take it), but you have 1"),
        ("[total + coin] += ways", "[coin] += ways", "sum 3 is 0 (leave the coin) plus 1 (take it), but you have 2"),
        ("total + coin", "total + 1", "sum 1 is 0 (leave the coin) plus 0 (take it), but you have 1"),
        (
            "[total + coin] += ways",
            "[total + coin] += ways * coin",
            "sum 2 is 0 (leave the coin) plus 1 (take it), but you have 2",
        ),
        ("Counter()", "Counter(layer)", "sum 0 is 1 (leave the coin) plus 0 (take it), but you have 2"),
        ("return following", "return sum(following.values())", "Return a dict"),
    ],
    [
        ("below[c] if", "1 if", "has only 0.5 / 3"),
        (SAFE, "True", "Column 1 is attacked"),
        (SAFE, "c != above", "Column 1 is attacked"),
        (SAFE, "c - above > 1", "column 0 has only 0 / 3"),
        ("sum(ways)", "sum(below)", "add up to 0.5, and not to 1"),
        ("each / sum(ways)", "each", "add up to 6, and not to 1"),
        ("below[c] if", "1 / below[c] if", "has only 0.4 / 3"),
        ("for each in ways", "for each in ways if each", "needs 5 chances"),
    ],
    [
        ("** 2", "** 0.5", "You answer `` 142 ``"),
        ("margin / wanted", "wanted / margin", "the margin 16, which is too large"),
        (SQUARE, f"{SQUARE} - runs", "You answer `` 300 ``"),
        ("ceil(runs", "int(runs", "the margin 3.0015, which is too large"),
        ("ceil(runs", "(runs", "must be a whole number"),
        (SQUARE, "ceil((runs * margin / wanted) ** 2)", "fewer runs are enough"),
    ],
]

RIGHT = [
    [(STATE, "(state[-1], column) if state else (column,)")],
    [("return following", "return dict(following)"), (LEAVE, "        following.update({total: ways})\n")],
    [("[each / sum(ways) for each in ways]", "pd.Series(ways) / sum(ways)")],
    [(SQUARE, "-(-runs * margin**2 // wanted**2)")],
]
