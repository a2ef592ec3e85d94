"""Other answers to lesson 8, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

BODY = "k = 0\n    while 2**k < d:\n        k += 1\n    return k"

WRONG = [
    [
        (BODY, "return d - 1", "That is the order encoding"),
        ("2**k < d", "2**k <= d", "the largest value is `d - 1`"),
        (BODY, "import math\n    return int(math.log2(d))", "That rounds down"),
        (BODY, "import math\n    return math.ceil(math.log(d))", "gives `7`, but the right number is 10"),
        (BODY, "import math\n    return math.log2(d)", "gives `9.96"),
        (BODY, "import math\n    return round(math.log2(d))", "`booleans(5)` gives `2`"),
        ("return k", "return 2**k", "a number of values, and not of booleans"),
    ],
    [
        ("v + 2", "v + 1", "allow x = 0, y = 1"),
        ("range(6)", "range(1, 6)", "allow x = 0, y = 0"),
        ("range(6)", "range(4)", "allow x = 4, y = 5"),
        ("v + 2", "v + 3", "(y ≥ 3) `` forbids x = 0, y = 2"),
        ("-x_from(v), y_from(v + 2)", "x_from(v), -y_from(v + 2)", "allow x = 0, y = 0"),
        ("-x_from", "not x_from", "A clause holds `` False ``"),
        ("y_from(v + 2)", "y_from(v) + 2", "A clause holds `` 202 ``"),
        ("x_from(v), y_from(v + 2)", "x_from(v + 2), y_from(v)", "allow x = 0, y = 0"),
    ],
    [
        ("log", "order", "`encoding=order` makes"),
        ("log", "auto", "`encoding=auto` makes"),
        ("log", "binary", "no encoding named `'binary'`"),
        ("log", "sat:encoding=log", "no encoding named `'sat:encoding=log'`"),
        ("log", "bitwise", "no encoding named `'bitwise'`"),
    ],
]

RIGHT = [
    [(BODY, "return (d - 1).bit_length()")],
    [("[-x_from(v), y_from(v + 2)] for v in range(6)", "(y_from(v), -x_from(v - 2)) for v in range(2, 7)")],
    [('"log"', "encodings[-1]")],
]
