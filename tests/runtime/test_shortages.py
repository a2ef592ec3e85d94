"""The default solver where the system has few files, threads or megabytes to give."""

import errno
import json
import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from cp_queens import InputError, Predicate, count, load_model, queens, solutions, solve
from cp_queens.runtime import memory
from cp_queens.runtime.processes import tree
from cp_queens.runtime.processes.workers import Worker, start_workers
from cp_queens.runtime.shortage import ShortageError
from cp_queens.solvers.auto import table
from tests.runtime.processes import outcome

pytestmark = pytest.mark.processes

MEGABYTE = 2**20


@pytest.fixture
def no_short_tries(monkeypatch):
    monkeypatch.setattr(table, "REFERENCE_VALUES", 0)
    monkeypatch.setattr(table, "SMALL_BYTES", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="the system lacks setrlimit, or does not enforce it")
@pytest.mark.parametrize(("limit", "amount"), [("NOFILE", 20), ("FSIZE", 0), ("AS", 700_000 * 1024)])
def test_a_command_answers_under_ulimit(limit, amount):
    script = f"""
import os, resource, sys
resource.setrlimit(resource.RLIMIT_{limit}, ({amount}, {amount}))
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # otherwise NumPy's need of memory depends on the number of cores
from cp_queens.cli.main import main
from cp_queens.solvers.auto import table
table.REFERENCE_VALUES = table.SMALL_BYTES = 0
sys.argv = "cp-queens solve 5 --model golomb --workers 2 --json".split()
main()
"""
    code, printed, errors = outcome(script)
    assert (code, errors) == (0, "")
    assert (json.loads(printed)["status"], json.loads(printed)["objective"]) == ("optimal", 11)


def allow_processes(monkeypatch, number):
    popen, allowed = subprocess.Popen, iter(range(number))

    def start(*arguments, **options):
        if next(allowed, None) is None:
            raise OSError(errno.EMFILE, "Too many open files")
        return popen(*arguments, **options)

    monkeypatch.setattr("cp_queens.runtime.processes.programs.subprocess.Popen", start)


def refuse_threads(monkeypatch):
    def start(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", start)


def test_as_many_workers_start_as_the_system_allows_and_the_next_leaves_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = tree.descendants(os.getpid())
    allow_processes(monkeypatch, 3)  # each worker has a keeper
    (worker,) = start_workers(5, lambda: Worker("tests.runtime.echo:serve"))
    worker.close()
    assert tree.descendants(os.getpid()) <= before and not list(tmp_path.iterdir())


def test_without_threads_the_default_solver_still_answers(monkeypatch, no_short_tries):
    refuse_threads(monkeypatch)
    result = solve(load_model("golomb", 5), time_limit=200)
    assert (result.status, result.objective, result.solver) == ("optimal", 11, "backtrack")
    assert result.stats["left"]["sat"] == "the system allows no more threads"
    model = load_model("golomb", 4).without_objective()
    expected = list(solutions(model, solver="backtrack"))
    assert list(solutions(model)) == expected and count(model).count == len(expected)


def test_without_its_libraries_the_default_solver_still_answers():
    script = """
import sys
from cp_queens import load_model, solve
from cp_queens.solvers.auto import table
table.REFERENCE_SECONDS = 0
sys.modules.update(dict.fromkeys(["ortools", "numba", "pysat", "loky"]))
print(solve(load_model("golomb", 5)).objective)
"""
    assert outcome(script) == (0, "11\n", "")


def test_a_named_solver_says_what_the_system_refuses(monkeypatch):
    refuse_threads(monkeypatch)
    with pytest.raises(InputError, match="sat cannot do this: the system allows no more threads"):
        solve(queens(4), solver="sat")
    with pytest.raises(ShortageError, match="no more threads"):
        Worker("tests.runtime.echo:serve")


def test_a_file_that_a_predicate_misses_is_no_shortage(tmp_path):
    model = queens(4)
    with pytest.raises(FileNotFoundError):
        solve(model.given(Predicate(lambda v: bool((tmp_path / "absent").read_text()), [model["q"][0]])))


# Memory


def group(megabytes, used, version):
    """The files of a control group. Its cache of files is large, and does not count."""
    limit = megabytes if isinstance(megabytes, str) else megabytes * MEGABYTE
    if version == 1:
        return {"memory.limit_in_bytes": limit, "memory.stat": f"cache {2**40}\nrss 0\ntotal_rss {used * MEGABYTE}\n"}
    return {"memory.max": limit, "memory.stat": f"anon {used * MEGABYTE}\nfile {2**40}\n"}


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """A machine with 1000 MB free, whose control groups are folders of the test."""
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "GROUPS", tmp_path / "groups")
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000 * MEGABYTE))
    for name in ("SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.mark.parametrize(
    ("own", "folders", "free"),
    [
        ("0::/", {".": group(300, 100, 2)}, 200),
        ("0::/job/step", {"job": group(300, 50, 2), "job/step": group("max", 10, 2)}, 250),
        ("0::/job/step", {"job": group(300, 50, 2), "job/step": group(90, 10, 2), "other": group(1, 0, 2)}, 80),
        ("0::/job", {"job": group("max", 10, 2) | {"memory.high": 70 * MEGABYTE}}, 60),
        ("0::/job", {"job": group("max", 10, 2)}, 1000),
        ("5:cpu:/\n4:memory:/slurm/job\n0::/", {"memory/slurm/job": group(500, 100, 1)}, 400),
        ("4:memory:/job/step", {"memory/job": group(500, 200, 1), "memory/job/step": group(2**43, 1, 1)}, 300),
        ("4:cpu,memory:/docker/a:b", {"memory": group(500, 150, 1)}, 350),
        ("4:memory:/", {"memory": group(2**43, 150, 1)}, 1000),
    ],
)
def test_the_limits_of_control_groups_are_seen(machine, own, folders, free):
    (machine / "cgroup").write_text(own + "\n")
    for name, files in folders.items():
        (folder := machine / "groups" / name).mkdir(parents=True, exist_ok=True)
        for file, content in files.items():
            (folder / file).write_text(str(content))
    assert memory.free_megabytes() == free


@pytest.mark.parametrize(
    ("variables", "free"),
    [
        ({}, 1000),
        ({"SLURM_MEM_PER_NODE": "500"}, 400),
        ({"SLURM_MEM_PER_CPU": "200", "SLURM_CPUS_ON_NODE": "4"}, 700),
        ({"SLURM_MEM_PER_NODE": "0"}, 1000),
        ({"SLURM_MEM_PER_NODE": "plenty"}, 1000),
    ],
)
def test_the_limit_of_a_slurm_job_is_seen(machine, monkeypatch, variables, free):
    monkeypatch.setattr(tree, "megabytes", lambda processes: 100)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert memory.free_megabytes() == free


@pytest.mark.parametrize("processes", [0, 3])
def test_a_count_goes_on_with_the_workers_that_can_start(processes, monkeypatch):
    monkeypatch.setattr("cp_queens.questions.count.splitting.SOLO_SECONDS", 0)
    allow_processes(monkeypatch, processes)
    result = count(queens(7), solver="sat", workers=4)
    assert (result.count, result.complete) == (40, True) and result.stats["cubes"] > 1
