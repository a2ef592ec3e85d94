"""clingo. This file is run in the library's process."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import clingo

REPORT_SECONDS = 0.02


class Clingo:
    def __init__(self, send: Callable[[str, object], None], folder: str) -> None:
        self.send = send

    def load(self, problem: Any, options: dict[str, Any]) -> None:
        program, names, self.bases, self.offset = problem
        arguments = ["--warn=none", f"--seed={options['seed'] + 1}", f"--opt-strategy={options['strategy']}"]
        self.control: Any = clingo.Control([*arguments, "--eq=0"])  # merging equivalent atoms can lose answers
        self.control.add(program)
        self.control.ground()
        self.last_cost: int | None = None
        places = {name: place for place, name in enumerate(names)}

        @cache
        def meaning(atom: Any) -> tuple[int, int]:
            """The place of a variable, and what this atom adds to it."""
            variable, *amount = atom.arguments
            return places[str(variable)], amount[0].number if amount else 1

        self.meaning = meaning

    def first(self, restrictions: list[tuple[str, bool]], keep: bool) -> dict[str, int]:
        assumptions = [(clingo.parse_term(atom), truth) for atom, truth in restrictions]
        return self._solve(self._report, models=1, opt_mode="enum", assumptions=assumptions)

    def enumerate(self) -> dict[str, int]:
        return self._solve(self._report, project="project")

    def count(self) -> dict[str, int]:
        unreported, due = 0, 0.0

        def tally(model: object) -> None:
            nonlocal unreported, due
            unreported += 1
            if time.monotonic() >= due:
                self.send("count", unreported)
                unreported, due = 0, time.monotonic() + REPORT_SECONDS

        counters = self._solve(tally, project="project")
        self.send("count", unreported)
        return counters

    def minimise(self) -> dict[str, int]:
        return self._solve(self._report, opt_mode="opt" if self.last_cost is None else f"opt,{self.last_cost}")

    def _solve(
        self,
        on_model: Callable[[Any], None],
        models: int = 0,
        opt_mode: str = "opt",
        project: str = "no",
        assumptions: Sequence[Any] = (),
    ) -> dict[str, int]:
        settings = self.control.configuration.solve
        settings.models, settings.opt_mode, settings.project = models, opt_mode, project
        self.control.solve(assumptions, on_model=on_model, on_unsat=self._report_bound)
        counters = self.control.statistics["solving"]["solvers"]
        return {"decisions": int(counters["choices"]), "conflicts": int(counters["conflicts"])}

    def _report(self, model: Any) -> None:
        row = list(self.bases)
        for place, amount in map(self.meaning, model.symbols(shown=True)):
            row[place] += amount
        self.last_cost = sum(model.cost)
        self.send("solution", tuple(row))

    def _report_bound(self, lower: Sequence[int]) -> None:
        self.send("bound", sum(lower) + self.offset)
