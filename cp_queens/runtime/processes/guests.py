"""Puts questions to a process that runs code which we do not trust.

A question is a pickle, since the guest may trust us. An answer is one line of bytes, and is never unpickled.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from cp_queens.modelling.errors import LimitError
from cp_queens.runtime.processes.programs import APART, ending, python_options
from cp_queens.runtime.processes.tree import unless_ended

MAX_ANSWER_BYTES = 100_000_000
MAX_OPEN_FILES = 2**16
START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve(0, 1)"

Answering = Callable[[Any], bytes]
"""A function that takes a question, and returns bytes without a line break."""


class GuestEnded(RuntimeError):
    """The guest ended while we waited for its answer. The text says how."""


class Guest:
    """A guest starts as a copy of this process. So start it before you read anything that it must not know.

    It gets none of our open files. It has no input, and what it prints is dropped.
    """

    def __init__(self, answering: Answering) -> None:
        (its_questions, questions), (answers, its_answers) = os.pipe(), os.pipe()
        self._questions, self._answers = os.fdopen(questions, "wb"), os.fdopen(answers, "rb")
        self._tag, self._lock = os.urandom(8).hex().encode(), threading.Lock()
        self._process: psutil.Process
        if not hasattr(os, "fork"):
            command = [sys.executable, "-P", "-c", START, *map(str, sys.path)]
            streams = {"stdin": its_questions, "stdout": its_answers, "stderr": subprocess.DEVNULL}
            self._process = psutil.Popen(command, **streams, **python_options(), **APART)
        elif pid := os.fork():
            self._process = psutil.Process(pid)
        else:
            try:
                os.setpgid(0, 0)  # a signal that it sends to its group must not reach us
                serve(its_questions, its_answers)
            finally:
                os._exit(1)
        os.close(its_questions)
        os.close(its_answers)
        self._send((answering, self._tag))

    def _send(self, message: object) -> None:
        with suppress(OSError):  # it has ended, which the next reading shows
            self._questions.write(pickle.dumps(message))
            self._questions.flush()

    def ask(self, question: object) -> bytes:
        """Each answer begins with a tag. Any other line is something that the guest's code wrote to the wrong file."""
        with self._lock:
            self._send(question)
            while line := self._answers.readline(MAX_ANSWER_BYTES):
                if line.startswith(self._tag):
                    if len(line) == MAX_ANSWER_BYTES:
                        raise LimitError(f"its process sent more than the limit of {MAX_ANSWER_BYTES:,} bytes")
                    if line.endswith(b"\n"):
                        return line[len(self._tag) : -1]
            raise GuestEnded(ending(int(self._process.wait())))

    def close(self) -> None:
        with unless_ended():
            self._process.kill()
            self._process.wait()
        with suppress(OSError), self._answers:
            self._questions.close()


def serve(questions: int, answers: int) -> None:
    """The guest's own side."""
    first, last = os.dup(questions), os.dup(answers)
    source, sink = os.fdopen(first, "rb"), os.fdopen(last, "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nothing, standard)
    if sys.platform != "win32":  # there it is a new program, which inherits no other file
        for start, stop in (3, first), (first + 1, last), (last + 1, MAX_OPEN_FILES):
            os.closerange(start, stop)
    answering, tag = pickle.load(source)
    while True:
        sink.write(b"\n%b%b\n" % (tag, answering(pickle.load(source))))
        sink.flush()
