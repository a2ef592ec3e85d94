import pytest


def test_boards_and_models_repeat(cli, tmp_path):
    (tmp_path / "a.txt").write_text(".Q..\n....\n....\n....\n")
    boards = ["--board", tmp_path / "a.txt", "--board", "-", "--model", "queens", "--model", "queens_boolean"]
    outcome = cli(
        "bench", *boards, "--solver", "backtrack", "--repeats", 1, "--json", "-o", tmp_path, stdin=".....\n" * 5
    )
    assert (outcome.code, outcome.json["agree"]) == (0, True)
    assert [(run["n"], run["count"]) for run in outcome.json["runs"]] == [(4, 1), (4, 1), (5, 10), (5, 10)]
    assert all((tmp_path / name).exists() for name in ("results.jsonl", "results.csv", "report.html", "cactus.svg"))


def test_a_time_out_is_a_result(cli):
    outcome = cli("bench", "20,21", "--solver", "backtrack", "--time-limit", 0.01)
    assert outcome.code == 0 and "> 10 ms" in outcome.out and "1 timeout, 1 skipped" in outcome.out


def test_a_disagreement_exits_1(cli, tmp_path):
    (tmp_path / "lazy.py").write_text("def solutions(model, deadline):\n    return []\n")
    outcome = cli("bench", 5, "--model", "toroidal", "--solver", tmp_path / "lazy.py", "--solver", "backtrack")
    assert outcome.code == 1 and "lazy says 0; backtrack says 10" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give sizes"),
        ("6 --task prove", "count or solve"),
        ("6 --instances 5", "--generate"),
        ("6 --generate nonsense", "unknown kind"),
        ("6 --generate blocked --param blocked=30..40:10", "from 0 to 36"),
        ("6 --param k=1", "parameters are"),
        ("6 --model golomb --task count", "--task solve"),
        ("6 --repeats 0", "repeats"),
        ("6 --workers 0", "workers"),
        ("6 --time-limit nan", "time limit"),
        ("6 --memory-limit -1", "memory limit"),
        ("6 --board nowhere.txt", "nowhere.txt"),
        (f"6 -o {__file__}", "cannot write"),
        ("--again results --time-limit 60", "leave out --time-limit"),
        ("--again nowhere", "has no study.json"),
    ],
)
def test_bad_input_is_refused_before_any_run(cli, monkeypatch, arguments, message):
    monkeypatch.setattr("cp_queens.runtime.processes.jobs.Worker", None)
    outcome = cli("bench", *arguments.split(maxsplit=2 if " -o " in arguments else -1))
    assert outcome.code == 2 and message in outcome.err


def test_a_model_with_an_objective_is_solved(cli):
    (run,) = cli("bench", "--model", "knapsack", "--solver", "backtrack", "--repeats", 1, "--json").json["runs"]
    assert (run["task"], run["objective"]) == ("solve", 24)
