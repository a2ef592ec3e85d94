import os
import sys

from cp_queens.views import progress
from tests.system import needs

ONE = "--solver", "backtrack"


def test_sizes_share_one_table_and_one_verdict(cli):
    _, headings, *rows, verdict = cli("compare", "4..6", *ONE, "--solver", "sat").out.splitlines()
    assert headings.split() == ["N", "answer", "backtrack", "sat"]
    assert [row.split()[:2] for row in rows] == [["4", "2"], ["5", "10"], ["6", "4"]]
    assert verdict == "The solvers agree, and the published counts match."


def test_statistics_are_behind_a_flag(cli):
    assert "nodes=" not in cli("compare", 4, *ONE).out
    assert cli("compare", "4..5", *ONE, "--stats").out.count("nodes=") == 2


def test_a_disagreement_names_its_sizes(cli):
    outcome = cli("compare", "3..5", *ONE, "--against", "toroidal")
    assert outcome.code == 1 and "They DISAGREE at N = 4.\n\nN = 4: queens has a solution" in outcome.out


def test_ctrl_c_between_sizes_is_no_agreement(cli, tmp_path):
    source = "from cp_queens import queens\ndef build(n):\n    if n > 4: raise KeyboardInterrupt\n    return queens(n)"
    (path := tmp_path / "stop.py").write_text(source)
    outcome = cli("compare", "4..6", *ONE, "--model", path)
    assert outcome.code == 130 and "interrupted after N = 4" in outcome.out
    assert cli("compare", "4..6", *ONE, "--model", path, "--json").json["agree"] is None


@needs("openpty")
def test_a_terminal_gets_a_status_line(monkeypatch):
    screen, device = os.openpty()
    with open(screen, "rb", buffering=0) as reader, open(device, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal)
        patch.setattr(progress, "DELAY_SECONDS", 0)
        with progress.status_line(lambda: "best 7, bound 5"):
            assert b" s: best 7, bound 5" in reader.read(1000)
