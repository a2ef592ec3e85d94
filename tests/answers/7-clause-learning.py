WRONG = [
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
]
