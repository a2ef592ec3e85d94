"""What Windows does in another way than Linux and macOS: encodings, the console, devices and the shell."""

import json
import os
import site
import subprocess
import sys
import unicodedata

import pytest

from cp_queens.inputs.pickles import pickled, unpickled
from cp_queens.modelling.libraries import library_folders
from cp_queens.views.terminal import ENABLE_VIRTUAL_TERMINAL_PROCESSING, shell_word
from tests.system import OWN_TERMINAL

PROGRAM = [sys.executable, "-m", "cp_queens"]
MODEL = """from cp_queens import Model
def build():
    model = Model()
    model.add(model.enum_var("café", ["Łódź", "東京"]) != "Łódź")
    return model
"""
READS_THE_CONSOLE = """
import ctypes, json, msvcrt, subprocess, sys
with open("CONOUT$", "w") as console:
    subprocess.run([sys.executable, "-m", "cp_queens", "solve", "4"], stdout=console, check=True)
    handle, mode, screen = msvcrt.get_osfhandle(console.fileno()), ctypes.c_ulong(), ctypes.create_unicode_buffer(1800)
    ctypes.windll.kernel32.ReadConsoleOutputCharacterW(handle, screen, 1800, 0, ctypes.byref(ctypes.c_ulong()))
    ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(mode))
print(json.dumps([screen[:], mode.value]))
"""


@pytest.mark.parametrize("command", ["solve", "translate"])
def test_redirected_output_is_utf8(tmp_path, command):
    (model := tmp_path / "données 東.py").write_text(MODEL, encoding="utf-8")
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    printed = subprocess.check_output([*PROGRAM, *command.split(), "--model", model], env=environment)
    assert "東京" in printed.decode("utf-8")


def test_the_null_device_takes_output(cli):
    assert cli("export", 4, "--to", "dimacs", "-o", os.devnull) == (0, "", "")


def test_a_project_that_is_its_own_virtual_environment_is_no_library(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(site, "PREFIXES", [str(tmp_path)])
    assert not str(tmp_path / "rules.py").startswith(library_folders())
    assert os.path.join(site.getsitepackages()[-1], "numpy").startswith(library_folders())


def test_a_stored_function_may_use_a_native_module_of_python():
    assert unpickled(pickled(lambda: unicodedata.name("♛")))() == "BLACK CHESS QUEEN"


def test_a_file_that_a_models_program_reads_is_an_input_whatever_its_name(cli, tmp_path):
    (size := tmp_path / "my size.txt").write_text("4")
    program = [sys.executable, "-Sc", "import sys; print(open(sys.argv[1]).read())", str(size)]
    build = f"def build(): return cp_queens.queens(int(subprocess.check_output({program})))"
    source = f"import subprocess, cp_queens\n{build}"
    (model := tmp_path / "model.py").write_text(source, encoding="utf-8")
    assert "it is an input" in cli("export", "--model", model, "--to", "dimacs", "-o", size).err
    assert size.read_text() == "4"


@pytest.mark.parametrize("word", ["plain", "my course", "R&D", "sat:amo=ladder,seed=1", "C:\\it's"])
def test_the_shell_reads_a_quoted_word_back(word):
    command = f'{shell_word(sys.executable)} -Sc "import sys; print(sys.argv[1])" {shell_word(word)}'
    assert subprocess.check_output(command, shell=True, text=True) == f"{word}\n"


@pytest.mark.skipif(sys.platform != "win32", reason="the system lacks the console of Windows")
def test_the_console_of_windows_shows_queens_and_takes_colours():
    environment = os.environ | {"NO_COLOR": "", "TERM": ""}
    printed = subprocess.check_output([sys.executable, "-c", READS_THE_CONSOLE], env=environment, **OWN_TERMINAL)
    screen, mode = json.loads(printed)
    assert screen.count("♛") == 4 and mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING
