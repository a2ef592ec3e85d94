import json
import math
import shutil
from pathlib import Path

import pytest

from cp_queens import InputError
from cp_queens.harness.bench.agreement import disagreement, judged
from cp_queens.harness.bench.journal import open_journal, read_records
from cp_queens.harness.bench.summary import Cell, growth, virtual_best

SAMPLE = Path(__file__).parents[2] / "release" / "samples" / "results-v1.jsonl"


def run(**changes):
    blank = dict.fromkeys(["count", "satisfiable", "published", "at_least"])
    return read_records(SAMPLE)[0] | blank | changes


def counted(total, **more):
    return run(count=total, satisfiable=total > 0, **more)


def test_a_stored_results_file_of_format_1_still_opens():
    outcomes = [(record["n"], record["solver"], record["status"], record["count"]) for record in read_records(SAMPLE)]
    assert (6, "sat", "finished", 4) in outcomes
    assert {(16, "sat", "timeout", None), (17, "sat", "skipped", None)} <= set(outcomes)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: (text + text[:50]).encode(),
        lambda text: (text + text[:3]).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    ],
    ids=["torn", "barely begun", "no last newline", "saved on Windows"],
)
def test_appending_after_a_crash_or_an_editor_loses_nothing(tmp_path, damage):
    (tmp_path / "results.jsonl").write_bytes(damage(SAMPLE.read_text()))
    with open_journal(tmp_path) as journal:
        journal.append(counted(1))
    assert read_records(tmp_path / "results.jsonl") == [*read_records(SAMPLE), counted(1)]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_refused_and_left_alone(tmp_path, encoding):
    data = SAMPLE.read_text().replace('"sat"', '"café"').encode(encoding)
    (tmp_path / "results.jsonl").write_bytes(data)
    with pytest.raises(InputError, match="is not UTF-8"), open_journal(tmp_path):
        pass
    assert (tmp_path / "results.jsonl").read_bytes() == data


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("my notes", "line 1, is not JSON"),
        ('{"loss": 0.3}\n', "not a benchmark's record"),
        ('{"format": 5}\n', "version 5"),
        (json.dumps(counted(1, history=[[0.1, "4"]])), "Expected `int.*history"),
        (json.dumps(counted(1, seconds="fast")), "Expected `float.*seconds"),
        (json.dumps(counted(1, seconds=math.nan)), "'seconds' cannot be NaN"),
        (json.dumps(counted(1, seconds=None)), "'seconds' cannot be null"),
    ],
)
def test_other_files_are_refused_and_left_alone(tmp_path, text, message):
    (tmp_path / "results.jsonl").write_text(text)
    with pytest.raises(InputError, match=message), open_journal(tmp_path):
        pass
    assert (tmp_path / "results.jsonl").read_text() == text


def test_one_benchmark_at_a_time_writes_to_a_folder(tmp_path):
    with open_journal(tmp_path), pytest.raises(InputError, match="another benchmark"), open_journal(tmp_path):
        pass


def test_a_longer_time_limit_retries_only_the_time_outs(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "results.jsonl")
    with open_journal(tmp_path) as journal:
        for record in read_records(SAMPLE):
            assert journal.recall(record) == record
            assert (journal.recall(record | {"time_limit": 99.0}) is not None) == (record["status"] == "finished")
            assert journal.recall(record | {"time_limit": 1e-9}) is None


@pytest.mark.parametrize(
    ("runs", "agree"),
    [
        ([counted(4), counted(4), run(status="timeout", at_least=4), run(status="crashed")], True),
        ([counted(4), counted(5)], False),
        ([counted(4), run(status="timeout", at_least=5)], False),
        ([counted(4, published=5)], False),
        ([run(status="timeout", at_least=6, published=5)], False),
        ([run(satisfiable=True, published=5), run(status="timeout", at_least=1)], True),
        ([run(satisfiable=True), run(satisfiable=False)], False),
        ([run(satisfiable=False, published=5)], False),
        ([run(satisfiable=False), run(status="timeout", at_least=1)], False),
        ([run(satisfiable=True, objective=3), run(satisfiable=True, objective=4)], False),
        ([run(status="wrong", error="breaks a rule")], False),
    ],
)
def test_cross_checks(runs, agree):
    assert (disagreement(runs) is None) == agree


def test_a_time_out_counts_as_slowest_and_is_never_dropped():
    def median(*times):
        statuses = ["timeout" if time is None else "finished" for time in times]
        return Cell([run(seed=i, seconds=time, status=statuses[i]) for i, time in enumerate(times)]).median()

    assert median(1, 2, None) == 2
    assert median(1, None, None) == math.inf


def test_growth_is_fitted_to_the_largest_finished_sizes():
    assert growth({1: 7.0, **{n: 3.0**n for n in range(4, 8)}, 8: math.inf}, False) == pytest.approx(3)
    assert growth({n: n**2 for n in (10, 100, 1000)}, True) == pytest.approx(4)
    assert growth({4: 1, 5: 2}, False) is None


def optimum(value, maximizing=False):
    return run(task="solve", satisfiable=True, objective=value, best=value, bound=value, maximizing=maximizing)


def cut_off(best, bound=None, maximizing=False):
    return run(task="solve", status="timeout", at_least=1, best=best, bound=bound, maximizing=maximizing)


@pytest.mark.parametrize(
    ("runs", "statuses"),
    [
        ([optimum(5), optimum(5), cut_off(9, 5), cut_off(5, 2)], "finished finished timeout timeout"),
        ([optimum(5), optimum(6)], "finished wrong"),
        ([optimum(5, True), optimum(6, True)], "wrong finished"),
        ([optimum(6), cut_off(5)], "wrong timeout"),
        ([optimum(5), cut_off(9, 6)], "finished wrong"),
        ([cut_off(7, 9, True), cut_off(3, 6, True)], "timeout wrong"),
        ([run(task="solve", satisfiable=False), cut_off(5)], "wrong timeout"),
        ([counted(4, published=4), counted(5, published=4)], "finished wrong"),
        ([counted(4), counted(4), counted(5), run(status="timeout", at_least=2)], "disputed disputed disputed timeout"),
    ],
)
def test_only_a_published_count_or_a_checked_solution_proves_a_run_wrong(runs, statuses):
    assert [each["status"] for each in judged(runs)] == statuses.split()
    assert (disagreement(runs) is None) == ("wrong" not in statuses and "disputed" not in statuses)


def test_par2_and_the_virtual_best():
    times = {"a": [1, None, None], "b": [3, 4, None]}
    runs = [
        run(solver=solver, n=n, seconds=time, time_limit=10.0, status="timeout" if time is None else "finished")
        for solver, column in times.items()
        for n, time in enumerate(column)
    ]
    assert [cell.par2 for cell in (Cell(runs[:3]), Cell(runs[3:]), virtual_best(runs))] == [41 / 3, 9, 25 / 3]
