"""Other answers to lesson 7, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

RESULT = "(clause - {-literal}) | (reason - {literal})"
LEVEL = "max((level for level in levels if level < max(levels)), default=0)"

WRONG = [
    [
        (") | (", ") & (", "It lacks -5"),
        ("(reason - {literal})", "reason", "It still has 6"),
        (RESULT, "(clause - {literal}) | (reason - {-literal})", "It still has -6"),
        (") | (", ") ^ (", "It lacks -4"),
        (RESULT, "{x for x in clause | reason if abs(x) != literal}", "drops both -2 and 2"),
        (RESULT, "{x for x in clause | reason if -x not in clause | reason}", "It lacks -2"),
        ("(reason - {literal})", "{-x for x in reason - {literal}}", "It has 4, which is in neither clause"),
        (RESULT, "(clause - {-literal}).update(reason - {literal})", "must return a set of literals"),
    ],
    [
        ("{-2, -4}", "{2, 4}", "holds the negations of the literals"),
        ("{-2, -4}", "{-2, -4, -5}", "it has 2 literals of level 2"),
        ("{-2, -4}", "{-4}", "dropped a literal that no step"),
        ("{-2, -4}", "{-5, -6}", "it has 2 literals of level 2"),
        ("{-2, -4}", "{-1, -4}", "never reaches -1"),
        ("{-2, -4}", "{-2, -3}", "3 is not the first unique implication point"),
        ("{-2, -4}", '"¬2 ∨ ¬4"', "Give a set of literals"),
    ],
    [
        (LEVEL, "max(levels)", "must leave the level of the conflict"),
        (LEVEL, "min(levels)", "gives `2`, but the right number is 5"),
        (LEVEL, "sorted(levels)[-2]", "The check calls `jump([4])`"),
        (LEVEL, "levels[-2] if len(levels) > 1 else 0", "gives `3`, but the right number is 5"),
        (LEVEL, "sorted([1, *levels])[-2]", "`jump([4])` gives `1`, but the right number is 0"),
        (LEVEL, "max(sorted([0, *levels])[-2] - 1, 0)", "gives `4`, but the right number is 5"),
    ],
]

RIGHT = [
    [(RESULT, "[x for x in [*clause, *reason] if abs(x) != abs(literal)]")],
    [("{-2, -4}", "[-4, -2]")],
    [(LEVEL, "sorted([0, *levels])[-2]")],
]
