"""What the tests do in one way on Windows and in another way elsewhere."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

if sys.platform == "win32":
    OWN_TERMINAL = {"creationflags": subprocess.CREATE_NO_WINDOW}
    """Options for `Popen`. Ctrl-C then reaches the new process and its children, but not the tests."""
    _SEND = "__import__('ctypes').windll.kernel32.GenerateConsoleCtrlEvent(0, 0)"
    CTRL_C = f"({_SEND}, __import__('time').sleep(0.5))"
    """An expression with which such a process presses Ctrl-C in its own terminal. Windows delivers it later."""
    KILLED = 1
    """The exit code after `Popen.kill`."""
    DIED = "ended with exit code 15"
else:
    OWN_TERMINAL = {"start_new_session": True}
    CTRL_C = "__import__('os').killpg(0, 2)"
    KILLED = -signal.SIGKILL
    DIED = "was killed by signal 9"


def press_ctrl_c(process):
    """The process must have been started with `OWN_TERMINAL`."""
    if sys.platform == "win32":
        # Only a process that is attached to a console can send Ctrl-C to it.
        attach = f"from ctypes import windll; assert windll.kernel32.AttachConsole({process.pid})"
        script = f"{attach}; windll.kernel32.SetConsoleCtrlHandler(None, True); assert {_SEND}"
        command = [sys._base_executable, "-Sc", script]
        subprocess.run(command, input=b"", capture_output=True, check=True, creationflags=subprocess.DETACHED_PROCESS)
    else:
        os.killpg(process.pid, signal.SIGINT)


def stop(process, how):
    """Press Ctrl-C or kill it, and return the exit code that a command then has."""
    if how == "Ctrl-C":
        press_ctrl_c(process)
        return 130
    process.kill()
    return KILLED


def die():
    """End this process as if another had killed it. `DIED` is what a message then says."""
    psutil.Process().kill()


def hold_the_interpreter():
    """Sleep in native code, while no other thread of this Python can run."""
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(1_000_000)
    else:
        ctypes.PyDLL(None).sleep(1000)


def needs(name):
    """Skip a test where a function of `os` or a signal is missing: `@needs("mkfifo")`, `@needs("SIGTSTP")`."""
    return pytest.mark.skipif(not hasattr(os, name) and not hasattr(signal, name), reason=f"the system lacks {name}")


def needs_device(path):
    """Wine shows the devices of Linux, but Windows has none of them."""
    return pytest.mark.skipif(sys.platform == "win32" or not os.path.exists(path), reason=f"the system lacks {path}")


def _has_symlinks():
    """Windows refuses them to most users. Wine reports success and makes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        with suppress(OSError):
            Path(folder, "link").symlink_to("target")
        return Path(folder, "link").is_symlink()


needs_symlinks = pytest.mark.skipif(not _has_symlinks(), reason="the system lacks symbolic links")
