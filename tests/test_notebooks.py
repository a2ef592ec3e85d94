import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parent.parent / "notebooks"
LESSONS = ["1-modelling", "2-search", "3-sat", "4-paradigms", "5-extending"]


def read(lesson):
    return nbformat.read(FOLDER / f"{lesson}.ipynb", as_version=4)


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_lesson_runs_and_each_check_tells_the_worked_answer_from_the_starting_point(lesson):
    notebook, cells, checks = read(lesson), [], []
    for cell in notebook.cells:
        cells.append(cell)
        if answer := re.search(r"<details>.*?```python\n(.*?)```", cell.source, flags=re.S):
            check = cells[-2]
            assert check.metadata.tags == ["check"]
            checks.append((check, again := nbformat.v4.new_code_cell(check.source)))
            cells += [nbformat.v4.new_code_cell(answer[1]), again]
    notebook.cells = cells
    NotebookClient(notebook, timeout=200, resources={"metadata": {"path": FOLDER}}).execute()

    assert len(checks) >= 3
    for before, after in checks:
        assert "Not yet" in before.outputs[0].data["text/markdown"], before.source
        assert "Correct" in after.outputs[0].data["text/markdown"], after.source
    # A display that fails does not fail its cell: it leaves an error among the outputs.
    assert [output for cell in cells for output in cell.get("outputs", ()) if output.output_type == "error"] == []


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_lesson_is_committed_with_clean_outputs_and_pictures(lesson):
    code = [cell for cell in read(lesson).cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not any(output.output_type == "error" or output.get("name") == "stderr" for output in outputs)
    assert any("<img" in output.get("data", {}).get("text/html", "") for output in outputs)
    assert (FOLDER / f"{lesson}.ipynb").stat().st_size < 300_000
