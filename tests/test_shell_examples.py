"""The docs' shell commands: the short and local ones run, and all have flags that exist."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import tomllib
from itertools import pairwise

import pytest
import typer

from cp_queens.cli.main import app
from cp_queens.harness.bench.configurations import configurations
from cp_queens.inputs.gallery import gallery
from cp_queens.runtime.processes.confinement import obstacle
from tests.manual import PAGES, ROOT, blocks

PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]

NOT_RUN = {
    "installs, or starts a server": r"\b(make|pip|venv|jupyter|dask)\b|--cluster",
    "takes long": r"count (1[89]|2\d)|bench ",
    "needs a published instance": r"--data |bibd\.mzn",
    "needs another SAT solver": "kissat",
}
QUEENS = "from cp_queens import queens\ndef build(n=6): return queens(n)\n"
READERS_FILES = {
    **dict.fromkeys(["mine.py", "FILE.py", "class/ann.py", "handed-in/ann.py"], QUEENS),
    "blocked.param": "letting n = 6\nletting blocks = [[1,1], [1,2]]\n",
    "queens.mzn": 'include "globals.mzn"; int: n; array[1..n] of var 1..n: q; constraint increasing(q);',
}
"""What stands in for the files that a reader brings."""
SATISFIABLE = {"cadical": 10, "clingo": 30}
"""The exit code by which another program says that it found solutions."""


def shell_lines(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [part.strip() for line in lines for part in line.split(" && ")]


def calls(pattern):
    """The words of each matching command: in a block, after a prompt, or inside a sentence."""
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        lines = shell_lines(page) + re.findall(r"^\$ (.*)", text, re.MULTILINE) + re.findall(r"`([^`\n]+)`", text)
        for command in (part for line in lines for part in re.split(r" [|>] ", line)):
            if match := re.match(rf"(?:\w+=\S+ )?({pattern} .*)", command):
                yield shlex.split(match[1], comments=True)


def parsed(group, name, arguments):
    """The options and arguments, as the command's own parser reads them. It raises an error at an unknown one."""
    command = group.commands[name]
    options, extra, _ = command.make_parser(command.context_class(command)).parse_args(list(arguments))
    assert extra == [], (name, arguments)
    return options


def test_our_commands_have_these_flags_solvers_and_models():
    group, found = typer.main.get_command(app), list(calls(r"cp-queens(?= [a-z])"))
    assert len(found) > 80
    for _, name, *arguments in found:
        parsed(group, name, arguments)
        for flag, value in pairwise(arguments):
            if flag == "--solver" and not value.endswith(".py") and not value.isupper():
                assert configurations([value]), value
            if flag == "--model" and re.fullmatch("[a-z_]+", value):
                assert value in gallery()


def test_dask_has_these_flags():
    from distributed.cli import dask_scheduler, dask_worker

    group = type("Dask", (), {"commands": {"scheduler": dask_scheduler.main, "worker": dask_worker.main}})
    found = list(calls("dask"))
    assert found and all(parsed(group, name, arguments)["dashboard_address"] for _, name, *arguments in found)


def test_the_targets_extras_and_benchmarks_exist():
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = {name for words in calls("pip install") for name in re.findall(r"(?<=[\[,])\w+", words[-1])}
    benchmarks = {words[2].partition(".")[2] for words in calls("python -m")}

    assert {"run", "test"} <= {words[1] for words in calls("make")} <= set(targets)
    assert {"cluster", "smt"} <= extras <= project["optional-dependencies"].keys()
    assert {"large"} <= benchmarks - {""} <= {path.stem for path in ROOT.glob("benchmarks/*.py")}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="the examples are for a Unix shell")
@pytest.mark.parametrize("page", list(filter(shell_lines, PAGES)), ids=lambda page: page.name)
def test_the_short_local_commands_run(page, tmp_path):
    for name, text in READERS_FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    for line in shell_lines(page):
        programs = re.findall(r"\b(cadical|clingo|minizinc|neato|openssl|z3)\b", line.replace(".mzn", " minizinc "))
        is_missing = not all(shutil.which(each, path=PATH) for each in programs) or (" mark " in line and obstacle())
        if not is_missing and not re.search("|".join(NOT_RUN.values()), line):
            shell = ["bash", "-o", "pipefail", "-c", line]
            done = subprocess.run(shell, cwd=tmp_path, env={**os.environ, "PATH": PATH}, capture_output=True, text=True)
            assert done.returncode == SATISFIABLE.get(line.split()[0], 0), (line, done.stderr)
