"""Workers and jobs. The tests of bench, mark and verify cover them further."""

import pickle
from contextlib import closing

import pytest

from cp_queens import bench, mark, verify
from cp_queens.runtime.processes.jobs import Job, Jobs
from cp_queens.runtime.processes.workers import Worker, WorkerEnded, pack


def test_a_workers_error_reaches_the_parent_and_then_its_end_does():
    with closing(Worker("operator:truediv", 0)) as worker:
        with pytest.raises(TypeError, match="unsupported operand"):
            worker.receive()
        with pytest.raises(WorkerEnded, match="exit code 0"):
            worker.receive()


def test_each_job_is_held_to_its_limits_without_fork(without_fork):
    def wait(channel, megabytes):
        channel.send(len(ballast := b"x" * 2**20 * megabytes))
        while ballast:
            pass

    calls = {
        "time": (lambda channel: wait(channel, 1), 0.5),
        "memory": (lambda channel: wait(channel, 200), 60),
        None: (lambda channel: pickle.dumps(3), 60),
    }
    with closing(Jobs(2)) as pool:
        jobs = ((tag, Job(("os:getpid",), pack(call, ""), seconds, 150)) for tag, (call, seconds) in calls.items())
        outcomes = dict(pool.run(jobs))
    assert [tag for tag in calls if outcomes[tag].passed != tag] == []
    assert (outcomes["time"].notes, outcomes[None].result) == ([2**20], pickle.dumps(3))


def test_bench_mark_and_verify_need_no_fork(without_fork, tmp_path):
    (tmp_path / "right.py").write_text("from cp_queens import queens as build")
    assert [run["count"] for run in bench(5, solvers="backtrack", repeats=2)] == [10, 10]
    assert [row.verdict for row in mark(tmp_path, "queens", sizes=4, confined=False)] == ["correct"]
    assert verify(models=3, solvers="backtrack")
