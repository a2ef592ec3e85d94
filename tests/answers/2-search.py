"""Other answers to lesson 2, as changes to the worked answers: (old, new, words of the feedback) or (old, new)."""

SQUARES = '["a4", "f4", "a3", "c3", "c2", "e2", "a1", "c1", "e1", "f1"]'

WRONG = [
    [
        ('"a3", ', '"a3", "e3", ', "e3 is on a diagonal of the queen on b6"),
        ('"a3", ', '"a3", "b3", ', "b3 is in the column of the queen on b6"),
        ('"a4", ', '"f5", "a4", ', "f5 is in the row of the queen on d5"),
        ('"c2", ', '"a2", "c2", ', "a2 is on a diagonal of the queen on d5"),
        ('"c3", ', "", "c3 is missing"),
        (SQUARES, "10", "Give a list of squares"),
        ('"a1", "c1", "e1", "f1"', '"a0", "c0", "e0", "f0"', "a0 is off the board"),
    ],
    [
        ("return all", "return any", "rejects `` q[0] = 0 ``"),
        ("if all", "if any", "needs the value of `` q[1] ``"),
        ("return all", "return not all", "rejects `` q[0] = 0 ``"),
        ("return all", "all", "returns `None`"),
        (
            "all(x in assignment for x in c.scope)",
            "len(assignment) == len(model.variables)",
            "already breaks `` q[0] != q[1] ``",
        ),
        (
            "all(x in assignment for x in c.scope)",
            "len(c.scope) == 2 and all(x in assignment for x in c.scope)",
            "already breaks `` x + y == z ``",
        ),
        (
            "return all(constraint.evaluate(assignment) for constraint in ready)",
            "for constraint in ready:\n        return constraint.evaluate(assignment)\n    return True",
            "already breaks `` abs(q[0] - q[1]) != 1 ``",
        ),
        (
            "return all(constraint.evaluate(assignment) for constraint in ready)",
            "return all(len(set(assignment.values())) == len(assignment) and c.evaluate(assignment) for c in ready)",
            "rejects `` x = 0, y = 0 ``",
        ),
    ],
    [
        ("order=smallest", "order=middle", "order must be one of"),
        ("arc", "forward", "Stronger inference finds the dead ends earlier"),
        ("order=smallest,", "", "not the row with the smallest domain"),
        (",values=least_constraining", "", "does not try the least constraining value"),
        ("values=", "value=", "has no option 'value'"),
        (",order=smallest,", " order=smallest ", "not 'arc order=smallest"),
    ],
]

RIGHT = [
    [(SQUARES, '{"F1", "E1", "C1", "A1", "E2", "C2", "C3", "A3", "F4", "A4"}')],
    [
        (
            "all(x in assignment for x in c.scope)",
            "set(c.scope) <= set(assignment) and list(assignment)[-1] in set(c.scope)",
        )
    ],
    [("smallest", "dom_wdeg"), ("inference=arc", "alldifferent=matching")],
]
