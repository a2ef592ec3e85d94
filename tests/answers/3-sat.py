"""Other answers to lesson 3, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

LENGTHS = "[*range(1, n), n, *range(1, n)]"
BODY = (
    "earlier = None\n"
    "    for literal in literals:\n"
    "        so_far = new()\n"
    "        yield [-literal, so_far]\n"
    "        if earlier:\n"
    "            yield [-earlier, so_far]\n"
    "            yield [-earlier, -literal]\n"
    "        earlier = so_far"
)

WRONG = [
    [
        (" // 2", "", "twice the right number"),
        (LENGTHS, "[n]", "only the longest diagonal. The shorter"),
        (LENGTHS, "range(1, n + 1)", "those on one side of it"),
        (LENGTHS, "2 * [*range(1, n + 1)]", "counts the longest diagonal twice"),
        ("k - 1", "k + 1", "a pair with itself"),
        ("sum(k * (k - 1) // 2 for k in lengths)", "len(lengths)", "the number of diagonals"),
        (LENGTHS, "[1, 2, 3, 4, 5, 4, 3, 2, 1]", "`clause_count(4)` gives `30`, but the right number is 14"),
    ],
    [
        ("yield [-earlier, so_far]", "pass", "allow the case in which the true ones are [1, 3]"),
        ("[-earlier, -literal]", "[-so_far, -literal]", "forbid the case in which the true ones are [2]"),
        ("[-literal, so_far]", "[literal, -so_far]", "allow the case in which the true ones are [1, 2]"),
        ("new()", "literal + 100", "A clause holds `` 101 ``"),
        ("new()", "new", "unary -: 'function'"),
        ("if earlier:", "if True:", "unary -: 'NoneType'"),
        ("in literals:", "in literals[:-1]:", "allow the case in which the true ones are [1, 3]"),
        ("earlier = None", "earlier = None\n    yield literals", "forbid the case in which none is true"),
        ("[-literal, so_far]", "[-abs(literal), so_far]", "For the literals [7, -2, 9, -4], your clauses forbid"),
        ("yield [-literal, so_far]", "yield from [-literal, so_far]", "A clause is a list of literals"),
    ],
    [
        ("[:2]", "[:1]", "also forbids [0, 2, 1, 3, 4, 5]"),
        ("[:2]", "[:3]", "allows [0, 1, 3, 2, 4, 5]"),
        ("[:2]", "[2:]", "allows [0, 1, 2, 3, 5, 4]"),
        ("-literal for", "literal for", "`` [1, 8] ``. It does not forbid that board"),
        ("[-literal for", "[[-literal] for", "A clause holds `` [-1] ``"),
        ("-literal for", "~literal for", "`` [-2, -9] ``. It does not forbid that board"),
        ("[:2]", "[-2:]", "`` [-29, -36] ``. It allows"),
    ],
]

RIGHT = [
    [("sum(k * (k - 1) // 2 for k in lengths)", "n * (n - 1) * (2 * n - 1) / 6")],
    [
        (
            BODY,
            (
                "s = [new() for _ in literals[1:]]\n"
                "    ups = [[-x, h] for x, h in zip(literals, s)] + [[-g, h] for g, h in zip(s, s[1:])]\n"
                "    return ups + [(-h, -x) for h, x in zip(s, literals[1:])]"
            ),
        )
    ],
    [("[-literal for literal in chosen[:2]]", "[literal for literal in range(1, 2 * n + 1) if literal not in chosen]")],
]
