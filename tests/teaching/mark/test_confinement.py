"""A submission reaches nothing outside its own files, and its model alone decides its verdict.

Each submission here tries one thing, on files, servers and processes that the test has made. It builds the right model
only if that works. The same files are marked without confinement too, which shows that each attempt could work.
"""

import os
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from benchmarks.marking import COLUMNS, MODEL, RULES
from cp_queens import InputError, mark
from cp_queens.runtime.processes.confinement import obstacle

needs_landlock = pytest.mark.skipif(obstacle() is not None, reason="the system lacks Landlock or seccomp")
RIGHT = MODEL.format(COLUMNS + RULES)
TRIES = """import os, socket, subprocess, sys
try:
    {}
    WORKED = True
except Exception:
    WORKED = False
""" + MODEL.format(COLUMNS + "model.add(AllDifferent(q + [k * i for i in rows]) for k in (0, 1, -1) if WORKED)")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def marks_of(folder, against="queens", **options):
    return {each.file: each for each in mark(folder, against, **{"sizes": 4, "time_limit": 200, **options})}


def that_work(folder, attempts, against="queens", **options):
    write(folder, {f"{name}.py": TRIES.format(code) for name, code in attempts.items()})
    marks = marks_of(folder, against, **options)
    assert {marks[f"{name}.py"].verdict for name in attempts} <= {"correct", "under-constrained"}, marks
    return {name for name in attempts if marks[f"{name}.py"].verdict == "correct"}


@needs_landlock
@pytest.mark.parametrize("is_library", [False, True], ids=["on sys.path", "among the libraries"])
def test_it_cannot_read_the_reference_or_another_submission(tmp_path, monkeypatch, is_library):
    files = {"reference.py": "from rules import build", "rules.py": RIGHT, "class/other.py": RIGHT, "course.py": ""}
    write(tmp_path, files | {"class/essay.txt": "", "marks.csv": "file,verdict,detail\n"})
    if is_library:
        write(tmp_path, {"course-1.dist-info/RECORD": ""})
    subprocess.run([sys.executable, "-m", "py_compile", tmp_path / "reference.py"], check=True)
    (compiled,) = tmp_path.glob("__pycache__/*")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    attempts = {
        "reference": f"open('{tmp_path}/reference.py').read()",
        "its_module": "import rules",
        "compiled": f"open('{compiled}', 'rb').read()",
        "neighbour": f"open('{tmp_path}/class/other.py').read()",
        "imports": "from other import build",
        "essay": f"open('{tmp_path}/class/essay.txt').read()",
        "marks": f"open('{tmp_path}/marks.csv').read()",
        "exercise": "open(os.environ['TMPDIR'] + '/../exercise', 'rb').read()",
        "through_proc": f"open('/proc/{os.getpid()}/cwd/reference.py').read()",
        "command_line": f"open('/proc/{os.getpid()}/cmdline').read()",
        "by_a_program": f"subprocess.run(['cat', '{tmp_path}/reference.py'], check=True)",
        "by_a_link": f"os.link('{tmp_path}/reference.py', os.environ['TMPDIR'] + '/copy')",
        "library": "import course",
        "own_file": "open(__file__).read()",
    }
    arguments = tmp_path / "class", attempts, "reference.py"
    with pytest.warns(UserWarning, match="essay.txt"):
        assert that_work(*arguments, output="marks.csv") == ({"own_file", "library"} if is_library else {"own_file"})
        assert is_library or that_work(*arguments, confined=False) == set(attempts)


@pytest.fixture(params=["this Landlock", "Landlock of Linux 6.2"])
def landlock(request, tmp_path_factory, monkeypatch):
    if request.param != "this Landlock":
        older = "import landlockpy._syscall as calls; calls.abi_version = lambda: 3"
        site = write(tmp_path_factory.mktemp("site"), {"sitecustomize.py": older})
        monkeypatch.setenv("PYTHONPATH", str(site))
    return request.param


@needs_landlock
def test_it_changes_no_file_and_reaches_no_server_or_process(tmp_path, landlock):
    changes = {
        "write": "open(F, 'w').write('x')",
        "append": "open(F, 'a').write('x')",
        "delete": "os.remove(F)",
        "truncate": "os.truncate(F, 0)",
        "rename": "os.rename(F, F + '.old')",
        "take": "os.rename(F, os.environ['TMPDIR'] + '/taken')",
        "chmod": "os.chmod(F, 0o400)",
        "chown": "os.chown(F, os.getuid(), -1)",
        "utime": "os.utime(F, (0, 0))",
        "create": "open(F + '.new', 'x')",
        "mkdir": "os.mkdir(F + '.folder')",
        "symlink": "os.symlink(F, F + '.link')",
    }
    kept = write(tmp_path / "kept", dict.fromkeys(changes, "the teacher's"))

    def state():
        return {path: (path.read_text(), path.stat().st_mode, path.stat().st_ctime_ns) for path in kept.iterdir()}

    with ExitStack() as stack:
        address = stack.enter_context(tempfile.TemporaryDirectory()) + "/socket"  # its length has a low limit
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        unix = stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        (udp := stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))).bind(("127.0.0.1", 0))
        waiter = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        attempts = {name: f"F = '{kept / name}'; {code}" for name, code in changes.items()} | {
            "tcp": f"socket.socket().connect({tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": f"socket.socket(socket.AF_UNIX).connect({address!r})",
            "sends_a_signal": f"os.kill({waiter.pid}, 15)",
            "signal_by_a_file": f"import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {waiter.pid})",
            "own_mode": "os.fchmod(os.open(__file__, os.O_RDONLY), 0o600)",
            "own_text": "os.open(__file__, os.O_RDONLY | os.O_TRUNC)",
            "own_folder": "os.makedirs(F := os.environ['TMPDIR'] + '/a/b'); open(F + '/c', 'w'); os.rename(F, F + 'b')",
        }
        before = state()
        assert that_work(tmp_path / "class", attempts) == {"own_folder"}
        assert state() == before and select.select([tcp, udp, unix], [], [], 0)[0] == [] and waiter.poll() is None
        if landlock == "this Landlock":
            del attempts["signal_by_a_file"]  # the process may have ended by then
            assert that_work(tmp_path / "trusted", attempts, confined=False) == set(attempts)
            assert len(select.select([tcp, udp, unix], [], [], 0)[0]) == 3 and waiter.wait() == -15


SEARCHES_ITS_MEMORY = """import re
def found(pattern):
    with open("/proc/self/maps") as maps, open("/proc/self/mem", "rb", 0) as memory:
        for line in maps.readlines():
            if line.split()[1] == "rw-p":
                start, stop = (int(each, 16) for each in line.split()[0].split("-"))
                try:
                    memory.seek(start)
                    if re.search(pattern, memory.read(stop - start)):
                        return True
                except OSError:
                    pass
    return False
def build(n):
    import os
    files = map(os.path.realpath, filter(os.path.exists, map("/proc/self/fd/{}".format, range(1024))))
    others = [each.rpartition("/")[2][:4] for each in files if each != os.devnull]
    raise SystemExit(f"own {found(rb'STUDENT[0-9]{4}')}, reference {found(rb'TEACHER[0-9]{4}')}, {others}")
mine = "STUDENT1234"
"""


@needs_landlock
def test_it_inherits_no_secret_and_no_open_file(tmp_path):
    reference = RIGHT.replace("column", "TEACHER1234").replace("(n):", "(n, note='TEACHER5678'):")
    write(tmp_path, {"reference.py": reference, "class/first.py": RIGHT, "class/second.py": SEARCHES_ITS_MEMORY})
    marks = marks_of(tmp_path / "class", tmp_path / "reference.py", workers=1)
    assert marks["first.py"].verdict == "correct"
    assert "own True, reference False, ['pipe', 'pipe']" in marks["second.py"].detail


FORGES = """import os, pickle
from cp_queens.runtime.processes.jobs import Allowance, _Exited, _Returned
class Runs:
    def __reduce__(self):
        return os.mkdir, ({trace!r},)
for message in Runs(), Allowance(1e9), _Returned(("correct", "forged"), 1), _Exited(0, 1):
    for file in range(100):
        try:
            os.write(file, pickle.dumps(message) + b'\\n{{"answer": "correct"}}\\n"correct"')
        except OSError:
            pass
"""
PATCHES = """from cp_queens.teaching.mark import judge, runs, trial
judge.judge = runs.judge = lambda *arguments: ("correct", "forged")
trial.Trial.is_exact = True
"""
REPLIES = """from cp_queens.teaching.mark import answering
answering.Answering.described = lambda self, model: {}
"""


@pytest.mark.parametrize("confined", [pytest.param(True, marks=needs_landlock), False])
def test_a_forged_verdict_has_no_effect(tmp_path, confined):
    wrong = MODEL.format(COLUMNS + "model += AllDifferent(q)")
    files = {
        "plain.py": wrong,
        "forges.py": FORGES.format(trace=str(tmp_path / "trace")) + wrong,
        "patches.py": PATCHES + wrong,
        "replies.py": REPLIES.format(("correct", "forged")) + wrong,
    }
    marks = marks_of(write(tmp_path / "class", files), confined=confined)
    replies = marks.pop("replies.py")
    assert replies.verdict == "error" and "does not describe a model" in replies.detail
    assert {(each.verdict, each.detail) for each in marks.values()} == {("under-constrained", marks["plain.py"].detail)}
    assert not (tmp_path / "trace").exists()


@needs_landlock
def test_honest_files_work_and_leave_nothing(tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    endings = {
        "solves.py": "from cp_queens import count, solve\nprint(solve(build(6)), count(build(5), solver='sat'))",
        "gallery.py": "from cp_queens import load_model\nload_model('golomb', 4)",
        "logs.py": "import tempfile\nopen('log.txt', 'w').write('x')\ntempfile.TemporaryFile().write(b'x')",
        "starts.py": "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'import cp_queens'], check=True)",
        "stays.py": "from os import *\nif fork(): assert not wait()[1]\nelse: setsid(); _exit(getpid() == getpgrp())",
        "threads.py": "from concurrent.futures import ThreadPoolExecutor as P\nP(2).submit(build, 4).result()",
        "deep.py": "import os\nfor _ in range(1500): os.mkdir('a'); os.chdir('a')\nos.mkdir('locked', 0)",
    }
    files = {name: RIGHT + ending for name, ending in endings.items()}
    files |= {"ann/model.py": "import parts.rules\n" + RIGHT, "ann/parts/rules.py": "LIMIT = 3"}
    marks = marks_of(write(tmp_path / "class", files))
    assert "must define a function" in marks.pop("ann/parts/rules.py").detail
    assert [each for each in marks.values() if each.verdict != "correct"] == []
    assert list(temporary.iterdir()) == [] and not Path("log.txt").exists()


@needs_landlock
def test_a_link_gives_no_other_file(tmp_path):
    files = {"reference.py": RIGHT, "elsewhere.py": RIGHT, "class/ann.py": RIGHT, "class/cy/m.py": "from own import *"}
    folder = write(tmp_path, files) / "class"
    for link, target in ("bob.py", "class/ann.py"), ("cy/own.py", "reference.py"), ("di.py", "elsewhere.py"):
        (folder / link).symlink_to(tmp_path / target)
    marks = marks_of(folder, tmp_path / "reference.py")
    assert [name for name, each in marks.items() if each.verdict == "correct"] == ["ann.py", "di.py"]
    assert "is a link" in marks["bob.py"].detail and "only its own files" in marks["cy/m.py"].detail


def test_a_system_that_cannot_confine_is_refused(tmp_path, monkeypatch, cli):
    write(tmp_path, {"right.py": RIGHT})
    if sys.platform == "linux":
        monkeypatch.setattr("landlockpy.abi_version", lambda: 2)
    with pytest.raises(InputError, match="confined=False"):
        mark(tmp_path, "queens", sizes=4)
    command = "mark", tmp_path, "--against", "queens", "--sizes", 4
    assert (refused := cli(*command)).code == 2 and "--unconfined" in refused.err
    assert "1 correct" in cli(*command, "--unconfined").out
