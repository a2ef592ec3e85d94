"""The docs' examples run, and what they list comes from the code."""

import re
import shlex
from functools import partial

import pytest

import cp_queens
from cp_queens.cli.main import app
from cp_queens.inputs.gallery import gallery
from cp_queens.runtime.processes.confinement import obstacle
from cp_queens.solvers.options import describe
from cp_queens.solvers.registry import SOLVERS
from tests.manual import PAGES, ROOT


def text(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path, monkeypatch, cli):
    """A python block runs, or is saved if it opens with a file name. A console block prints what it shows."""
    source, names = page.read_text(encoding="utf-8"), {"__name__": "example"}
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    if obstacle():
        monkeypatch.setattr(cp_queens, "mark", partial(cp_queens.mark, confined=False))
    for name, rows in re.findall(r"^`(\w+\.csv)`:\n\n```text\n(.*?)^```", source, re.DOTALL | re.MULTILINE):
        (tmp_path / name).write_text(rows, encoding="utf-8")
    for language, block in re.findall(r"^```(python|console)\n(.*?)^```", source, re.DOTALL | re.MULTILINE):
        if file := re.match(r"# (\w+\.py)\n", block):
            (tmp_path / file[1]).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
        else:
            for command, shown in re.findall(r"^\$ cp-queens (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
                outcome = cli(*shlex.split(command))
                pattern = ".*".join(map(re.escape, re.split(r" *\.\.\.\n?", shown))) or ".*"
                assert outcome.code == 0 and re.fullmatch(pattern, outcome.out, re.DOTALL), command
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", source):
        assert (page.parent / link).exists(), link


def test_every_solver_option_is_documented():
    for solver in map(describe, SOLVERS.values()):
        section = text("solvers.md").split(f"\n## `{solver['name']}`\n")[1].split("\n## ")[0]
        for option in solver["options"]:
            words = [option["name"], option["default"], *option["choices"]]
            assert [word for word in words if f"`{word}`" not in section] == [], solver["name"]


def test_every_command_model_and_public_name_is_documented():
    assert all(f"`{command.name}" in text("commands.md") for command in app.registered_commands)
    assert all(f"`{name}`" in text("extending.md") for name in gallery() if name != "queens")
    everything = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in cp_queens.__all__ if name not in everything] == ["__version__"]
