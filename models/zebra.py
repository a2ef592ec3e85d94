"""The zebra puzzle: five houses in a row, and fourteen clues. Each variable is the number of a house."""

from cp_queens import AllDifferent, Model, Solution

GROUPS = [
    ["red", "green", "ivory", "yellow", "blue"],
    ["English", "Spanish", "Ukrainian", "Norwegian", "Japanese"],
    ["coffee", "tea", "milk", "juice", "water"],
    ["OldGold", "Kools", "Chesterfield", "LuckyStrike", "Parliament"],
    ["dog", "snails", "fox", "horse", "zebra"],
]
SAME_HOUSE = [
    *(("English", "red"), ("Spanish", "dog"), ("coffee", "green"), ("Ukrainian", "tea")),
    *(("OldGold", "snails"), ("Kools", "yellow"), ("LuckyStrike", "juice"), ("Japanese", "Parliament")),
]
NEIGHBOURS = [("Chesterfield", "fox"), ("Kools", "horse"), ("Norwegian", "blue")]


def build() -> Model:
    model = Model("zebra")
    house = {name: model.int_var(name, range(1, 6)) for group in GROUPS for name in group}
    model.add(AllDifferent(house[name] for name in group) for group in GROUPS)
    model.add(house[a] == house[b] for a, b in SAME_HOUSE)
    model.add(abs(house[a] - house[b]) == 1 for a, b in NEIGHBOURS)
    model.add(house["green"] == house["ivory"] + 1, house["milk"] == 3, house["Norwegian"] == 1)
    return model


def show(solution: Solution) -> str:
    return "\n".join(f"{k}: {', '.join(name for name in solution if solution[name] == k)}" for k in range(1, 6))
