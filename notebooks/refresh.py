"""Runs the lessons, and stores their outputs. Run it as `python notebooks/refresh.py [LESSON.ipynb ...]`."""

import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from cp_queens.teaching.lessons import notebooks

FOLDER = Path(__file__).parent
# A notebook from someone else is not trusted to run scripts, so a stored player would never play.
PLAYER = re.compile(r"<style>iframe.*?</style>|<iframe.*?</iframe>", re.DOTALL)


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(notebook, record_timing=False, coalesce_streams=True)
    client.execute(cwd=FOLDER)
    notebook.metadata.language_info = {"name": "python"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for data in (output.data for output in cell.get("outputs", ()) if "text/html" in output.get("data", ())):
            data["text/html"] = PLAYER.sub("", data["text/html"])
            data.pop("image/svg+xml", None)  # the HTML holds the same picture
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for lesson in map(Path, sys.argv[1:] or notebooks()):
        refresh(lesson)
        print(f"{lesson.name}: {lesson.stat().st_size:,} bytes")
