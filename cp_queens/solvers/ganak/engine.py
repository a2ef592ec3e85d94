"""What runs in Ganak's process. Nothing can interrupt a count, so a time limit kills that process."""

from collections.abc import Callable, Sequence

import pyganak


class Engine:
    def __init__(self, send: Callable[[str, object], None], folder: str) -> None:
        self._send = send

    def count(self, variables: int, clauses: Sequence[Sequence[int]], shown: Sequence[int]) -> None:
        """Ganak takes an empty set of shown variables for all of them. So one more is shown, and is always true."""
        counter = pyganak.Counter()
        counter.new_vars(variables + 1)
        counter.add_clauses([*clauses, [variables + 1]])
        counter.set_sampling_set([*shown, variables + 1])
        self._send("count", counter.count())
