WRONG = [
    [("<= b", "< b", "model"), (") | (", ") & (", "model"), ("b + 2", "b + 3", "model")],
    [("3 + 10", "4 + 10", "another job"), ("3 + 10", "10", "only the work"), ("3 + 10", "11", "add up")],
    [
        (".sum()", ".max()", "your objective is"),
        ("[:, -1]", "", "your objective is"),
        ("minimize", "maximize", "maximises"),
    ],
]
