import io

import pytest

from cp_queens.cli.main import run
from cp_queens.teaching.trace.recording import Recorder


def test_trace_prints_one_sentence_for_each_step(cli):
    code, out, err = cli("trace", 4)
    lines = out.splitlines()
    assert (code, err, lines[0]) == (0, "", "Forward checking (backtrack)")
    assert lines[2].split(maxsplit=1) == ["1", "Queen on a4 (q[0] = 0) removes 6 squares."]
    assert out.count("completes solution") == 2 and lines[-1].startswith("Finished in 27 steps: 2 solutions")


def test_trace_writes_one_page_for_several_runs(cli, tmp_path):
    page = tmp_path / "replay.html"
    code, out, _ = cli("trace", 5, "--solver", "backtrack:inference=scan", "--solver", "backtrack", "-o", page)
    assert (code, out.count("10 solutions")) == (0, 2)
    assert "Plain backtracking" in page.read_text("utf-8") and list(tmp_path.iterdir()) == [page]


def test_trace_as_json_gives_the_reason_for_each_removal(cli):
    (found,) = cli("trace", 4, "--block", "a4", "--where", "q[0] < q[3]", "--json").json["runs"]
    assert (found["count"], found["complete"]) == (1, True)
    assert found["steps"][0]["removed"] == [{"variable": "q[0]", "value": 0, "why": 'by "a4 is blocked"'}]
    assert "by q[0] < q[3], because of the queen on b4" in [each["why"] for each in found["steps"][1]["removed"]]


def test_trace_as_json_has_the_facts_of_each_algorithm(cli):
    solvers = "--solver", "backtrack:inference=arc", "--solver", "local", "--solver", "sat"
    arc, local, sat = cli("trace", "--model", "australia", *solvers, "--limit", 1, "--json").json["runs"]
    assert arc["steps"][1]["revisions"][0]["removed"] == [{"variable": "NT", "value": "red"}]
    assert [each["value"] for each in local["steps"][1]["scores"]] == ["red", "green", "blue"]
    assert (sat["algorithm"], sat["steps"][1]["action"], sat["steps"][1]["literal"]) == ("cdcl", "decide", "WA=red")


def test_trace_prints_revisions_when_asked(cli):
    givens = "--where", "WA == 'red'", "--where", "Q == 'green'"
    out = cli("trace", "--model", "australia", *givens, "--solver", "backtrack:inference=arc", "--revisions").out
    assert "Queue: NT, Q, NSW, V, SA, T." in out and "so this revision fails" in out


def test_a_cut_trace_says_so(cli):
    code, out, err = cli("trace", 8, "--max-steps", 10)
    assert code == 0 and "Cut at the limit of 10 steps" in out and "--max-steps" in err
    late = cli("trace", 8, "--time-limit", 0, "--json")
    assert (late.code, late.json["complete"]) == (3, False)


def test_ctrl_c_keeps_the_steps_so_far(cli, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Recorder, "exhausted", interrupt)
    code, out, _ = cli("trace", 4)
    assert code == 130 and "Interrupted after 4 steps" in out


def test_a_model_without_a_board_is_traced_in_words(cli):
    code, out, _ = cli("trace", 3, "--model", "langford")
    assert code == 0 and "first[0] = " in out and "1 solution," in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trace", 4, "-o", "missing/replay.html"], "cannot write"),
        (["trace", 4, "--solver", "cpsat"], "only the reference backtracker"),
        (["trace", 4, "--max-steps", 0], "from 1 to"),
        (["trace", 1000000], "50 squares a side"),
        (["translate", 4, "--solver", "local"], "asp, smt and diagram, not of local"),
        (["translate", 1000000], "limit"),
    ],
)
def test_bad_input(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    code, out, err = cli(*arguments)
    assert (code, out, list(tmp_path.iterdir())) == (2, "", []) and message in err


def test_translate_shows_three_ways(cli):
    code, out, _ = cli("translate", 4)
    assert (
        code == 0 and "all_diff(q[0], q[1] + 1" in out and "¬(q[0]=1) ∨ ¬(q[1]=0)" in out and "distinct offsets" in out
    )
    assert "…" in out and "…" not in cli("translate", 4, "--full").out


def test_translate_as_json(cli):
    found = cli("translate", 4, "--solver", "sat", "--json").json
    assert [row["parts"][0]["count"] for row in found["rows"]] == [28, 28, 14, 14] and found["complete"]
    assert cli("translate", 4, "--time-limit", 0).code == 3


def test_translate_falls_back_on_ascii(monkeypatch):
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    assert run(["translate", "4", "--solver", "sat"]) == 0
    assert b"~(q[0]=1) | ~(q[1]=0)" in stream.buffer.getvalue()
