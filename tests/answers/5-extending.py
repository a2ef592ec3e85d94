"""Other answers to lesson 5, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

IN_LINE = "(b[1] - a[1]) * (c[0] - a[0]) == (c[1] - a[1]) * (b[0] - a[0])"
ORBITS = "(total - quarter - half) // 8 + half // 4 + quarter // 2"
REPAIR = 'repair(requests, keep=["Ann"]).dropped'

WRONG = [
    [
        (") * (", ") + (", "(2, 1), (3, 2))` gives `True`, but these points are not"),
        (") == (", ") != (", "(1, 1), (2, 2))` gives `False`, but these points are on"),
        (
            IN_LINE,
            "a[1] + c[1] == 2 * b[1] and a[0] + c[0] == 2 * b[0]",
            "(1, 1), (3, 3))` gives `False`, but these points are on",
        ),
        (
            IN_LINE,
            "(b[1] - a[1]) // (b[0] - a[0]) == (c[1] - a[1]) // (c[0] - a[0])",
            "(2, 1), (3, 2))` gives `True`, but these points are not",
        ),
        (IN_LINE, "(b[0] - a[0]) / (b[1] - a[1]) == (c[0] - a[0]) / (c[1] - a[1])", "ZeroDivisionError"),
        (
            IN_LINE,
            "abs(b[1] - a[1]) / (b[0] - a[0]) == abs(c[1] - b[1]) / (c[0] - b[0])",
            "(2, 2), (3, 1))` gives `True`, but these points are not",
        ),
    ],
    [
        ("half // 4 + quarter // 2", "half + quarter", "an orbit of its own"),
        (" + half // 4 + quarter // 2", "", "leaves out the orbits of the symmetric boards"),
        ("half // 4 + quarter // 2", "half // 2 + quarter // 4", "More symmetry makes a smaller orbit"),
        ("(total - quarter - half)", "(total - quarter)", "`orbits(40, 0, 8)` gives `7`, but the right number is 6"),
        (ORBITS, "(total + 7) // 8", "`orbits(40, 0, 8)` gives `5`"),
        ("half // 4", "half // 2", "`orbits(4, 0, 4)` gives `2`"),
        ("(total - quarter - half)", "(total - half)", "`orbits(14200, 8, 72)` gives `1788`"),
    ],
    [
        ("minimize", "maximize", "maximises `` q[0] + q[1] + q[2] ``"),
        ("[:3]", "[:2]", "columns is 6 there, and it can be 4"),
        ("[:3]", "[:4]", "minimises `` q[0] + q[1] + q[2] + q[3] ``"),
        (".sum()", ".max()", "minimises `` Max("),
        ("[:3]", "[-3:]", "minimises `` q[2] + q[3] + q[4] ``"),
        ("q[:3].sum()", "q[0], q[1], q[2]", "minimises `` q[0] ``, and then minimises `` q[1] ``"),
        ("model.minimize(q[:3].sum())", "return q[:3].sum()", "has no objective"),
        (
            "model.minimize",
            "model.add(q[0] == 0)\n    model.minimize",
            "For N = 6, the constraints that you added leave no solution",
        ),
    ],
    [
        ("a1", "c6", "A queen on c6 is no dead end"),
        ("a1", "a2", "A queen on a2 is no dead end"),
        ("a1", "h8", "h8 is off the board"),
        ('"a1"', "(0, 0)", "Give the chess name of one square"),
        ("a1", "1a", "write a file and a rank"),
        ("a1", "a0", "a0 is off the board"),
    ],
    [
        ("e[3] < e[4]", "e[0] < e[7]", "uses `e[0], e[7]`"),
        ("e[3] < e[4]", "e[3] < 4", "uses `e[3]`. It must use both"),
        ("<", "==", "*contradicts* the model"),
        ("e[3] < e[4]", "e[3] + e[4] < 7", "*restricts* the model. It keeps 38"),
        ("e[3] < e[4]", "abs(e[3] - e[4]) > 1", "is *implied*"),
        ("e[3] < e[4]", "e[3] + e[4] <= 7", "keeps 54 of the 92 solutions, which is not half"),
        ("e[3] < e[4]", "(e[3] < e[4]) & (e[0] < 8)", "uses `e[0], e[3], e[4]`"),
    ],
    [
        (REPAIR, '["Cai"]', "the requests of Ann and Ben"),
        (REPAIR, '["Ann", "Cai"]', "Ann's request must stay"),
        (REPAIR, '["Ben", "Cai", "Dee"]', "you drop 3, and 2 are enough"),
        (REPAIR, '["Ben", "Dee"]', "the requests of Ann and Cai"),
        (REPAIR, '["b7", "h1"]', "no constraint has the name 'b7'"),
        (REPAIR, '"Ben, Cai"', "Give a list of names"),
        (".dropped", "", "Give a list of names"),
    ],
]

RIGHT = [
    [(IN_LINE, "(b[1] - a[1]) / (b[0] - a[0]) == (c[1] - b[1]) / (c[0] - b[0])")],
    [(ORBITS, "(total + 3 * quarter + half) / 8")],
    [("q[:3].sum()", "sum(q[row] + 1 for row in range(3))"), ("minimize(q[:3]", "maximize(q[3:]")],
    [("a1", "D4")],
    [("e[3] < e[4]", "e[3] - e[4] >= 2"), ("e[3] < e[4]", "[e[3] < 4, e[3] != e[4]]")],
    [(REPAIR, '{"Cai", "Ben"}')],
]
