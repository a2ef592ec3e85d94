"""What becomes of the other processes when ours is interrupted, stopped or killed."""

import json
import os
import signal
import sys
import threading
from contextlib import closing

import psutil
import pytest

from cp_queens import count, queens
from cp_queens.runtime.processes import tree
from cp_queens.runtime.processes.workers import Worker
from tests.runtime.processes import SPINNERS, have_ended, outcome, running, status, wait_until, workers_of
from tests.system import CTRL_C, needs

ECHO = """
import signal, sys
from cp_queens.runtime.processes.workers import Worker
signal.signal(signal.SIGINT, signal.default_int_handler)
worker = Worker("tests.runtime.echo:serve")
worker.send("ready")
print(worker.receive())
"""


def test_ctrl_c_reaches_only_the_parent():
    script = f"""{ECHO}
import time
try:
    {CTRL_C}
    time.sleep(200)
except KeyboardInterrupt:
    worker.send("still here")
    print(worker.receive())
"""
    assert outcome(script) == (0, "ready\nstill here\n", "")


def test_ctrl_c_again_and_again_while_the_members_are_stopped_leaves_none():
    script = f"""{SPINNERS}
import psutil
from cp_queens.runtime.processes import tree
kill_tree = tree.kill_tree

def pressing(*arguments, **options):
    signal.raise_signal(signal.SIGINT)
    signal.raise_signal(signal.SIGINT)
    kill_tree(*arguments, **options)

tree.kill_tree = pressing
try:
    spin(on_solution=lambda solution: signal.raise_signal(signal.SIGINT))
except KeyboardInterrupt as stop:
    print(stop.result.status, [each for each in psutil.Process().children() if "python" in each.name()])
"""
    assert outcome(script) == (0, "solved []\n", "")


@pytest.mark.parametrize("solver", ["sat", "mip"])
def test_ctrl_c_twice_cannot_damage_a_lock(monkeypatch, solver):
    """The second one comes when a wait has ended, just before it takes its lock again."""
    restore = threading.Condition._acquire_restore

    def pressing(condition, state):
        waiter = sys._getframe(3).f_code.co_name
        if threading.current_thread() is threading.main_thread() and waiter in ("wait", "next_message"):
            signal.raise_signal(signal.SIGINT)
        restore(condition, state)

    monkeypatch.setattr(threading.Condition, "_acquire_restore", pressing)
    with pytest.raises(KeyboardInterrupt):
        count(queens(20), solver=solver)


def test_ctrl_c_while_a_worker_starts_leaves_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("cp_queens.runtime.processes.workers.start_thread", lambda *_: signal.raise_signal(2))
    before = tree.descendants(os.getpid())
    with pytest.raises(KeyboardInterrupt):
        Worker("tests.runtime.echo:serve")
    assert tree.descendants(os.getpid()) <= before and not list(tmp_path.iterdir())


@needs("SIGSTOP")
def test_a_worker_and_a_program_pause_while_the_parent_is_stopped():
    script = f"""{ECHO}
from cp_queens.runtime.processes.programs import Workspace
with Workspace() as space, space.run([sys.executable, "-Sc", "import time; time.sleep(300)"], "") as program:
    print(worker.process.pid, program.process.pid, worker.space.was_paused())
    input()
    worker.send("resumed")
    print(worker.receive(), worker.space.was_paused(), worker.space.was_paused())
"""
    with running(script) as process:
        assert process.stdout.readline() == "ready\n"
        *ids, was_paused = process.stdout.readline().split()
        others = [psutil.Process(int(each)) for each in ids]
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: {status(each) for each in others} == {psutil.STATUS_STOPPED})
        process.send_signal(signal.SIGCONT)
        wait_until(lambda: psutil.STATUS_STOPPED not in map(status, others))
        assert (was_paused, *process.communicate("\n")) == ("False", "resumed True False\n", "")


@needs("SIGSTOP")
def test_the_members_pause_with_the_parent_and_end_in_silence_with_it():
    with running(f"{SPINNERS}\nspin(on_solution=lambda solution: print('found'))") as process:
        assert process.stdout.readline() == "found\n"
        members, everyone = workers_of(process), tree.descendants(process.pid)
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: [status(each) for each in members] == [psutil.STATUS_STOPPED] * 3)
        process.send_signal(signal.SIGCONT)
        wait_until(lambda: [status(each) for each in members].count(psutil.STATUS_STOPPED) == 2)
        process.terminate()
        assert process.communicate()[1] == ""
        wait_until(lambda: have_ended(everyone))


def test_a_member_ends_at_its_own_deadline_if_the_parent_is_held_up():
    script = f"""{SPINNERS}
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.auto import scheduler, worker_member
worker_member.GRACE_SECONDS = 0

def held_up(self):
    print([each.worker.process.wait() for each in self._workers])
    os._exit(0)

class Short(Deadline):
    remaining = 0.1

scheduler.Scheduler._share_time = held_up
spin(time_limit=Short())
"""
    assert outcome(script) == (0, "[0, 0, 0]\n", "")


@pytest.mark.parametrize("moment", ["worker.send('spin'); worker.receive()", "Worker('tests.runtime.echo:serve')"])
def test_a_worker_ends_in_silence_when_the_parent_is_killed(moment, tmp_path):
    script = (
        f"import tempfile; tempfile.tempdir = {str(tmp_path)!r}\n{ECHO}\n{moment}\nprint(__import__('os').getpid())"
    )
    with running(f"{script}\ninput()") as process:
        process.stdout.readline()
        parent = psutil.Process(int(process.stdout.readline()))
        everyone = parent.children(recursive=True)
        parent.kill()
        assert process.communicate() == ("", "")
        wait_until(lambda: have_ended(everyone))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("greets", [False, True])
def test_a_worker_whose_pipes_close_ends_in_silence(greets):
    script = f"""
import subprocess
from cp_queens.runtime.processes.channel import COMMAND, greeting
worker = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
worker.stdout.close()
if {greets}:
    worker.stdin.write(greeting("tests.runtime.echo:chatter"))
worker.stdin.close()
print(worker.wait())
"""
    assert outcome(script) == (0, "0\n", "")


@pytest.mark.parametrize("spoil", ["os.close(2)", "reader, writer = os.pipe(); os.close(reader); os.dup2(writer, 2)"])
def test_a_worker_may_print_when_standard_error_is_closed_or_has_no_reader(spoil):
    script = f"import os\n{spoil}\n{ECHO}\nworker.send('print')\nprint(worker.receive())"
    assert outcome(script) == (0, "ready\nprint\n", "")


@needs("fork")
def test_a_command_gives_only_the_answer_when_a_predicate_prints_and_standard_error_is_closed(tmp_path):
    (model := tmp_path / "talks.py").write_text(
        "import os\nfrom cp_queens import Predicate, queens\n"
        "def talks(v):\n    print('asked')\n    os.write(2, b'native')\n    return v == 1\n"
        "def build(n):\n    model = queens(n)\n    return model.given(Predicate(talks, [model['q'][0]]))\n"
    )
    arguments = ["cp-queens", "count", "4", "--model", str(model), "--solver", "backtrack", "--json"]
    script = f"import sys; sys.argv = {arguments}\nfrom cp_queens.cli.main import main; main()"
    code, printed, _ = outcome(script, preexec_fn=lambda: os.close(2))
    assert (code, json.loads(printed)["count"]) == (0, 1)


def test_what_a_worker_prints_goes_to_standard_error(capfd):
    with closing(Worker("tests.runtime.echo:serve")) as worker:
        worker.send("print")
        assert worker.receive() == "print"
    assert capfd.readouterr()[1].split() == ["out", "error"]
