WRONG = [
    [("10", "9", "power"), ("10", "999", "order encoding"), ("10", "3", "too low")],
    [("v + 2", "v + 1", "allow"), ("range(6)", "range(1, 6)", "allow"), ("v + 2", "v + 3", "forbid")],
    [("log", "order", "Not yet"), ("log", "binary", "log"), ("log", "direct", "Not yet")],
]
