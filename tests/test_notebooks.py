"""The lessons run, their claims hold, and their checks tell right answers from wrong ones."""

import ast
import json
import re
import runpy
from base64 import b64decode
from collections import defaultdict
from pathlib import Path
from symtable import symtable

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from cp_queens import lessons, load_model, queens, solve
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


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS)
def test_the_lesson_runs_twice_its_claims_hold_and_each_check_accepts_only_right_answers(lesson, tmp_path):
    """A text cell lists what it says about the outputs above it, as Python, under `claims` in its metadata."""
    lessons(tmp_path)
    notebook, cells, again, verdicts, others = read(lesson, tmp_path), [], [], [], other_answers(lesson)
    for cell in notebook.cells:
        claims = [new_code_cell(f"assert {claim}") for claim in cell.metadata.get("claims", ())]
        cells.append(cell)
        if cell.cell_type == "code" and not cell.metadata.get("tags"):
            again.append(new_code_cell(cell.source))
        again += [new_code_cell(claim.source) for claim in claims]
        if answer := WORKED_ANSWER.search(cell.source):
            check, (wrong, right) = cells[-2], next(others)
            assert check.metadata.tags == ["check"] and len(wrong) >= 3
            verdicts.append((check, False, "Not yet"))
            for old, new, words in [*wrong, *[(old, new, "Correct") for old, new in [*right, ("", "")]]]:
                cells += [new_code_cell(answer[1].replace(old, new)), new_code_cell(check.source)]
                verdicts.append((cells[-1], words == "Correct", words))
        cells += claims
    assert verdicts and any("claims" in cell.metadata for cell in cells)
    notebook.cells = cells = cells + again
    NotebookClient(notebook, timeout=250, resources={"metadata": {"path": tmp_path}}).execute()

    texts = [(check.outputs[0].data["text/markdown"], is_right, words) for check, is_right, words in verdicts]
    assert [each for each in texts if ("**Correct" in each[0], each[2] in each[0]) != (each[1], True)] == []
    # A display that fails does not fail its cell: it leaves an error among the outputs.
    assert [output for cell in cells for output in cell.get("outputs", ()) if output.output_type == "error"] == []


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
    """Run code with the names of marking.py, and return what it displays."""
    shown = []
    monkeypatch.setattr(
        "IPython.display.display", lambda thing: shown.append(getattr(thing, "data", None) or thing._repr_html_())
    )
    names = runpy.run_path(str(FOLDER / "marking.py"))

    def run(*sources, **values):
        shown.clear()
        exec("\n".join(sources), {**names, **values, "__name__": "__main__", "load_model": load_model})
        return "\n".join(shown)

    return run


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "len(assignment) < len(model.variables) or all(c.evaluate(assignment) for c in model.constraints)",
            "The solutions are right, but it visits 791 nodes, and backtracking needs only 54.",
        ),
        ("all(c.evaluate(assignment) for c in model.constraints)", "needs the value of `` q[1] ``"),
        ("False", "mine missed a solution"),
        ("1 / 0", "ZeroDivisionError"),
    ],
)
def test_lesson_2_accepts_only_backtracking(marked, body, words):
    solver, check = (cell.source for cell in read("2-search").cells if re.search(r"class Mine|Mine\(", cell.source))
    shown = marked(solver, f"def consistent(model, assignment): return {body}", check)
    assert "Not yet" in shown and words in shown and "KeyError" not in shown


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        ("[[-a, -b] for a, b in zip(literals, literals[1:])]", "allow the case in which the true ones are [1, 3]."),
        ("[[-a] for a in literals]", "forbid the case in which the true ones are [2]."),
        ("[literals]", "forbid the case in which none is true."),
    ],
)
def test_a_wrong_at_most_one_gets_a_case_that_shows_it(marked, clauses, words):
    assert words in marked(f"verdict(False, at_most_one_fault(lambda literals, new: {clauses}))")


def test_a_propagator_must_keep_the_meaning_of_its_constraint(marked):
    source = "x = Model().int_var('x', range(3)); propagates({x >= 0: x >= 1}, 'bounds')"
    assert "`holds` must mean `` x >= 1 ``" in marked(source)


def test_a_time_out_is_reported_as_one(marked):
    result = solve(queens(30), solver="backtrack", time_limit=0.01)
    assert "The time ran out" in marked("few_nodes(result, 10**9)", result=result)


@pytest.mark.parametrize(("answer", "words"), [(np.int64(1), "Correct"), (2, "too high"), (True, "whole number")])
def test_a_numpy_integer_is_a_whole_number(marked, answer, words):
    assert words in marked("same_number(answer, 1)", answer=answer)


def test_the_torus_witness_marks_the_queens_that_clash(marked):
    shown = marked("same_solutions(plain, load_model('toroidal', 7))", plain=queens(7))
    picture = b64decode(re.search('base64,([^"]+)', shown)[1]).decode()
    red = re.findall(r'<rect x="(\d+)" y="(\d+)"[^>]*fill="#ff8f78"', picture)
    squares = [(int(x) // 40, int(y) // 40) for x, y in red]
    assert red and all(f"translate({left} {top})" in picture for left, top in red)
    for x, y in squares:
        assert sum((x + y - u - v) % 7 == 0 or (x - y - u + v) % 7 == 0 for u, v in squares) > 1
