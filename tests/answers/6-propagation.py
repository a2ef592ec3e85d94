"""Other answers to lesson 6, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

KEEP = "one.keep([v for v in one if v - other.min >= self.gap or other.max - v >= self.gap])"

WRONG = [
    [
        ('"x": [1, 2]', '"x": [1, 2, 3]', "x = 3 has no support in `y == 2*x`"),
        ('[1, 2], "y": [2, 4]', '[1, 2, 3], "y": [2, 4, 6]', "y = 6 has no support in `y < z`"),
        ("[2, 4]", "[2, 3, 4]", "y = 3 has no support in `y == 2*x`"),
        ('"z": [3', '"z": [2, 3', "z = 2 has no support in `y < z`"),
        ("[3, 4, 5, 6]", "[5, 6]", "z = 3 must stay"),
        ("5, 6]", "5, 6, 7]", "z = 7 was never in the domain"),
        ('[1, 2], "y": [2, 4], "z": [3, 4, 5, 6]', '1, "y": 2, "z": 3', "Give a list of the values of `x`"),
    ],
    [
        ("(x, y), (y, x)", "(x, y)", "removes too little. With x in {0}, y in {0, 1}, z in {0}"),
        ("z.min - other.max", "z.min - other.min", "loses the solution x = 0, y = 1, z = 1"),
        ("== values[2]", "<= values[2]", "`holds` must mean `x + y == z`"),
        ("z.max - other.min", "z.max", "removes too little. With x in {1}"),
        ("z.min - other.max", "max(0, z.min - other.max)", "loses the solution x = -2"),
        ("z.max - other.min", "z.max - other.min - 1", "loses the solution x = 0, y = 0, z = 0"),
        ("z.min - other.max", "z.min() - other.max()", "'int' object is not callable"),
        ("            one.at_least(z.min - other.max)\n", "", "z in {1}, propagation leaves y = 0"),
    ],
    [
        ("max - v >=", "max - v >", "removes too much. With x in {0}, y in {1}"),
        (", domains[::-1]", "", "leaves y = 0"),
        (" or other", " and other", "removes too much. With x in {0}, y in {1}"),
        (KEEP, "one.at_most(other.max - self.gap)", "loses the solution x = 0, y = 1"),
        (
            KEEP,
            (
                "if len(other) == 1:\n"
                "                one.keep([v for v in one if v - other.min >= self.gap or other.max - v >= self.gap])"
            ),
            "removes too little. With x in {0, 1}, y in {0, 1}",
        ),
        (
            "v - other.min >= self.gap or other.max - v >= self.gap",
            "any(v != w for w in other)",
            ">= 2`, your propagator removes too little",
        ),
        (
            "v - other.min >= self.gap or other.max - v >= self.gap",
            "all(abs(v - w) >= self.gap for w in other)",
            "removes too much. With x in {0}, y in {0, 1}",
        ),
    ],
]

RIGHT = [
    [("[3, 4, 5, 6]", "range(3, 7)")],
    [("one.at_least(z.min - other.max)", "one.keep({c - b for c in z for b in other})")],
    [(KEEP, "for v in range(other.max - self.gap + 1, other.min + self.gap):\n                one.remove(v)")],
]
