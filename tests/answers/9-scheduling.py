"""Other answers to lesson 9, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

RULE = "(a + time_a <= b) | (b + time_b <= a)"
START = "min(release[0] + 3, release[1] + 2 + 1, release[2])"

WRONG = [
    [
        ("<=", "<", "(b + 2 < a)` forbids this, but they do not overlap"),
        (") | (", ") & (", "& (b + 2 <= a)` forbids this"),
        ("b + time_b", "b + time_a", "from 2 to 5, and `b` from 0 to 2"),
        (RULE, "abs(a - b) >= min(time_a, time_b)", "allows this, but they overlap"),
        (") | (", ") or (", "write  a & b, a | b"),
        (RULE, "a + time_a <= b | b + time_b <= a", "Put each comparison in brackets"),
        (RULE, "(a + 3 <= b) | (b + 2 <= a)", "from 0 to 1, and `b` from 1 to 5"),
        (RULE, "NoOverlap([a, b], [time_a, time_b])", "Use comparisons, and not `NoOverlap`"),
    ],
    [
        (START, "release[2]", "another job can get there earlier"),
        (START, "min(release)", "leaves out the tasks that come before"),
        ("min(", "max(", "need not wait for the last job"),
        ("2 + 1", "2", "gives `12`, but the right number is 13"),
        (" + 10", "", "Add its work"),
        (
            "release[0] + 3, release[1] + 2 + 1, release[2]",
            "release[0] + 5, release[1] + 7, release[2] + 4",
            "gives `15`, but the right number is 13",
        ),
        (START, "3", "`bound([0, 0, 1])` gives `13`, but the right number is 11"),
    ],
    [
        ("[:, -1]", "", "With the durations [[4, 3, 4]"),
        ("minimize", "maximize", "maximises"),
        ("[:, -1]", "[-1]", "minimises `` start[2, 0] + start[2, 1] + start[2, 2]"),
        ("[:, -1]", "[:, 0]", "minimises `` start[0, 0] + start[1, 0] + start[2, 0]"),
        (".sum()", ".min()", "minimises `` Min("),
        (
            "model.minimize(end[:, -1].sum())",
            "model.minimize(end[0, -1])\n    model.minimize(end[1, -1])\n    model.minimize(end[2, -1])",
            "minimises `` start[2, 2] + 1 ``",
        ),
    ],
]

RIGHT = [
    [(RULE, "~((a < b + time_b) & (b < a + time_a))")],
    [(START, "(duration.cumsum(axis=1) - duration + np.c_[release])[machine == 1].min()")],
    [("end[:, -1].sum()", "sum(end[job].max() for job in range(3))"), ("end[:, -1]", 'model["start"][:, 2]')],
]
