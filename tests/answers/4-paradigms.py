"""Other answers to lesson 4, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

WRONG = [
    [
        ("compiled", "local", "incomplete, so it cannot count"),
        ("compiled", "backtrack", "`backtrack` had counted only"),
        ("compiled", "cpsat", "`cpsat` had counted only"),
        ("compiled", "bitset", "unknown solver 'bitset'"),
        ("compiled", "compiled,symmetry=true", "unknown solver 'compiled,symmetry=true'"),
        ("compiled", "compiled:symmetry", "write the option 'symmetry' with a value"),
    ],
    [
        ('"sat"', '"local:seed=2"', "`local:seed=2` is a local search. It is incomplete, so it cannot prove"),
        ('"sat"', '"backtrack:inference=scan"', "`backtrack:inference=scan` is complete, but it had not decided"),
        ('"sat"', '"SAT solver"', "unknown solver 'SAT solver'"),
        ('"sat"', '"tabu"', "`tabu` is a local search"),
        ('"sat"', '"sat:implied"', "write the option 'implied' with a value"),
    ],
    [
        ("74", "28", "40 of the 40 boards have a solution. Block more"),
        ("74", "270 * 144 // 400", "With 97 squares blocked, 0 of the 40 boards have a solution. Block fewer"),
        ("74", "270", "from 0 to 144, and not `270`"),
        ("74", "0.5", "Give a whole number of squares"),
        ("74", "60", "Block more"),
    ],
]

RIGHT = [
    [("compiled", "compiled:symmetry=false")],
    [('"sat"', '"sat:amo=ladder"')],
    [("74", "144 / 2 + 1")],
]
