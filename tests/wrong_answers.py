"""Plausible wrong answers to each exercise, as changes to its worked answer: (old, new, words of the feedback)."""

MODEL = "model"
WRONG = {
    "1-modelling": [
        [("abs(m[i] - m[j])", "m[j] - m[i]", MODEL), ("!= j - i", "!= 1", MODEL), ("i + 1, 6", "i + 1, 5", MODEL)],
        [("% 7", "% 6", MODEL), (", AllDifferent((t - ranks) % 7)", "", MODEL), ("% 7", "", MODEL)],
        [("!= 2", "!= 1", MODEL), ("range(8)", "range(0)", MODEL), ("abs", "", MODEL)],
        [
            ('"NSW-V"', '"NT-V"', "NT-V is not a border"),
            ('"NSW-V"', '"V-T"', "T-V is not"),
            ("NSW-V", "SA-V", "missing"),
        ],
    ],
    "2-search": [
        [("+ 4", "+ 3", "too low"), ("+ 4", "+ 6", "diagonals"), ("2 + 2 + 2 + 4", "[2, 2, 2, 4]", "whole number")],
        [
            ("return all", "return any", "Not yet"),
            ("if all", "if any", "has no value yet"),
            ("return all", "return not all", "missed"),
        ],
        [
            ("order=smallest,", "order=middle,", "order"),
            ("arc,order=smallest,values=least_constraining", "forward,order=smallest", "nodes"),
            ("options = ", "options = 'speed=1,' + ", "no option"),
        ],
    ],
    "3-sat": [
        [
            (" // 2", "", "each pair once"),
            ("1, 2, 3, 4, 5, 4, 3, 2, 1", "5", "shorter diagonals"),
            ("k - 1", "k + 1", "pairs"),
        ],
        [
            ("yield [-earlier, so_far]", "pass", "allow"),
            ("[-earlier, -literal]", "[-so_far, -literal]", "forbid"),
            ("[-literal, so_far]", "[literal, -so_far]", "allow"),
        ],
        [("[:2]", "[:1]", "cover 6 of"), ("[:2]", "[:3]", "lists 120"), ("[:2]", "[2:]", "exactly once")],
    ],
    "4-paradigms": [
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
    ],
    "5-extending": [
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
            ('repair(requests, keep=["Ann"]).dropped', new, words)
            for new, words in [
                ('["Cai"]', "Ann and Ben"),
                ('["Ann"]', "must stay"),
                ('["Ben", "Cai", "Dee"]', "enough to drop 2"),
            ]
        ],
    ],
    "6-propagation": [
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
    ],
    "7-clause-learning": [
        [
            (") | (", ") & (", "must give"),
            ("(reason - {literal})", "reason", "must give"),
            ("{-literal}", "{literal}", "must give"),
        ],
        [
            ("{-2, -4}", "{2, 4}", "does not follow"),
            ("{-2, -4}", "{-2, -4, -5}", "follows"),
            ("{-2, -4}", "{-4}", "does not follow"),
        ],
        [("5", "9", "leave the level"), ("5", "3", "all but one"), ("5", "2", "too low")],
    ],
    "8-encodings": [
        [("10", "9", "power"), ("10", "999", "order encoding"), ("10", "3", "too low")],
        [("v + 2", "v + 1", "allow"), ("range(6)", "range(1, 6)", "allow"), ("v + 2", "v + 3", "forbid")],
        [("log", "order", "Not yet"), ("log", "binary", "log"), ("log", "direct", "Not yet")],
    ],
    "9-scheduling": [
        [("<= b", "< b", MODEL), (") | (", ") & (", MODEL), ("b + 2", "b + 3", MODEL)],
        [("3 + 10", "4 + 10", "another job"), ("3 + 10", "10", "only the work"), ("3 + 10", "11", "add up")],
        [
            (".sum()", ".max()", "your objective is"),
            ("[:, -1]", "", "your objective is"),
            ("minimize", "maximize", "maximises"),
        ],
    ],
}
