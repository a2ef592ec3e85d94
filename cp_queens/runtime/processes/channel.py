"""A worker's own side. This file imports little, so that a worker starts quickly.

The two processes send each other pickles, through the worker's standard input and output.
"""

import io
import os
import pickle
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any, NamedTuple, NoReturn

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

START = f"""import os, pickle, sys
while os.open(os.devnull, os.O_RDWR) <= 2:  # no pipe may get the number of a standard stream that is closed
    pass
requests = os.fdopen(os.dup(0), "rb")
try:
    sys.path[:] = pickle.load(requests)
except (EOFError, pickle.UnpicklingError):  # the parent has gone
    sys.exit()
from {__name__} import main
main(requests)"""
COMMAND = (sys.executable, "-P", "-u", "-c", START)
EXTENDED_LIMIT_INFORMATION, KILL_ON_JOB_CLOSE = 9, 0x2000


class Raised(NamedTuple):
    """The error that ended a worker's function."""

    error: BaseException


def greeting(function: str, *arguments: object) -> bytes:
    """What a worker reads first. The function is named as "module:name", so the parent need not import it."""
    return pickle.dumps(list(map(str, sys.path))) + pickle.dumps((function, arguments))


def unpickled(pipe: IO[bytes]) -> Iterator[Any]:
    """Each message, until the other process has gone."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


class _Printed(io.FileIO):
    """Where a worker prints. If that cannot be written, the text is lost and the work goes on."""

    def write(self, data: "ReadableBuffer") -> int:
        with suppress(OSError):
            super().write(data)
        return memoryview(data).nbytes


class Channel:
    """The worker's end of the two pipes to its parent."""

    def __init__(self, requests: IO[bytes]) -> None:
        self.messages = unpickled(requests)
        """What the parent sends."""
        self.replies, self._lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
        os.dup2(2, 1)  # what a library or a user's code prints must not mix with the replies
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        encoding = "utf-8" if sys.platform == "win32" else sys.stdout.encoding
        printed = _Printed(1, "wb", closefd=False)
        sys.stdout = sys.stderr = io.TextIOWrapper(printed, encoding, "backslashreplace", write_through=True)

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        with self._lock:
            try:
                self.replies.write(data)
                self.replies.flush()
            except OSError:  # the parent has gone
                os._exit(0)


def _end_children_with_us() -> None:
    """Windows has no sessions, by which to find what we have started. But it can end a whole job object with us."""
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        limits[4] = KILL_ON_JOB_CLOSE  # its field LimitFlags
        job, this_process = ctypes.c_void_p(kernel.CreateJobObjectW(None, None)), ctypes.c_void_p(-1)
        kernel.SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, this_process)


def main(requests: IO[bytes]) -> NoReturn:
    _end_children_with_us()
    channel = Channel(requests)
    try:
        function, arguments = next(channel.messages)
        pkgutil.resolve_name(function)(channel, *arguments)
    except (Exception, SystemExit) as error:
        try:
            channel.send(Raised(pickle.loads(pickle.dumps(error))))
        except Exception:  # a user's own class of error may have no pickle
            stand_in = RuntimeError(f"{type(error).__name__}: {error}")
            stand_in.__notes__ = getattr(error, "__notes__", [])
            channel.send(Raised(stand_in))
    os._exit(0)  # unloading the libraries is slow
