import itertools
import json
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from cp_queens import AllDifferent, InputError, LimitError, Model, Predicate, Sat, Table, certify, load_model, queens
from cp_queens.harness.certify import checking, proving
from cp_queens.modelling.oracle import brute_force

SAMPLE = Path(__file__).parents[2] / "release" / "samples" / "certificate-v1"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("eight")
    assert certify(queens(8), output=folder).count == 92
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return Path(shutil.copytree(original, tmp_path / "certificate"))


def edit(path, change):
    path.write_text("".join(change(path.read_text().splitlines(keepends=True))))


def amend(folder, **changes):
    path = folder / "certificate.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def rejection(folder, model=None, **options):
    result = certify(model or queens(8), check=folder, **options)
    assert (result.valid, result.count) == (False, None)
    return result.problem


def test_a_check_runs_no_solver(folder, monkeypatch):
    monkeypatch.setattr("pysat.solvers.Solver", None)
    result = certify(queens(8), check=folder)
    assert (result.valid, result.count, result.complete, len(result.passed)) == (True, 92, True, 3)


def test_a_removed_solution_is_rejected_however_well_the_rest_is_forged(folder):
    edit(folder / "solutions.jsonl", lambda lines: lines[:-1])
    assert "lists 91" in rejection(folder)
    amend(folder, count=91)
    assert "836 clauses" in rejection(folder)
    amend(folder, model_clauses=745)
    assert "foreign clause" in rejection(folder)
    amend(folder, model_clauses=744)
    edit(folder / "formula.cnf", lambda lines: lines[:-1])
    assert "proof.drup" in rejection(folder)


@pytest.mark.parametrize(
    ("added", "reason"),
    [
        ('{"q": [0, 1, 2, 3, 4, 5, 6, 7]}', "breaks AllDifferent"),
        ('{"q":[0,4,7,5,2,6,1,3]}', "repeats line 1"),
        ('{"q": [8, 12, 15, 13, 10, 14, 9, 11]}', "outside its domain"),
        ('{"q": [0, 4, 7, 5, 2, 6, 1, 3.0]}', "not an assignment"),
        ('{"x": [0, 4, 7, 5, 2, 6, 1, 3]}', "not an assignment"),
        ("null", "not an assignment"),
    ],
)
def test_an_added_solution_is_rejected(folder, added, reason):
    edit(folder / "solutions.jsonl", lambda lines: [*lines, added])
    amend(folder, count=93)
    assert reason in rejection(folder)


def test_a_smuggled_clause_is_rejected(folder):
    edit(folder / "formula.cnf", lambda lines: [*lines, "-1 0\n"])
    assert "837 clauses" in rejection(folder)
    amend(folder, model_clauses=745)
    assert "foreign clause (-1)" in rejection(folder)


@pytest.mark.parametrize("kept", [0, 0.5, 0.999])
def test_a_truncated_proof_is_rejected(folder, kept):
    edit(folder / "proof.drup", lambda lines: lines[: int(kept * len(lines))])
    assert "ends before" in rejection(folder)


@pytest.mark.parametrize(
    ("proof", "reason"), [("0\n", "does not follow"), ("1 2", "damaged"), ("99999999999 0\n0\n", "out of range")]
)
def test_a_false_proof_is_rejected(folder, proof, reason):
    (folder / "proof.drup").write_text(proof)
    assert reason in rejection(folder)


def test_another_model_or_a_missing_file_is_rejected(folder):
    assert "not an assignment" in rejection(folder, queens(9))
    loose = queens(8)
    assert "foreign clause" in rejection(folder, loose.keeping(loose.constraints[:2]))
    (folder / "formula.cnf").unlink()
    assert "missing" in rejection(folder)


def test_a_claim_in_an_older_encoding_is_proved_again(folder, monkeypatch):
    monkeypatch.setattr(checking, "ENCODING_VERSION", 99)
    assert "proved again" in certify(queens(8), check=folder).passed[-1]
    weaker = queens(8).keeping([])
    assert "does not list" in certify(weaker, check=folder).problem


def test_under_a_later_encoding_the_rest_is_still_checked(folder, monkeypatch):
    monkeypatch.setattr(checking, "ENCODING_VERSION", 1)
    result = certify(queens(8), check=folder)
    assert (result.valid, result.count, result.complete, len(result.passed)) == (None, None, False, 2)
    assert "not re-derived" in result.problem
    edit(folder / "proof.drup", lambda lines: lines[:100])
    assert "ends before" in rejection(folder)


def test_a_stored_certificate_of_format_1_still_opens():
    result = certify(queens(5), check=SAMPLE)
    assert result.valid and "10 listed" in result.passed[0] and "refutes" in result.passed[1]


def mixed():
    model = Model()
    x, b = model.int_vars("x", 3, [-2, 0, 1, 5]), model.bool_var("b")
    model.int_var("free", range(2))
    model.add(b.implies(x[0] // x[1] == 1), ~Table(x[:2], [[0, 0]]), Predicate(lambda u, v: u != 5 * v, x[1:]))
    return model


def wide():
    model = Model()
    model.add(abs(model.int_var("x", range(-1100, 1100))) + model.bool_var("b") == 700)
    return model


def pigeons():
    model = Model()
    model.add(AllDifferent(model.int_vars("x", 3, range(2))))
    return model


SOLVERS = ["sat", "sat:engine=glucose4,amo=ladder,implied=false"]
SOLVERS += [] if sys.platform == "win32" else ["sat:engine=cadical300"]
MODELS = [mixed(), pigeons(), Model(), queens(1), queens(3), queens(5)]


@pytest.mark.parametrize(("model", "solver"), [*itertools.product(MODELS, SOLVERS), (wide(), "sat")], ids=repr)
def test_any_model_is_certified_with_its_true_count(model, solver, tmp_path):
    expected = sum(1 for _ in brute_force(model))
    assert certify(model, output=tmp_path, solver=solver).count == expected
    assert certify(model, check=tmp_path).count == expected


def test_the_checker_says_which_question_is_answered(tmp_path):
    model = mixed()
    expected = len({solution["x"] for solution in brute_force(model)})
    certify(model, output=tmp_path, over=["x"])
    assert certify(model, check=tmp_path, over=["x"]).count == expected
    assert "over ['x']" in rejection(tmp_path, model)


def test_the_best_solutions_are_proved_to_be_best(tmp_path):
    model = queens(6)
    model.maximize(model["q"][0])
    certify(model, output=tmp_path, optimal=True)
    assert certify(model, check=tmp_path, optimal=True).count == 1
    certify(model.given(model["q"][0] < 4), output=tmp_path, optimal=True)
    assert "formula.cnf" in rejection(tmp_path, model, optimal=True)


def test_a_users_encoding_is_re_derived_only_from_its_function(tmp_path):
    def chain(literals, new):
        seen = [new() for _ in literals]
        yield from ([-literal, flag] for literal, flag in zip(literals, seen))
        for (flag, _), (later, literal) in pairwise(zip(seen, literals)):
            yield from ([-flag, later], [-flag, -literal])

    assert certify(queens(6), output=tmp_path, solver=Sat(amo=chain)).count == 4
    assert certify(queens(6), check=tmp_path, solver=Sat(amo=chain)).valid
    assert "function chain" in certify(queens(6), check=tmp_path).problem


def test_a_certificate_checks_in_another_process(tmp_path):
    certify(load_model("costas", 5), output=tmp_path)
    command = [sys.executable, "-m", "cp_queens", "certify", "5", "--model", "costas", "--check", tmp_path]
    assert "valid: exactly 40 solutions" in subprocess.check_output(command, text=True)


def test_files_saved_on_windows_still_check(folder):
    for path in folder.iterdir():
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert certify(queens(8), check=folder).valid


@pytest.mark.parametrize("name", ["certificate.json", "solutions.jsonl", "formula.cnf", "proof.drup"])
def test_files_in_another_encoding_are_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_text().encode("utf-16"))
    with pytest.raises(InputError, match=f"{name} is not UTF-8"):
        certify(queens(8), check=folder)


def test_a_cut_off_run_leaves_the_old_certificate(folder):
    result = certify(queens(14), output=folder, time_limit=0.05)
    assert (result.count, result.complete) == (None, False)
    assert certify(queens(8), check=folder, time_limit=0).valid is None
    assert certify(queens(8), check=folder).valid


def test_refusals(folder, monkeypatch):
    amend(folder, version=2)
    with pytest.raises(InputError, match="format version 2"):
        certify(queens(8), check=folder)
    (folder / "certificate.json").unlink()
    (folder / "cp-queens-checksums.json").unlink()
    with pytest.raises(InputError, match="is not from cp-queens"):
        certify(queens(8), output=folder)
    monkeypatch.setattr(proving, "MAX_SOLUTIONS", 3)
    with pytest.raises(LimitError):
        certify(queens(6), output=folder / "inner")
    monkeypatch.setitem(sys.modules, "dratify", None)
    with pytest.raises(InputError, match=r"\.\[certify\]"):
        certify(queens(8), check=folder)
