import importlib
import os
import subprocess
import sys

import pytest

from cp_queens.solvers import jit

KERNEL = """
from cp_queens.solvers.jit import kernel
from sample_part import step

@kernel
def advance(x):
    return x + step()
"""
PART = "from cp_queens.solvers.jit import inlined\n@inlined\ndef step():\n    return {}\n"


@pytest.fixture
def advance(tmp_path, monkeypatch):
    """Import a small kernel afresh and call it. Returns its answer, and whether it came from the cache."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "sample_kernel.py").write_text(KERNEL)
    (tmp_path / "sample_part.py").write_text(PART.format(1))

    def call():
        jit._digest.cache_clear()  # as in a new process
        compiled = importlib.import_module("sample_kernel").advance
        answer = compiled(0)
        del sys.modules["sample_kernel"], sys.modules["sample_part"]
        return answer, bool(compiled.stats.cache_hits)

    return call


@pytest.mark.parametrize("size", [0, 40])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_rebuilt(advance, tmp_path, suffix, size):
    advance()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    os.truncate(file, size)
    assert [advance(), advance()] == [(1, False), (1, True)]


def test_a_change_in_another_file_is_noticed(advance, tmp_path):
    assert [advance(), advance()] == [(1, False), (1, True)]
    (tmp_path / "sample_part.py").write_text(PART.format(20))
    assert advance() == (20, False)


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    command = [sys.executable, "-m", "cp_queens", "count", "9", "--solver", "compiled"]
    assert subprocess.check_output(command, env={**os.environ, **nowhere}, text=True) == "352\n"


def test_a_terminal_is_told_once_why_it_waits(advance, tmp_path, capsys, monkeypatch):
    jit._explain_the_wait.cache_clear()
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    advance()
    assert capsys.readouterr().err.count("Compiling") == 1
    jit._explain_the_wait.cache_clear()
    assert advance() == (1, True) and not capsys.readouterr().err
