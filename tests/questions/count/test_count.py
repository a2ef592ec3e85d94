import os
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, suppress
from multiprocessing import get_context
from pathlib import Path

import pytest

from cp_queens import (
    Count,
    Element,
    InputError,
    LexLessEq,
    Max,
    Min,
    Predicate,
    Table,
    count,
    load_model,
    queens,
    solutions,
)
from cp_queens.questions.count import splitting
from cp_queens.runtime.deadline import Deadline

COUNT = [sys.executable, "-m", "cp_queens", "count"]


def classes(model):
    """The slow and obvious way to count classes."""
    boards = (frozenset(model.position(solution).pieces) for solution in solutions(model, optimal=False))
    rows, columns = model.board.rows - 1, model.board.columns - 1
    found = set()
    for board in boards:
        orbit = {board}
        for move in [lambda r, c: (rows - r, c), lambda r, c: (r, columns - c), lambda r, c: (c, r)][
            : 2 + (rows == columns)
        ]:
            orbit |= {frozenset((move(*square), kind) for square, kind in each) for each in orbit}
        found.add(frozenset(orbit))
    return len(found)


def test_all_cores_means_those_that_the_process_may_use(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # the library that reads this also reads a container's quota
    assert splitting.cores() == 1


def test_unique_on_the_shift_engine_alone():
    assert count(queens(8), unique=True, solver="compiled:engine=shift").count == 12


def test_unique_queens():
    expected = [1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233]  # OEIS A002562
    assert [count(queens(n), unique=True).count for n in range(1, 14)] == expected


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("solver", ["sat", "compiled"])
def test_unique_counts_the_classes_that_have_a_solution(solver, workers):
    model = queens(7)
    q, extra, rooks = model["q"], queens(6), queens(5)
    extra.bool_var("flag")
    for each in [
        model.given(q[0] == 1),
        model.given(q[0] < q[1], q[3] != 3),
        model.given(~model.board.at(name) for name in ("a1", "a7", "g1", "g7")),
        rooks.keeping(rooks.constraints[:1]),
        rooks.keeping(rooks.constraints[1:]),
        extra,
        load_model("pieces", 3, piece="king", columns=4),
    ]:
        assert count(each, unique=True, optimal=False, solver=solver, workers=workers).count == classes(each)


@pytest.mark.parametrize("solver", ["sat", "cpsat", "backtrack", "compiled", "compiled:engine=general"])
def test_workers(solver, monkeypatch):
    monkeypatch.setattr(splitting, "SOLO_SECONDS", 0)
    model = queens(8)
    if solver != "compiled":
        model.add(Predicate(lambda a, b: a < b, [model["q"][0], model["q"][7]]))
    result = count(model, solver=solver, workers=2)
    assert (result.count, result.complete) == (92 if solver == "compiled" else 46, True)
    assert result.stats["cubes"] > 2


@pytest.mark.parametrize("make", [ThreadPoolExecutor, lambda size: ProcessPoolExecutor(size, get_context("spawn"))])
def test_an_executor_with_a_projection(make):
    model = queens(6)
    model.add(Predicate(lambda a, b: a >= b, [model["q"][0], model.int_var("spare", range(3))]))
    with make(2) as executor:
        assert count(model, solver="sat", executor=executor, over=["q"]).count == 4


def finished(path):
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        return db.execute("SELECT count(*) FROM finished").fetchone()[0]
    return 0


def wait_for_progress(path, process):
    start = finished(path)
    while finished(path) <= start:
        assert process.poll() is None
        time.sleep(0.01)


@pytest.mark.processes
def test_a_count_killed_three_times_resumes(tmp_path):
    path = tmp_path / "count.db"
    for workers in "121":
        with subprocess.Popen([*COUNT, "19", "--checkpoint", path, "--workers", workers]) as process:
            wait_for_progress(path, process)
            process.kill()
    result = count(queens(19), checkpoint=path, workers=2)
    assert (result.count, result.complete) == (4968057848, True)
    assert 0 < result.stats["resumed"] < result.stats["cubes"]


def test_two_processes_on_one_file(tmp_path):
    command = [*COUNT, "17", "--checkpoint", tmp_path / "count.db", "--workers", "1"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [process.communicate()[0] for process in processes] == ["95815104\n"] * 2


def test_a_time_limit_then_another_solver(tmp_path):
    path = tmp_path / "count.db"
    deadline = Deadline()
    first = count(
        queens(14), solver="backtrack", checkpoint=path, time_limit=deadline, progress=lambda *_: deadline.stop()
    )
    assert not first.complete and first.count < 365596
    assert count(queens(14), solver="compiled", checkpoint=path).count == 365596
    assert count(queens(14), checkpoint=path, unique=True).count == 45752


def test_a_full_disk_loses_nothing(tmp_path):
    pytest.importorskip("resource")
    path = tmp_path / "count.db"
    count(queens(15), solver="compiled")
    script = (
        "import resource, sys; from cp_queens.cli.main import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (130_000, 130_000)); main()"
    )
    full = subprocess.run(
        [sys.executable, "-c", script, "count", "15", "--checkpoint", path], capture_output=True, text=True
    )
    assert full.returncode == 2 and "cannot write the checkpoint" in full.stderr
    result = count(queens(15), checkpoint=path)
    assert result.count == 2279184 and result.stats["resumed"] > 0


def with_predicate(function):
    model = queens(6)
    return model.given(Predicate(function, model["q"][:2]))


def test_a_predicate_is_known_by_its_truth_table(tmp_path):
    path = tmp_path / "count.db"
    assert count(with_predicate(lambda a, b: a < b), checkpoint=path).count == 2
    assert count(with_predicate(lambda a, b: b > a), checkpoint=path).stats["resumed"] > 0
    with pytest.raises(InputError, match="different model"):
        count(with_predicate(lambda a, b: a <= b), checkpoint=path)
    model = queens(12)
    with pytest.raises(InputError, match="truth table"):
        count(model.given(Predicate(max, model["q"])), solver="backtrack", checkpoint=tmp_path / "new.db")


def edit(statement):
    def damage(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return damage


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edit("UPDATE finished SET count = count + 1 WHERE cube = 3"), "damaged"),
        (edit("UPDATE about SET value = replace(value, ',8]', ',4]') WHERE key = 'cubes'"), "damaged"),
        (edit("UPDATE about SET value = 3 WHERE key = 'version'"), "version 3"),
        (edit("DROP TABLE about"), "not a checkpoint"),
        (lambda path: os.truncate(path, 6000), "damaged"),
        (lambda path: path.write_text("x"), "not a checkpoint"),
        (lambda path: path.unlink() or count(queens(7), checkpoint=path), "different model"),
    ],
)
def test_a_wrong_file_is_refused_and_left_untouched(tmp_path, damage, message):
    path = tmp_path / "count.db"
    count(queens(8), solver="compiled", checkpoint=path)
    damage(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        count(queens(8), checkpoint=path)
    assert path.read_bytes() == before


def every_kind_of_node():
    model = queens(8)
    q = model["q"]
    model.add(
        (abs(q[0] - q[1]) * q[2] // 2 % 5 != 1) | ~Table(q[:2], [(0, 2)]) ^ (Min(q[:2]) < Max(q[2:4])),
        LexLessEq(q[:2], q[6:]).implies((Count(q[:3], 1) <= Element([0, 1, 1], q[4] % 3)) & (q[5] > 0)),
        Predicate(lambda a, b: a + b != 9, q[3:5]),
    )
    return model


def test_a_checkpoint_of_format_1_still_resumes(tmp_path):
    path = shutil.copy(Path(__file__).parents[2] / "release" / "samples" / "checkpoint_v1.sqlite", tmp_path)
    result = count(every_kind_of_node(), checkpoint=path)
    assert result.count == count(every_kind_of_node(), solver="sat").count
    assert 0 < result.stats["resumed"] < result.stats["cubes"]
