"""Sends a model to MiniZinc text and reads it back, with its large numbers passed as data."""

import random
import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

from cp_queens.harness.verify.cases import Case, Tree
from cp_queens.inputs.gallery import load_model
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import brute_force
from cp_queens.questions.export import export
from cp_queens.questions.solve import solutions

LARGE = re.compile(r"\b\d{10,}\b")


def with_large_numbers(case: Case, chance: random.Random) -> Case:
    """One more constraint, which holds for the planted values. It changes its meaning if a number is cut."""
    weights = {x: chance.randint(2**32, 2**40) * chance.choice([1, -1]) for x in case.domains}
    terms = ", ".join(f"{weight} * {x}" for x, weight in weights.items())
    limit = sum(weight * case.planted[x] for x, weight in weights.items())
    added = Tree((f"(Sum([{terms}]) <= {limit})",), True)
    return replace(case, constraints=(*case.constraints, added), objective=None, wishes=())


def round_trip_fault(model: Model) -> str | None:
    """How the solutions differ after the round trip, if they do."""
    text = export(model, to="minizinc")
    numbers = list(dict.fromkeys(LARGE.findall(text)))
    text = LARGE.sub(lambda found: f"large[{numbers.index(found[0])}]", text)
    try:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            path = Path(folder, "model.mzn")
            path.write_text(f"array[0..{len(numbers) - 1}] of int: large;\n{text}", encoding="utf-8")
            copy = load_model(path, large=list(map(int, numbers)))
    except InputError as error:
        return f"it cannot be read back: {error}"
    found, known = set(solutions(copy, solver="backtrack")), set(brute_force(model))
    for solution in sorted(found ^ known, key=str):
        return f"it {'loses' if solution in known else 'gains'} {solution}"
    return None
