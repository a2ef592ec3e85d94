"""A real Dask scheduler and workers, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest

from cp_queens import InputError, Predicate, count, queens
from cp_queens.harness.verify import state
from cp_queens.questions.count import cluster

distributed = pytest.importorskip("distributed")


class Dask:
    def __init__(self, folder):
        self.folder, self.processes, file = folder, [], folder / "scheduler.json"
        self.start("scheduler", "--port=0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert self.processes[0].poll() is None
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def start(self, role, *arguments, **environment):
        local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", role, *local, *arguments]
        settings = {**os.environ, **environment}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=settings, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def workers(self, number, **environment):
        started = [
            self.start("worker", self.address, "--nthreads=1", "--no-nanny", **environment) for _ in range(number)
        ]
        self.client.wait_for_workers(number, timeout=240)
        return started


@pytest.fixture
def dask(tmp_path):
    running = Dask(tmp_path)
    yield running
    running.client.close(timeout=2)
    for process in running.processes:
        process.kill()
        process.wait()


@pytest.mark.filterwarnings("error:the count runs in this process")
def test_counts_while_a_worker_is_killed(dask, cli):
    victim, _ = dask.workers(2)
    model = queens(8)
    assert count(model.given(Predicate(lambda a, b: a < b, model["q"][::7])), executor=dask.client).count == 46
    state.change(7)  # the workers' own copy of this module says 0
    assert count(model.given(Predicate(lambda a: a < state.read(), model["q"][:1])), executor=dask.client).count == 88
    assert cli("count", 10, "--cluster", dask.address, "--solver", "sat").out == "724\n"

    def kill_midway(finished, total):
        if finished > total // 4:
            victim.kill()

    result = count(queens(17), executor=dask.client, progress=kill_midway)
    assert (result.count, result.complete, victim.wait() != 0) == (95815104, True, True)


@pytest.mark.parametrize(
    ("package", "message"), [("raise ImportError", "cannot import"), ("__version__ = '0.0'", "has cp_queens 0.0")]
)
def test_a_worker_without_this_version(dask, tmp_path, package, message):
    (tmp_path / "cp_queens").mkdir()
    (tmp_path / "cp_queens" / "__init__.py").touch()
    (tmp_path / "cp_queens" / "version.py").write_text(package)
    dask.workers(1, PYTHONPATH=str(tmp_path))
    with pytest.raises(InputError, match=message):
        count(queens(8), executor=dask.client)


def test_no_workers_and_a_lost_scheduler(dask, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="no workers"):
        patch.setattr(cluster, "PATIENCE_SECONDS", 0.1)
        count(queens(8), executor=dask.client)
    dask.workers(1)
    with pytest.raises(InputError, match="lost the connection"):
        count(queens(20), executor=dask.client, progress=lambda finished, total: dask.processes[0].kill())


def test_an_unreachable_scheduler(cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:  # bound but not listening, so nothing else can be there
        ours.bind(("127.0.0.1", 0))
        outcome = cli("count", 8, "--cluster", f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert outcome.code == 2 and "cannot reach" in outcome.err
