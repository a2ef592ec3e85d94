"""Other answers to lesson 1, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

WRONG = [
    [
        ("abs(q[i] - q[j])", "q[j] - q[i]", "share a diagonal"),
        ("!= j - i", "!= 1", "break abs(q[0] - q[2]) != 1"),
        ("range(i + 1, n)", "range(i + 1, n - 1)", "share a diagonal"),
        ("!= j - i", "!= i - j", "share a diagonal"),
        ("    model.add(AllDifferent(q))\n", "", "share a column"),
        ("range(i + 1, n)", "range(i, n)", "breaks abs(q[0] - q[0]) != 0"),
        ("!= j - i", "> j - i", "break abs(q[0] - q[2]) > 2"),
        ("    return model\n", "", "`mine(4)` gives `None`. It must return a model"),
    ],
    [
        ("% n", "% (n - 1)", "break AllDifferent([q[0] % 6"),
        (", AllDifferent((q - rows) % n)", "", "no shared falling diagonal on the torus"),
        (
            "(q + rows) % n), AllDifferent((q - rows) % n",
            "q % n + rows), AllDifferent(q % n - rows",
            "diagonal on the torus",
        ),
        ("% n", "% 7", "Take n = 5. Your model forbids"),
        ("(q - rows) % n", "abs(q - rows) % n", "break AllDifferent([abs(q[0]) % 7"),
        ("% n", "// n", "break AllDifferent([q[0] // 7"),
    ],
    [
        ("    model.add(abs(q[i] - q[i + 2]) != 1 for i in range(n - 2))\n", "", "Take n = 6. Your model allows"),
        ("abs", "", "Take n = 6. Your model allows"),
        ("range(n - 1)", "range(n - 2)", "Take n = 11. Your model allows"),
        ("range(n - 1)", "range(n)", "IndexError: index 4 is out of bounds"),
        ("!= 1", "!= 2", "Take n = 6. Your model allows"),
        ("!= 2", "!= 3", "Take n = 6. Your model allows"),
        ("range(n - 2)", "range(1, n - 2)", "Take n = 10. Your model allows"),
    ],
    [
        ("NSW-V", "NT-V", "NT-V is not a border"),
        ("NSW-V", "V-T", "V-T is not a border"),
        ("NSW-V", "SA-V", "two neighbours are both"),
        ("NSW-V", "NSW-VIC", "VIC is not a region"),
        ('"NSW-V"', '("NSW", "V")', "Write `('NSW', 'V')` as one string"),
        ('"Q-SA", "NSW-V"', '"Q-SA" "NSW-V"', "Write `'Q-SANSW-V'` as one string"),
        ('"Q-SA", ', "", "two neighbours are both"),
    ],
]

RIGHT = [
    [
        ("abs(q[i] - q[j]) != j - i", "q[i] + i != q[j] + j, q[i] - i != q[j] - j"),
        (
            "range(n))\n    model.board = Board.of_columns(q)",
            "range(1, n + 1))\n    model.board = Board.of_columns(q - 1)",
        ),
    ],
    [
        (
            "AllDifferent((q + rows) % n), AllDifferent((q - rows) % n)",
            "(q[i] - q[j]) % n != d for i in rows for j in range(i) for d in (i - j, n - i + j)",
        )
    ],
    [("!= 1", "> 2"), ("abs(q[i] - q[i + 2]) != 1 for i in range(n - 2)", "q[2:] != q[:-2] + 1, q[2:] != q[:-2] - 1")],
    [("NSW-V", "v - nsw")],
]
