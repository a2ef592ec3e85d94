"""Runs the `minizinc` program, and reads the messages of its `--json-stream` format."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from cp_queens.runtime.processes.programs import Program, Workspace

Message = dict[str, Any]
UNSOUND_STEPS_OFF = ("--no-half-reifications", "--no-chain-compression")
"""In MiniZinc 2.6 the first step gives some negated constraints another meaning, and the second drops the pair
`a - b >= 0` and `a - b <= 0` on booleans."""


def run_minizinc(space: Workspace, arguments: Sequence[str | Path]) -> AbstractContextManager[Program]:
    advice = "install MiniZinc 2.6 or later, and put it on the PATH"
    return space.run(["minizinc", "--json-stream", *UNSOUND_STEPS_OFF, *arguments], advice, cwd=space.folder)


def messages(program: Program) -> Iterator[Message]:
    """A line that is no message gets the type "text"."""
    for line in program.lines():
        try:
            message = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            message = None
        yield message if isinstance(message, dict) and "type" in message else {"type": "text", "message": line}


def words(message: Message) -> str:
    """An error or a warning, in one line."""
    return " ".join(": ".join(str(message[key]) for key in ("what", "message") if message.get(key)).split())
