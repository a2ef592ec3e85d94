"""The lessons run, their claims hold, and their checks tell right answers from wrong ones."""

import ast
import json
import re
import runpy
from base64 import b64decode
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from symtable import symtable

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from cp_queens import lessons, load_model, queens
from cp_queens.teaching.lessons import notebooks

FOLDER = Path(__file__).parent.parent / "notebooks"
LESSONS = [path.stem for path in notebooks()]
WORKED_ANSWER = re.compile(r"<details>.*?```python\n(.*?)```", flags=re.DOTALL)


def read(lesson, folder=FOLDER):
    return nbformat.read(folder / f"{lesson}.ipynb", as_version=4)


def other_answers(lesson):
    """For each exercise, its wrong and its right answers, as changes to the worked answer.

    A wrong one is (old, new, words of the feedback), and a right one is (old, new).
    """
    names = runpy.run_path(str(Path(__file__).parent / "answers" / f"{lesson}.py"))
    return zip(names["WRONG"], names.get("RIGHT", [[]] * len(names["WRONG"])), strict=True)


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_exercise_has_five_wrong_answers_and_each_change_makes_another_answer(lesson):
    worked = [found[1] for cell in read(lesson).cells if (found := WORKED_ANSWER.search(cell.source))]
    for answer, (wrong, right) in zip(worked, other_answers(lesson), strict=True):
        changed = [answer, *(answer.replace(old, new) for old, new, *_ in [*wrong, *right])]
        programs = [ast.unparse(ast.parse(each)) for each in changed]
        assert len(wrong) >= 5
        assert [each for each in programs if programs.count(each) > 1] == []


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_the_lesson_runs_twice_its_claims_hold_and_each_check_accepts_only_right_answers(lesson, tmp_path):
    """A text cell lists what it says about the outputs above it, as Python, under `claims` in its metadata."""
    lessons(tmp_path)
    notebook, cells, again, exercises, others = read(lesson, tmp_path), [], [], [], other_answers(lesson)

    def attempt(source, check):
        cells.extend([new_code_cell(source), new_code_cell(check.source)])
        return cells[-1]

    for cell in notebook.cells:
        claims = [new_code_cell(f"assert {claim}") for claim in cell.metadata.get("claims", ())]
        cells.append(cell)
        if cell.cell_type == "code" and not cell.metadata.get("tags"):
            again.append(new_code_cell(cell.source))
        again += [new_code_cell(claim.source) for claim in claims]
        if answer := WORKED_ANSWER.search(cell.source):
            check, (wrong, right) = cells[-2], next(others)
            assert check.metadata.tags == ["check"]
            rejected = [(attempt(answer[1].replace(old, new), check), words) for old, new, words in wrong]
            accepted = [attempt(answer[1].replace(old, new), check) for old, new in right]
            exercises.append((check, rejected, [*accepted, attempt(answer[1], check)]))
        cells += claims
    assert exercises and any("claims" in cell.metadata for cell in cells)
    notebook.cells = cells = cells + again
    NotebookClient(notebook, timeout=250, resources={"metadata": {"path": tmp_path}}).execute()

    assert [fault for exercise in exercises for fault in marking_faults(*exercise)] == []
    # A display that fails does not fail its cell: it leaves an error among the outputs.
    assert [output for cell in cells for output in cell.get("outputs", ()) if output.output_type == "error"] == []


def marking_faults(start, rejected, accepted):
    """The checks have run on the starting point, on the wrong answers and on the right ones."""

    def feedback(check):
        return next(output for output in check.outputs if "data" in output).data["text/markdown"]

    refusals = [feedback(start), *(feedback(check) for check, _ in rejected)]
    yield from (f"a wrong answer is accepted, number {i}" for i, text in enumerate(refusals) if "**Not yet" not in text)
    yield from (f"a right answer gets: {text}" for text in map(feedback, accepted) if "**Correct" not in text)
    for check, words in rejected:
        if words not in feedback(check):
            yield f"{words!r} is not in: {feedback(check)}"
        elif all(words in text for text in refusals):
            yield f"{words!r} is in the feedback on every wrong answer, so it tests nothing"


@pytest.mark.parametrize("lesson", LESSONS)
def test_no_cell_overwrites_a_name_of_another_cell(lesson):
    owners = defaultdict(list)
    for source in (cell.source for cell in read(lesson).cells if cell.cell_type == "code"):
        loops = [node.target for node in ast.walk(ast.parse(source)) if isinstance(node, ast.For)]
        counters = {name.id for target in loops for name in ast.walk(target) if isinstance(name, ast.Name)}
        for symbol in symtable(source, "cell", "exec").get_symbols():
            owners[symbol.get_name()] += [symbol.get_name() in counters] * (
                symbol.is_assigned() or symbol.is_imported()
            )
    assert [name for name, in_loops in owners.items() if len(in_loops) > 1 and not all(in_loops)] == []


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_lesson_is_stored_with_small_clean_outputs_and_pictures(lesson):
    code = [cell for cell in read(lesson).cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not any(output.output_type == "error" or output.get("name") == "stderr" for output in outputs)
    assert re.search("<img|image/png", text := json.dumps(outputs))
    assert not re.search(r"/(tmp|home|work|root|Users)/|site-packages", re.sub(r"[\w+/]{200,}", "", text))
    assert (FOLDER / f"{lesson}.ipynb").stat().st_size < 200_000


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_lesson_says_to_run_the_edited_cell_and_links_only_to_lessons(lesson):
    text = "\n".join(cell.source for cell in read(lesson).cells if cell.cell_type == "markdown")
    assert "Edit the first cell **and run it**" in text
    assert set(re.findall(r"\]\(([^)]+)\)", text)) <= {f"{each}.ipynb" for each in LESSONS}


@pytest.fixture
def marked(monkeypatch):
    """Run code with the names of the checks, and return what it displays."""
    shown = []
    monkeypatch.syspath_prepend(FOLDER)
    names = {**vars(import_module("checks.common")), **vars(import_module("checks.models"))}
    for module in ("marking", "checks.common"):
        monkeypatch.setattr(f"{module}.display", lambda it: shown.append(getattr(it, "data", None) or it._repr_html_()))

    def run(*sources, **values):
        shown.clear()
        exec("\n".join(sources), {**names, **values, "__name__": "__main__"})
        return "\n".join(shown)

    return run


def test_a_mistake_is_named_only_if_it_explains_every_case(marked):
    source = "with checking(): same_numbers(f, [(2, 6), (3, 9)], {'You add.': lambda n: n + 3}, 'Multiply.')"
    assert "gives `5`, but the right number is 6. You add." in marked(source, f=lambda n: n + 3)
    assert "gives `5`, but the right number is 6. Multiply." in marked(source, f=lambda n: 5)


def torus(n):
    return load_model("toroidal", n)


def test_a_right_solution_that_is_forbidden_is_not_shown_as_a_wrong_one(marked):
    shown = marked("with checking(): same_boards(torus, queens, [7])", torus=torus, queens=queens)
    assert "forbids the right solution" in shown and "is a solution" not in shown


@pytest.mark.parametrize(("answer", "words"), [(np.int64(1), "Correct"), (1.0, "Correct"), ("1", "return a number")])
def test_a_whole_number_may_have_any_numeric_type(marked, answer, words):
    assert words in marked("with checking(): same_numbers(lambda: answer, [(1,)], {}, '')", answer=answer)


def test_the_torus_witness_marks_the_queens_that_clash(marked):
    shown = marked("with checking(): same_boards(queens, torus, [7])", torus=torus, queens=queens)
    picture = b64decode(re.search('base64,([^"]+)', shown)[1]).decode()
    red = re.findall(r'<rect x="(\d+)" y="(\d+)"[^>]*fill="#ff8f78"', picture)
    squares = [(int(x) // 40, int(y) // 40) for x, y in red]
    assert red and all(f"translate({left} {top})" in picture for left, top in red)
    for x, y in squares:
        assert sum((x + y - u - v) % 7 == 0 or (x - y - u + v) % 7 == 0 for u, v in squares) > 1
