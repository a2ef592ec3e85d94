"""Runs a program, such as `minizinc`, with no shell, and reads its output as it comes."""

import atexit
import errno
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import Empty, Queue
from signal import strsignal
from typing import IO, Any, Self, TypeVar, cast

from cp_queens.modelling.errors import NotInstalledError
from cp_queens.runtime.interrupts import ctrl_c_deferred
from cp_queens.runtime.processes import tree
from cp_queens.runtime.shortage import ShortageError, start_thread

POLL_SECONDS = 0.05
MAX_LINE_BYTES = 100_000_000
"""A longer line is read in pieces."""
LINES_AHEAD = 64
"""A program whose lines are not being read must wait after this many, so it gets no free time."""
END = object()
"""The last thing that is read from a program."""

if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    APART: dict[str, Any] = {"start_new_session": True}
"""The options of `Popen` with which Ctrl-C does not reach the new process."""
KEEPER = (sys.executable, "-P", "-S", str(Path(__file__).with_name("keeper.py")))
SHORTAGES = (errno.EAGAIN, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
"""With these errors, the system could not start any program."""
TEMPORARY = ("TMPDIR", "TEMP", "TMP")
"""The variables that name the folder for temporary files. Programs for Windows read the last two."""

Check = Callable[[], object]
"""A function that is called often while we wait, and may raise an exception to stop the waiting."""
Inbox = Queue[tuple["Program", object]]
"""Each thing that was read, after the program that wrote it. Several programs may share one."""


def ending(code: int) -> str:
    return f"ended with exit code {code}" if code >= 0 else f"was killed by signal {-code} ({strsignal(-code)})"


def python_options(**variables: str) -> dict[str, Any]:
    """The options of `Popen` for another Python, which gets these variables in its environment.

    In a virtual environment on Windows, `sys.executable` only launches the real Python, as a process with another id.
    So the real one is started, in the way of `multiprocessing`.
    """
    if sys.platform == "win32" and sys.prefix != sys.base_prefix:
        environment = {**os.environ, **variables, "__PYVENV_LAUNCHER__": sys.executable}
        return {"executable": vars(sys)["_base_executable"], "env": environment}
    return {"env": {**os.environ, **variables}}


@contextmanager
def starting(undo: Callable[[], object]) -> Iterator[None]:
    """A start that fails or is interrupted leaves nothing behind."""
    try:
        with ctrl_c_deferred(however_often=True):
            yield
    except BaseException as error:
        undo()
        if isinstance(error, OSError) and error.errno in SHORTAGES:
            raise ShortageError(f"no process can be started: {error.strerror}") from None
        raise


class Workspace:
    """A temporary folder for programs that run one at a time. A keeper process watches over both."""

    def __init__(self, check: Check = lambda: None) -> None:
        self.check, self.owner = check, os.getpid()
        self.program: Program | None = None
        self._keeper: Any = None
        self._is_open = False
        with starting(undo=self.close):
            try:
                self.folder = Path(tempfile.mkdtemp(prefix="cp-queens-"))
            except OSError as error:
                raise ShortageError(f"no temporary folder can be made: {error.strerror}") from None
            self._is_open = True
            atexit.register(self.close)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            options: dict[str, Any] = python_options() | pipes | APART
            self._keeper = subprocess.Popen([*KEEPER, self.folder, str(self.owner)], bufsize=0, **options)

    def write(self, name: str, text: str) -> Path:
        (path := self.folder / name).write_bytes(text.encode())
        return path

    @contextmanager
    def run(self, command: Sequence[str | Path], advice: str, cwd: Path | None = None) -> Iterator["Program"]:
        """The program is stopped at the end of the block. `advice` says what to do if it cannot start."""
        with (self.folder / "errors.txt").open("wb") as log:
            try:
                program = Program(self, command, _lines, Inbox(LINES_AHEAD), stderr=log, cwd=cwd)
            except OSError as error:
                cause = f"cannot run the program {str(command[0])!r}: {error.strerror}"
                raise NotInstalledError(f"{cause}; {advice}") from None
        with closing(program):
            yield program

    def keep(self, program: "Program | None") -> None:
        self.program = program
        with suppress(OSError, ValueError):
            self._keeper.stdin.write(b"%d\n" % (program.process.pid if program else 0))

    def was_paused(self) -> bool:
        """Whether the keeper has paused the program since the last call. A time that was measured then is wrong."""
        if sys.platform == "win32" or not self._is_open:
            return False
        os.set_blocking(self._keeper.stdout.fileno(), False)
        return bool(self._keeper.stdout.read())

    def close(self) -> None:
        if not self._is_open or self.owner != os.getpid():  # a forked process must leave its parent's programs alone
            return
        with ctrl_c_deferred(however_often=True):
            if self.program:
                Program.close(self.program)
            if self._keeper:
                with self._keeper:
                    self._keeper.kill()
            shutil.rmtree(self.folder, ignore_errors=True)
            self._is_open = False
            atexit.unregister(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Program:
    """A program that is running. Ctrl-C reaches only us, and we then stop it."""

    def __init__(
        self,
        space: Workspace,
        command: Sequence[str | Path],
        read: Callable[[IO[bytes]], Iterable[object]],
        inbox: Inbox,
        **options: Any,
    ) -> None:
        self.space, self.inbox, self._is_stopped = space, inbox, False
        # A program that is killed leaves its temporary files, so it gets our folder for them.
        options["env"] = {**os.environ, **options.get("env", {}), **dict.fromkeys(TEMPORARY, str(space.folder))}
        options.setdefault("stdin", subprocess.DEVNULL)
        self.process: Any = None
        with starting(undo=partial(Program.close, self)):
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, **APART, **options)
            space.keep(self)
            start_thread(partial(self._read, read), "reader")

    def _read(self, read: Callable[[IO[bytes]], Iterable[object]]) -> None:
        with self.process.stdout:
            for item in read(self.process.stdout):
                if self._is_stopped:
                    return
                self.inbox.put((self, item))
        if not self._is_stopped:
            self.inbox.put((self, END))

    def received(self, check: Check) -> Iterator[Any]:
        """Each thing that the program writes, until it has ended."""
        while True:
            check()
            if (received := next_message([self], POLL_SECONDS)) is not None:
                _, message = received
                if message is END:
                    break
                yield message
        while self.process.returncode is None:
            check()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(POLL_SECONDS)

    def lines(self) -> Iterator[str]:
        return self.received(self.space.check)

    @property
    def exit_code(self) -> int:
        return int(self.process.returncode)

    @property
    def ending(self) -> str:
        """How the program ended, with the last of its error output."""
        said = ""
        with suppress(FileNotFoundError), (log := self.space.folder / "errors.txt").open("rb") as file:
            file.seek(max(log.stat().st_size - 400, 0))
            said = " ".join(file.read().decode(errors="replace").split())
        return f"{ending(self.exit_code)}, and said {said!r}" if said else ending(self.exit_code)

    def close(self) -> None:
        """Stop the program, and every process that it has started."""
        if self._is_stopped or self.process is None:
            return
        with ctrl_c_deferred(however_often=True):
            self._is_stopped = True
            tree.kill_tree(self.process.pid, is_running=self.process.poll() is None)
            self.process.wait()
            self.space.keep(None)
            if self.inbox.full():
                self.inbox.get_nowait()  # the reader may be waiting for room


AnyProgram = TypeVar("AnyProgram", bound=Program)


def close_all(programs: Iterable[Program]) -> None:
    """Ctrl-C cannot come between two of them."""
    with ctrl_c_deferred(however_often=True):
        for program in programs:
            program.close()


def next_message(programs: Sequence[AnyProgram], seconds: float) -> tuple[AnyProgram, object] | None:
    """The next thing that one of these programs writes, after that program; or None. They share one inbox."""
    with ctrl_c_deferred(however_often=True), suppress(Empty):  # a second Ctrl-C would damage the lock of the queue
        while (received := programs[0].inbox.get(timeout=seconds))[0] not in programs:
            pass
        return cast(tuple[AnyProgram, object], received)
    for program in programs:
        if program.process.poll() is not None:  # a process that it left behind holds the pipe open
            tree.kill_tree(program.process.pid, is_running=False)
    return None


def _lines(pipe: IO[bytes]) -> Iterator[str]:
    """The lines of a pipe that are not blank."""
    return filter(
        None, (line.decode(errors="replace").strip() for line in iter(lambda: pipe.readline(MAX_LINE_BYTES), b""))
    )
