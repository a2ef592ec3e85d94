WRONG = [
    [
        (") * (", ") + (", "Not yet"),
        (") == (", ") != (", "Not yet"),
        ("return ", "return a[1] + c[1] == 2 * b[1] and ", "Not yet"),
    ],
    [("= 2", "= 1", "Dividing by eight"), ("= 2", "= 3", "one orbit"), ("= 2", "= 10", "eight images")],
    [
        ("minimize", "maximize", "maximises"),
        ("[:3]", "[:2]", "your objective is"),
        (".sum()", ".max()", "your objective is"),
    ],
    [("a1", "c6", "part of a solution"), ("a1", "a2", "part of a solution"), ("a1", "h8", "off the board")],
    [("e[3] < e[4]", "e[3] == 3", "restricts"), ("<", "==", "contradicts"), ("e[4]", "8", "implied")],
    [
        ('repair(requests, keep=["Ann"]).dropped', '["Cai"]', "Ann and Ben"),
        ('repair(requests, keep=["Ann"]).dropped', '["Ann"]', "must stay"),
        ('repair(requests, keep=["Ann"]).dropped', '["Ben", "Cai", "Dee"]', "enough to drop 2"),
    ],
]
