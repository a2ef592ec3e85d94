import os
import subprocess
import sys

import pytest

from cp_queens import Element, load_model, queens
from cp_queens.harness.bench.configurations import configurations
from cp_queens.harness.bench.fingerprint import model_fingerprint

USERS_FILE = """
from dataclasses import dataclass
from cp_queens import Constraint, Predicate, queens
from neighbour_rules import allowed

WORDS = {"one", "two", "three", "four"}

def below(limit):
    return lambda value: value < limit + len(WORDS) and allowed(value)

class Apart(Constraint):
    def __init__(self, terms, gap):
        self.terms, self.gap = terms, gap
    def holds(self, values):
        return abs(values[0] - values[1]) > self.gap

def build(n):
    model = queens(n)
    model.add(Apart(model["q"][:2], 1))
    model.maximize(Predicate(below(2), [model["q"][0]]))
    return model

@dataclass
class Mine:
    name: str = "mine"
    effort: int = 10
    def solutions(self, model, deadline):
        return [] if self.effort else self.solutions(model, deadline)
"""


@pytest.fixture
def path(tmp_path):
    rules = "import limits\ndef allowed(value):\n    return value not in (7, limits.BANNED)\n"
    (tmp_path / "neighbour_rules.py").write_text(rules)
    (tmp_path / "limits.py").write_text("BANNED = 8\n")
    (tmp_path / "mine.py").write_text(USERS_FILE)
    return tmp_path / "mine.py"


def fingerprints(path):
    return {"model": model_fingerprint(load_model(path, 4)), "solver": configurations([path])[0].fingerprint}


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("mine.py", "value < limit", "value > limit", ["model"]),
        ("mine.py", "below(2)", "below(3)", ["model"]),
        ("mine.py", '"four"', '"four", "five"', ["model"]),
        ("mine.py", "> self.gap", ">= self.gap", ["model"]),
        ("mine.py", "[:2], 1)", "[:2], 2)", ["model"]),
        ("neighbour_rules.py", "(7,", "(1,", ["model", "solver"]),
        ("limits.py", "8", "1", ["model", "solver"]),
        ("mine.py", "int = 10", "int = 20", ["solver"]),
        ("mine.py", "return [] if", "return () if", ["solver"]),
        ("mine.py", "WORDS = {", "WORDS =  {", []),
    ],
)
def test_a_change_in_users_code_changes_its_fingerprint(path, file, old, new, changed):
    before, edited = fingerprints(path), path.with_name(file)
    edited.write_text(edited.read_text().replace(old, new))
    assert [name for name, after in fingerprints(path).items() if after != before[name]] == changed


def test_another_process_finds_the_same_fingerprints(path):
    program = (
        "import sys; from cp_queens import load_model; from cp_queens.harness.bench.benchmark import configurations;"
        "from cp_queens.harness.bench.fingerprint import model_fingerprint;"
        "print(model_fingerprint(load_model(sys.argv[1], 4)), configurations([sys.argv[1]])[0].fingerprint)"
    )
    found = subprocess.check_output([sys.executable, "-c", program, path], env=os.environ | {"PYTHONHASHSEED": "7"})
    assert found.decode().split() == list(fingerprints(path).values())


def test_a_change_too_deep_to_be_printed_changes_the_fingerprint():
    def chain(start):
        model = queens(4)
        term = model["q"][0] + start
        for _ in range(2000):
            term = Element([1, 2, 3, 0], term)
        return model_fingerprint(model.given(term == 0))

    assert chain(0) == chain(0) != chain(1)
