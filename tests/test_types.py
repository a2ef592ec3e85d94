"""Users' programs pass `mypy --strict`, their variables and constraints have real types, and mistakes are reported."""

import re
import runpy
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from tests.manual import ROOT, blocks

EXAMPLES = ROOT / "tests" / "typing_examples.py"
FIRST_PAGES = [ROOT / "README.md", ROOT / "docs" / "tutorial.md"]
OTHER_PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if page not in FIRST_PAGES]

WITHOUT_ANY = "# mypy: disallow-any-expr\n"
WITHOUT_ANNOTATIONS = "# mypy: allow-untyped-defs, allow-untyped-calls, allow-incomplete-defs, no-strict-optional\n"
"""The other pages leave out annotations and tests for None, to stay short."""
ANSWERS = ('solution["q"]', "solve(model).objective", "solution.array(works)")
"""These values have the type Any. None of them is a variable or a constraint."""
CLASS = '(has type "type['
"""mypy also reports a class whose constructor has Any somewhere in its parameters."""


def programs(page):
    """The python blocks of a page as one program, and each block that opens with a file name as its own."""
    files = defaultdict(str)
    for block in blocks(page, "python"):
        named = re.match(r"# (\w+\.py)\n", block)
        files[named[1] if named else f"page_{page.stem.replace('-', '_')}.py"] += block
    return files


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """For each file, the errors of one run of mypy, each with its line of source."""
    folder = tmp_path_factory.mktemp("programs")
    for pages, options in ((FIRST_PAGES, WITHOUT_ANY), (OTHER_PAGES, WITHOUT_ANNOTATIONS)):
        for page in pages:
            for name, source in programs(page).items():
                (folder / name).write_text(options + source, encoding="utf-8")
    shutil.copy(EXAMPLES, folder)
    command = [sys.executable, "-m", "mypy", "--strict", *folder.iterdir()]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, encoding="utf-8")
    assert "source files" in run.stdout and run.returncode in (0, 1), run.stdout + run.stderr
    found = {path.name: [] for path in folder.iterdir()}
    for path, number, message in re.findall(r"^(.+?):(\d+): error: (.*)", run.stdout, re.MULTILINE):
        line = (ROOT / path).read_text(encoding="utf-8").splitlines()[int(number) - 1]
        found.setdefault(Path(path).name, []).append((line, message))
    return found


@pytest.mark.slow
@pytest.mark.parametrize("page", FIRST_PAGES, ids=lambda page: page.name)
def test_the_first_pages_pass_strictly_and_only_answers_are_any(page, errors):
    (name,) = programs(page)
    for line, message in errors[name]:
        assert re.match(r'Expression (has type|type contains) "Any"', message), (line, message)
        assert CLASS in message or any(answer in line for answer in ANSWERS), (line, message)


@pytest.mark.slow
def test_the_programs_of_the_other_pages_pass(errors):
    assert [error for page in OTHER_PAGES for name in programs(page) for error in errors[name]] == []


@pytest.mark.slow
def test_the_examples_have_their_types_and_each_mistake_is_reported(errors):
    assert errors[EXAMPLES.name] == []


def test_the_examples_that_pass_mypy_are_correct_programs():
    assert runpy.run_path(str(EXAMPLES))["result"].status == "solved"
