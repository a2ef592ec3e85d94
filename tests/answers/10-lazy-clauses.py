ATTACKS = "c == column or abs(c - column) == abs(r - row)"
LEARNT = "(y <= 4) | (v <= 2)"

WRONG = [
    [
        ("limit // factor", "limit / factor", "`` 1*x + 1*y <= 2.5 ``. All its numbers must be whole"),
        ("limit // factor", "-(-limit // factor)", "`` 1*x + 1*y <= 3 ``. That adds the solution x = 0, y = 3"),
        ("limit // factor", "round(limit / factor)", "`` 1*x + 2*y <= 4 ``. That adds the solution"),
        ("limit // factor", "int(limit / factor)", "`` 1*x - 2*y <= -1 ``. That adds the solution"),
        ("limit // factor", "(limit - 1) // factor", "`` 1*x + 1*y <= 1 ``. That loses the solution"),
        ("gcd(*weights)", "gcd(*weights, limit)", "still have the common factor 2"),
        ("gcd(*weights)", "min(weights)", "You turn `` 4*x + 6*y <= 9 `` into `` 1*x + 1*y <= 2 ``"),
    ],
    [
        (ATTACKS, "c == column", "But (1, 3) attacks the square along a diagonal"),
        ("c == column or ", "", "attacks the square along a column"),
        ("abs(c - column) == abs(r - row)", "c - column == r - row", "(3, 1), you return `` (2, 0) ``"),
        ("in placed", "in reversed(placed)", "placed earlier"),
        ("in placed", "in sorted(placed)", "so does (6, 1), placed earlier"),
        ("return r, c", "return r", "as a pair (row, column)"),
        (ATTACKS, "c != column", "does not attack the square"),
    ],
    [
        ("j != i and ", "", "is still a solution"),
        (" and low > 0", "", "`x[2] ≥ 0` is always true"),
        ("limit - sum(atoms.values())", "limit - max(atoms.values())", "add up to at least 3"),
        ("limit - sum(atoms.values())", "limit - sum(atoms.values()) - 1", "`` x = [7, 2, 1] `` is still a solution"),
        ("()), atoms", "()), dict(enumerate(lows))", "`x[0]` itself is not needed"),
        ("()), atoms", "()), {j: low - 1 for j, low in atoms.items()}", "do not force the bound"),
        ("()), atoms", "()), {j: low + 1 for j, low in atoms.items()}", "`x[1] ≥ 3` is not known to be true"),
        ("()), atoms", "()), list(atoms)", "as a dict"),
    ],
    [
        (LEARNT, "(y >= 5) | (v >= 3)", "true for `` y = 5, v = 3 ``"),
        (LEARNT, "(y <= 5) | (v <= 3)", "does not rule out this conflict"),
        (LEARNT, "(y <= 4) & (v <= 2)", "removes the solution"),
        (LEARNT, "v <= 2", "removes the solution"),
        (LEARNT, "(y <= 4) | (v <= 2) | (w <= 3)", "more than one atom of the last level"),
        (LEARNT, "(y <= 4) | (u <= 1)", "goes back to `u`"),
        (LEARNT, "(x <= 2) | (v <= 2)", "names `x`. The solver replaces only"),
        (LEARNT, "(y != 5) | (v != 3)", "Negate the atoms of the table"),
        (LEARNT, "(y <= 4) | (w <= 3)", "removes the solution `` x = 0, y = 5, u = 0, v = 1, w = 4 ``"),
    ],
]

RIGHT = [
    [
        ("limit // factor", "(limit - limit % factor) / factor"),
        ("[weight // factor for weight in weights]", "tuple(weight / factor for weight in weights)"),
    ],
    [(ATTACKS, "column in (c, c + row - r, c - row + r)"), ("return r, c", "return [r, c]")],
    [("limit - sum(atoms.values())", "limit - sum(lows) + lows[i]")],
    [(LEARNT, "~((v >= 3) & (y >= 5))"), (LEARNT, "(v < 3) | (y < 5)")],
]
