"""What a student's code has said about rows of values, and which rows a solver is likely to ask about next."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import accumulate, count, takewhile
from math import prod
from operator import mul, ne

PAGE = 512
RECENT = 8
FEWEST_AHEAD, MOST_AHEAD = 8, 4096

Row = tuple[int, ...]


class Truths:
    """The answer for each row of values. The first answer stands, so the code cannot say one thing and later another.

    There may be many millions of rows. Those that differ only in their last values share a page: an int with two bits
    for each row, which are 00 for unknown, 10 for false and 11 for true.
    """

    def __init__(self, domains: Sequence[Sequence[int]]) -> None:
        sizes = accumulate(map(len, reversed(domains)), mul)
        self._split = len(domains) - len(list(takewhile(lambda size: size <= PAGE, sizes)))
        self._pages: dict[Row, int] = {}
        self._shifts: dict[Row, int] = defaultdict(count(step=2).__next__)
        self._domains, self._recent, self._earned = domains, deque[Row](maxlen=RECENT), 0

    def get(self, row: Row) -> bool | None:
        bits = self._pages.get(row[: self._split], 0) >> self._shifts[row[self._split :]] & 0b11
        return bits == 0b11 if bits else None

    def add(self, row: Row, truth: bool) -> None:
        page, shift = self._pages.get(first := row[: self._split], 0), self._shifts[row[self._split :]]
        if not page >> shift & 0b11:
            self._pages[first] = page | (0b11 if truth else 0b10) << shift

    def note(self, row: Row) -> None:
        """Each row that a solver needs earns two guesses. So the code runs at most three times as often as needed."""
        self._recent.append(row)
        self._earned += 2

    def likely_next(self) -> list[Sequence[int]]:
        """Some values for each term, or an empty list. The terms that have changed most often get the most values."""
        if self._earned < FEWEST_AHEAD or not self._domains:
            return []
        row, columns, earned = self._recent[-1], list(zip(*self._recent)), min(self._earned, MOST_AHEAD)
        changes = [sum(map(ne, column, column[1:])) for column in columns]
        order = sorted(range(len(row)), key=lambda i: (-changes[i], -i))
        chosen: list[Sequence[int]] = [[int(value)] for value in row]
        most, first = earned, order[0]
        # Once the first term has been through its values, these show what a search has left of the domains.
        left = {*row[first:], *(value for column, changed in zip(columns, changes) if changed for value in column)}
        is_known = len(set(columns[first])) <= changes[first]
        for i in order:
            values = self._domains[i]
            if is_known and values == self._domains[first]:
                values = sorted(map(int, {*left, row[i]}))
            start = bisect_left(values, row[i]) if len(values) > most else 0
            chosen[i] = values[start : start + most] or chosen[i]
            if (most := most // len(values)) <= 1:
                break
        self._earned = earned - prod(map(len, chosen))
        return chosen
