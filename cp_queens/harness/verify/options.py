"""Random values for a solver's options, so that one run of `verify` tries them all, and their combinations."""

import random
import warnings
from collections.abc import Mapping
from dataclasses import replace

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.notation import parse_value
from cp_queens.solvers.contract import Solver, spell
from cp_queens.solvers.options import describe
from cp_queens.solvers.registry import is_built_in


def random_options(solver: Solver, chance: random.Random) -> dict[str, object]:
    """A value for each option that has a list of choices, and that is still at its default."""
    options = describe(type(solver))["options"] if is_built_in(solver) and not solver.delegates else []
    free = [each for each in options if each["choices"] and spell(getattr(solver, each["name"])) == each["default"]]
    while True:
        drawn: dict[str, object] = {each["name"]: parse_value(chance.choice(each["choices"])) for each in free}
        try:
            with_options(solver, drawn)
        except InputError:  # these values do not go together
            continue
        return drawn


def with_options(solver: Solver, options: Mapping[str, object]) -> Solver:
    with warnings.catch_warnings(action="ignore"):  # a combination that does nothing is tried too
        return replace(solver, **options) if options else solver  # type: ignore[type-var]
