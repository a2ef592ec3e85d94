import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from cp_queens.cli.main import run
from cp_queens.harness.verify import child

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

NO_FORK = "import os\nvars(os).pop('fork', None)\n"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process: `cli("count", 8, stdin="...")`."""

    def call(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data), encoding="utf-8"))
        code = run([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return call


@pytest.fixture
def published_data():
    """The folder named by CP_QUEENS_DATA, which holds third-party instances that this project does not ship."""
    if not (folder := os.environ.get("CP_QUEENS_DATA")):
        pytest.skip("set CP_QUEENS_DATA to a folder of published instances")
    return Path(folder)


@pytest.fixture
def verify_in_process(monkeypatch):
    """`verify` starts no child process, so a test's patches reach the solvers, and no library is loaded again."""

    def ask(self, i, case, every_question, options):
        return child.ask(child.with_options(self.solvers[i], options), case, every_question, None)

    monkeypatch.setattr(child.Child, "ask", ask)


@pytest.fixture
def without_fork(monkeypatch, tmp_path_factory):
    """Neither this process nor any Python that it starts can fork, as on Windows."""
    (folder := tmp_path_factory.mktemp("site")).joinpath("sitecustomize.py").write_text(NO_FORK)
    monkeypatch.setenv("PYTHONPATH", str(folder))
    monkeypatch.delattr(os, "fork", raising=False)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder of the manual's site, as `make docs` builds it."""
    folder, docs = tmp_path_factory.mktemp("manual"), Path(__file__).parents[1] / "docs"
    subprocess.run([sys.executable, "-m", "sphinx", "--quiet", "--fail-on-warning", docs, folder], check=True)
    return folder
