import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

import cp_queens

PACKAGE = Path(cp_queens.__file__).parent
LAYERS = [
    *(
        "version",
        "modelling",
        "flat",
        "structure",
        "propagators",
        "runtime",
        "inputs",
        "solvers",
        "questions",
        "harness",
    ),
    *("teaching", "views", "api", "cli"),
]
BELOW = {layer: set(LAYERS[:place]) for place, layer in enumerate(LAYERS)}
BELOW["structure"] = {"modelling", "flat"}
BELOW["flat"] = BELOW["propagators"] = BELOW["runtime"] = {"modelling"}
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imports(path):
    """Our own modules that a file imports: at its top, inside a function, or by a name in a string."""
    names = set()
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            names.update(name if name in MODULES else node.module for name in inner)
        elif isinstance(node, ast.Constant) and str(node.value).startswith("cp_queens."):
            names.add(node.value.partition(":")[0])
    return names & MODULES.keys()


@pytest.mark.parametrize("layer", BELOW)
def test_imports_point_down(layer):
    for path in [*(PACKAGE / layer).rglob("*.py"), *PACKAGE.glob(f"{layer}.py")]:
        reached = {name.removeprefix("cp_queens.").split(".")[0] for name in imports(path)}
        assert reached <= BELOW[layer] | {layer}, path


def test_imports_have_no_circle():
    order = graphlib.TopologicalSorter({name: imports(path) for name, path in MODULES.items()}).static_order()
    assert set(order) == set(MODULES)


def test_one_folder_starts_processes():
    starts = re.compile(r"\bsubprocess\b|\bmultiprocessing\b|os\.fork|ProcessPoolExecutor|os\.system")
    audit_event = '"subprocess.Popen"'  # to listen for it starts nothing
    texts = {path: path.read_text("utf-8").replace(audit_event, "") for path in MODULES.values()}
    folders = {path.parent for path, text in texts.items() if starts.search(text)}
    assert folders == {PACKAGE / "runtime" / "processes"}


def test_no_solver_reads_the_board():
    for path in (PACKAGE / "solvers").rglob("*.py"):
        attributes = {node.attr for node in ast.walk(ast.parse(path.read_text("utf-8"))) if hasattr(node, "attr")}
        assert "board" not in attributes, path


def test_the_gallery_and_the_lessons_use_only_the_public_api():
    paths = [*PACKAGE.parent.glob("models/*.py"), *PACKAGE.parent.glob("notebooks/checks/*.py")]
    assert set().union(*map(imports, paths)) == {"cp_queens"}


def test_the_public_names_load_on_first_use_with_their_notebook_displays():
    code = (
        "import sys, cp_queens.cli.main; assert 'numpy' not in sys.modules;"
        "from cp_queens import Model, count; assert 'cp_queens.views.notebook' not in sys.modules;"
        "assert Model()._repr_html_();"
        "from cp_queens import *; assert set(cp_queens.__all__) <= set(dir(cp_queens)) & set(globals());"
        "assert not hasattr(cp_queens, 'nonsense')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("arguments", [["--help"], ["solve", "8"], ["count", "8"], ["solve", "6", "--all"]])
def test_small_questions_load_no_heavy_library(arguments):
    code = (
        f"import sys; from cp_queens.cli.main import run; assert run({arguments}) == 0;"
        "print({'ortools', 'numba', 'matplotlib', 'distributed'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


def test_the_main_help_lists_the_commands_without_loading_rich():
    code = "import sys; from cp_queens.cli.main import run; run(['--help']); assert 'rich' not in sys.modules"
    assert "Count the solutions." in subprocess.check_output([sys.executable, "-c", code], text=True)
