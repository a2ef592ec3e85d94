"""SEND + MORE = MONEY, where each letter is a different digit."""

from cp_queens import AllDifferent, Model, Solution, Sum


def build() -> Model:
    model = Model("send_more")
    digit = {letter: model.int_var(letter, range(10)) for letter in "SENDMORY"}

    def number(word: str) -> Sum:
        return Sum(10**place * digit[letter] for place, letter in enumerate(reversed(word)))

    model.add(AllDifferent(digit.values()), digit["S"] > 0, digit["M"] > 0)
    model.add(number("SEND") + number("MORE") == number("MONEY"), name="SEND + MORE = MONEY")
    return model


def show(solution: Solution) -> str:
    return "".join(str(solution.get(character, character)) for character in "SEND + MORE = MONEY")
