WRONG = [
    [("[3,", "[2, 3,", "removes z = 2"), (", 6]", "]", "z = 6 stays"), ("4, 5, 6", "5", "z = 4 stays")],
    [
        ("(x, y), (y, x)", "(x, y)", "could remove more"),
        ("z.min - other.max", "z.min - other.min", "removes too much"),
        ("== values[2]", "<= values[2]", "`holds` must mean"),
    ],
    [
        ("max - v >=", "max - v >", "removes too much"),
        (", domains[::-1]", "", "could remove more"),
        (" or other", " and other", "removes too much"),
    ],
]
