WRONG = [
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
]
