import pytest


def test_each_outcome_has_its_exit_code(cli, tmp_path):
    assert cli("certify", 6, "--block", "a2", "-o", tmp_path, "--json").json["count"] == 3
    valid = cli("certify", 6, "--block", "a2", "--check", tmp_path)
    assert (valid.code, valid.out.splitlines()[-1]) == (0, "valid: exactly 3 solutions")
    rejected = cli("certify", 6, "--check", tmp_path, "--json")
    assert (rejected.code, rejected.json["valid"], rejected.json["count"]) == (1, False, None)
    assert cli("certify", 14, "-o", tmp_path, "--time-limit", 0.01).code == 3

    manifest = tmp_path / "certificate.json"
    manifest.write_text(manifest.read_text().replace('"encoding_version": ', '"encoding_version": -'))
    older = cli("certify", 6, "--block", "a2", "--check", tmp_path)
    assert older.code == 3 and "not re-derived" in older.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one folder"),
        (["-o", "a", "--check", "a"], "give one folder"),
        (["--check", "nowhere"], "cannot read"),
        (["-o", "a", "--solver", "cpsat"], "only sat"),
        (["-o", "a", "--solver", "sat:engine=minisat22"], "no proofs"),
        (["-o", "a", "--model", "golomb"], "--optimal"),
    ],
)
def test_bad_input(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    outcome = cli("certify", 4, *arguments)
    assert outcome.code == 2 and message in outcome.err
