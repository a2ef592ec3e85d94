"""A certificate is checked against today's clauses. If one of these digests changes, raise `ENCODING_VERSION`."""

import hashlib
import json
from pathlib import Path

import pytest

from cp_queens import Sat
from cp_queens.harness.verify.cases import Case
from cp_queens.modelling.globals import GLOBALS
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.sat.encoding import ENCODING_VERSION

PINNED = json.loads((Path(__file__).parent / "samples" / "clauses.json").read_text())
DOMAINS = {"a": range(4), "b": range(-1, 3), "c": [0, 1, 3], "d": range(4), "p": None, "q": None}


def digest(text):
    """Of the constraint and of its negation, in each encoding."""
    models = [Case(DOMAINS, (each,)).build() for each in (text, f"~({text})")]
    solvers = [Sat(encoding=encoding) for encoding in ("auto", "direct", "order", "log")]
    clauses = [solver.encode_as_lowered(model, Deadline()).cnf.clauses for model in models for solver in solvers]
    return hashlib.sha256(json.dumps(clauses).encode()).hexdigest()[:16]


@pytest.mark.parametrize("text", PINNED["digests"])
def test_the_clauses_of_each_global_constraint_stay_the_same(text):
    assert (ENCODING_VERSION, digest(text)) == (PINNED["encoding"], PINNED["digests"][text])


def test_every_global_constraint_is_pinned():
    assert [kind for kind in GLOBALS if not any(f"{kind.__name__}(" in text for text in PINNED["digests"])] == []
