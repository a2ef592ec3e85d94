WRONG = [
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
]
