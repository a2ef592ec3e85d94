WRONG = [
    [
        ("compiled", "local", "cannot count"),
        ("compiled", "backtrack", "time ran out"),
        ("compiled", "fast", "unknown solver"),
    ],
    [
        ('"sat"', '"local"', "cannot prove"),
        ('"sat"', '"backtrack:inference=scan"', "too slow"),
        ('"sat"', '"SAT solver"', "unknown solver"),
    ],
    [("74", "50", "block more"), ("74", "100", "block fewer"), ("74", "150", "144")],
]
