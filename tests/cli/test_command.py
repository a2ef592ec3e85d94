"""What all commands share."""

from contextlib import nullcontext

import pytest
import typer

from cp_queens.cli import command
from cp_queens.cli.main import app

SINGLE_VALUED = [
    (name, option.opts[0])
    for name, each in typer.main.get_command(app).commands.items()
    for option in each.params
    if option.param_type_name == "option" and not option.multiple and not option.is_flag
]


def test_no_option_with_one_value_takes_two(cli):
    assert ("compare", "--model") in SINGLE_VALUED
    for name, option in SINGLE_VALUED:
        assert cli(name, option, 1, f"{option}=2") == (
            2,
            "",
            f"error: {name} takes one {option}, but was given '1' and '2'\n",
        )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--optimal --no-optimal", "not both"),
        ("--model symmetric --param degrees=90 --param degrees=180", "given twice"),
        ("--solver sat:amo=ladder,amo=pairwise", "given twice"),
    ],
)
def test_other_contradictions_are_refused(cli, options, words):
    outcome = cli("count", 4, *options.split())
    assert outcome.code == 2 and words in outcome.err


def test_the_same_value_may_be_repeated(cli):
    assert cli("count", 4, "--model", "queens", "--model", "queens", "--json", "--json").json["count"] == 2


@pytest.mark.parametrize(
    ("arguments", "source"),
    [
        ("count 4 --model", "def build(n):\n    while True: pass"),
        ("bench 4 --model", "def build(n):\n    while True: pass"),
        ("compare 4 --against", "while True:\n    try: sum(range(1000))\n    except Exception: pass"),
        ("solve 4 --solver", "while True: pass"),
    ],
)
def test_an_endless_file_meets_the_time_limit(cli, tmp_path, monkeypatch, arguments, source):
    monkeypatch.setattr(command, "IMPORT_SECONDS", 0)
    monkeypatch.setattr(command, "FILE_SECONDS_BEFORE_RUNS", 0)
    (tmp_path / "endless.py").write_text(source)
    outcome = cli(*arguments.split(), tmp_path / "endless.py", "--time-limit", 0.01, "--json")
    assert (outcome.code, outcome.json["complete"]) == (3, False) and "endless.py was still running" in outcome.err


@pytest.mark.parametrize("error", ["EOFError", "BrokenPipeError(32, 'pipe')", "SystemExit(0)", "TimeoutError"])
def test_any_error_of_a_solver_is_its_crash(cli, tmp_path, error):
    (tmp_path / "bad.py").write_text(f"def solutions(model, deadline):\n    raise {error}")
    outcome = cli("solve", 4, "--solver", tmp_path / "bad.py")
    assert outcome.code == 4 and outcome.err.startswith("the solver crashed: ")


@pytest.mark.parametrize(("error", "code", "heading"), [(OSError, 2, "error"), (KeyError, 4, "internal error")])
def test_no_other_error_is_blamed_on_a_solver(cli, monkeypatch, error, code, heading):
    def fail(position):
        raise error("the cause")

    monkeypatch.setattr("cp_queens.views.terminal.show_board", fail)
    outcome = cli("solve", 4)
    assert outcome.code == code and outcome.err.startswith(f"{heading}: ") and "the cause" in outcome.err


@pytest.mark.parametrize("arguments", ["solve", "count", "compare", "explain", "translate", "export --to dimacs"])
def test_the_time_limit_stops_the_build_of_a_gallery_model(cli, monkeypatch, arguments):
    monkeypatch.setattr(command, "LEAST_SECONDS", 0)
    monkeypatch.setattr("cp_queens.runtime.watchdog.POLL_SECONDS", 0.01)
    outcome = cli(*arguments.split(), 300, "--model", "domination", "--time-limit", 0.01)
    assert (outcome.code, outcome.err) == (
        3,
        "Incomplete: the model domination was still being built at the time limit.\n",
    )


@pytest.mark.parametrize("name", ["bench", "mark"])
def test_a_limit_for_each_run_does_not_stop_a_slow_build(monkeypatch, name):
    deadlines = []
    monkeypatch.setattr(command, "enforced", lambda deadline, within: nullcontext(deadlines.append(deadline)))
    with command._limited(name, 0.01, "domination"), command._limited(name, 0.01, "mine.py"):
        gallery, file = deadlines
    assert not gallery.is_limited and 10 < file.remaining <= 60
