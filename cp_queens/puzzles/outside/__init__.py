"""Runs an outside program, such as `minizinc`, with no shell. Nothing that it starts outlives its run."""

import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, Queue
from signal import strsignal
from typing import IO

from cp_queens.modelling.errors import NotInstalledError
from cp_queens.puzzles.outside import keeper

POLL_SECONDS = 0.05
MAX_LINE_BYTES = 100_000_000
"""A longer line is read in pieces."""

Check = Callable[[], object]
"""It is called often, and may raise an exception to stop the program."""


class Program:
    """A program that is running."""

    def __init__(self, process: subprocess.Popen[bytes], errors: Path, check: Check) -> None:
        self._process, self._errors, self._check = process, errors, check
        self._lines: Queue[bytes] = Queue(maxsize=64)
        self._stopped = False
        threading.Thread(target=self._read, args=[process.stdout], name="cp-queens reader", daemon=True).start()

    def lines(self) -> Iterator[str]:
        """Each line that it prints and that is not blank, until it has ended."""
        while line := self._next_line():
            if text := line.decode(errors="replace").strip():
                yield text
        while self._process.returncode is None:
            self._check()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(POLL_SECONDS)

    @property
    def exit_code(self) -> int:
        return self._process.returncode

    @property
    def ending(self) -> str:
        """How it ended, with the last of its error output."""
        code = self.exit_code
        how = f"ended with exit code {code}" if code >= 0 else f"was killed by signal {-code} ({strsignal(-code)})"
        with self._errors.open("rb") as file:
            file.seek(max(self._errors.stat().st_size - 400, 0))
            said = " ".join(file.read().decode(errors="replace").split())
        return f"{how}, and said {said!r}" if said else how

    def stop(self) -> None:
        keeper.kill_tree(self._process.pid, is_running=self._process.poll() is None)
        self._process.wait()
        self._stopped = True
        with suppress(Empty):
            self._lines.get_nowait()  # the reader may be waiting for room

    def _next_line(self) -> bytes:
        while True:
            self._check()
            with suppress(Empty):
                return self._lines.get(timeout=POLL_SECONDS)
            if self._process.poll() is not None:  # a process that it left behind holds the pipe open
                keeper.kill_tree(self._process.pid, is_running=False)

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._stopped:
                self._lines.put(line := pipe.readline(MAX_LINE_BYTES))
                if not line:
                    break


class Workspace:
    """A temporary folder for the files of outside programs. They run one at a time."""

    def __init__(self, folder: Path, to_keeper: IO[bytes], check: Check) -> None:
        self.folder, self._to_keeper, self._check = folder, to_keeper, check

    def write(self, name: str, text: str) -> Path:
        (path := self.folder / name).write_bytes(text.encode())
        return path

    @contextmanager
    def run(self, command: Sequence[str | Path], advice: str, cwd: Path | None = None) -> Iterator[Program]:
        """The program is stopped at the end of the block. `advice` says what to do if it cannot start."""
        errors = self.folder / "errors.txt"
        with errors.open("wb") as log:
            try:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    cwd=cwd,
                    env={**os.environ, "TMPDIR": str(self.folder)},  # a program that is killed leaves its files
                    start_new_session=True,
                )
            except OSError as error:
                cause = f"cannot run the program {str(command[0])!r}: {error.strerror}"
                raise NotInstalledError(f"{cause}; {advice}") from None
        self._to_keeper.write(b"%d\n" % process.pid)
        program = Program(process, errors, self._check)
        try:
            yield program
        finally:
            program.stop()
            self._to_keeper.write(b"0\n")


@contextmanager
def workspace(check: Check = lambda: None) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="cp-queens-", ignore_cleanup_errors=True) as folder:
        command = [sys.executable, "-P", "-S", keeper.__file__, folder]
        with subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
        ) as process:
            try:
                assert process.stdin is not None
                yield Workspace(Path(folder), process.stdin, check)
            finally:
                process.kill()
