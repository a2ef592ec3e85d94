LOW = "max(bound for _, bound in pairs if bound is not None)"
STAYS = "q[row] == column for row, column in enumerate(columns) if column not in free"
WINDOW = "(times < end) & (times + duration > begin)"

WRONG = [
    [
        ("max(bound", "min(bound", "no makespan is below 363"),
        ("min(objective", "max(objective", "has a schedule of 409"),
        ("low, high", "high, low", "Your low end is above your high end"),
        (LOW, "min(pairs)[1]", "from 350 to 409"),
        ("objective for objective, _ in pairs if objective is not None", "o or 0 for o, _ in pairs", "from 278 to 0"),
        ("return low,", "return low + 1,", "The optimum could be 363"),
        ("low, high", "low, high - 1", "The optimum could be 409"),
        (" if bound is not None", "", "'NoneType' and 'int'"),
    ],
    [
        ("column not in free", "row not in free", "`` q[0] == 4 `` forbids (5, 2, 0, 3, 6, 4, 1)"),
        ("column not in free", "column in free", "in which only queens of the free columns have moved"),
        ("q[row] == column", "q[column] == row", "`` q[4] == 2 `` forbids the current solution"),
        ("q[row] == column", "q[row] != column", "`` q[2] != 4 `` forbids the current solution"),
        (
            STAYS,
            "q[row] != column if column in free else q[row] == column for row, column in enumerate(columns)",
            "`` q[0] != 0 `` forbids the current solution",
        ),
        ("q[row] == column", "q[row] >= column", "which is not free"),
    ],
    [
        ("times < end", "times <= end", "runs from 8 to 9. You free it"),
        ("duration > begin", "duration >= begin", "runs from 0 to 4. You free it"),
        (WINDOW, "(times >= begin) & (times + duration <= end)", "runs from 0 to 5. You keep it"),
        (WINDOW, "(times + duration > begin) & (times + duration <= end)", "runs from 0 to 9. You keep it"),
        (") & (", ") | (", "runs from 0 to 1. You free it"),
        (WINDOW, f"~({WINDOW})", "spends no time in the window"),
        (WINDOW, f"times[{WINDOW}]", "the same shape as `times`"),
    ],
    [
        (" and found < best", "", "attempt 3 starts from 95, but the best makespan so far is 90"),
        ("found < best", "found <= best", "goes on, although the last 3 attempts"),
        ("found < best", "found > best", "attempt 2 starts from 100"),
        ("best, failures = found, 0", "best = found", "stops after 4 of them"),
        ("failures < patience", "failures <= patience", "goes on, although the last 2 attempts"),
        ("        else:", "        elif found is not None:", "`` [None, None] ``. Your search goes on"),
        ("found is not None and ", "", "'NoneType' and 'int'"),
        ("return best", "return found", "You return `` 88 ``, but the best makespan is 80"),
    ],
]

RIGHT = [
    [(LOW, "sorted(bound or 0 for _, bound in pairs)[-1]"), ("return low, high", "return [low, high]")],
    [(STAYS, "q[columns.index(c)] == c for c in set(columns) - set(free)")],
    [(WINDOW, "np.minimum(times + duration, end) > np.maximum(times, begin)")],
    [("found is not None and found < best", "(found or best) < best")],
]
