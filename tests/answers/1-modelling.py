WRONG = [
    [("abs(m[i] - m[j])", "m[j] - m[i]", "model"), ("!= j - i", "!= 1", "model"), ("i + 1, 6", "i + 1, 5", "model")],
    [("% 7", "% 6", "model"), (", AllDifferent((t - ranks) % 7)", "", "model"), ("% 7", "", "model")],
    [("!= 2", "!= 1", "model"), ("range(8)", "range(0)", "model"), ("abs", "", "model")],
    [('"NSW-V"', '"NT-V"', "NT-V is not a border"), ('"NSW-V"', '"V-T"', "T-V is not"), ("NSW-V", "SA-V", "missing")],
]
