"""What every command does: it refuses conflicting options, limits builds, and turns errors into exit codes."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from copy import copy
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperOption

from cp_queens.cli.output import Exit, print_json
from cp_queens.inputs.user_code import describe_error, file_guard, raised_by_constraint, running_lines
from cp_queens.modelling.errors import InputError
from cp_queens.questions.session import raised_by_solver
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import ctrl_c_kept
from cp_queens.runtime.watchdog import enforced
from cp_queens.views import terminal

IMPORT_SECONDS = 2.0
"""A user's file may run this much longer than the time limit, because it may import large libraries."""
LEAST_SECONDS = 0.5
"""A gallery model may always take this long to build, so that a tiny limit still gives a command's usual report."""
RUN_LIMITS = ("bench", "mark")
"""The limit of these commands is for each of many runs, so it does not stop the build of a gallery model."""
FILE_SECONDS_BEFORE_RUNS = 60.0
"""In those commands a user's file gets at least this long, so that only a file that hangs ends all the runs."""


class BuildTimeout(TimeoutError):
    """A model was not built in time, or a user's file did not finish loading."""


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option, values in self._repeated(ctx, args):
            if len(set(values)) > 1:
                spellings = " or ".join([*option.opts[:1], *option.secondary_opts])
                given = "not both" if option.is_flag else f"but was given {' and '.join(map(repr, values))}"
                raise InputError(f"{self.name} takes one {spellings}, {given}")
        return super().parse_args(ctx, args)

    def _repeated(self, ctx: Any, args: list[str]) -> list[tuple[TyperOption, list[Any]]]:
        """Each option that takes one value, with all the values that it was given. Typer keeps only the last."""
        twin = copy(self)
        twin.params = [copy(each) for each in self.params]
        single = [each for each in twin.params if isinstance(each, TyperOption) and not each.multiple]
        for option in single:
            option.multiple = True
        given, _, _ = twin.make_parser(ctx).parse_args(list(args))
        return [(option, given[option.name]) for option in single if option.name in given]

    def invoke(self, ctx: Any) -> int:
        """Errors are handled here, before Typer takes an `EOFError` for Ctrl-C or a broken pipe for the end."""
        guard = file_guard.set(partial(_limited, self.name, ctx.params.get("time_limit")))
        results = terminal.result_stream.set(sys.stdout)
        try:
            # What a model or a solver prints is no result.
            with ctrl_c_kept(), redirect_stdout(sys.stderr), _plain_warnings():
                return int(super().invoke(ctx))
        except BuildTimeout as error:
            terminal.note(f"Incomplete: {error}.")
            if ctx.params.get("as_json"):
                print_json({"complete": False, "status": "unknown", "error": str(error)})
            return Exit.CUT_SHORT
        except (Exception, SystemExit) as error:
            return report(error)
        finally:
            terminal.result_stream.reset(results)
            file_guard.reset(guard)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Each warning is printed once, in one line, with the line of the user's file that caused it."""
    printed: set[str] = set()

    def show(message: Warning | str, category: type[Warning], filename: str, lineno: int, *rest: object) -> None:
        lines = [f"{file}, line {at}: " for file, at in running_lines(filename, lineno)]
        text = f"warning: {''.join(lines[-1:])}{' '.join(str(message).split())}"
        if text not in printed:
            printed.add(text)
            terminal.note(text)

    with warnings.catch_warnings():
        warnings.showwarning = show  # type: ignore[assignment]
        yield


@contextmanager
def _limited(command: str | None, time_limit: float | None, source: str | PathLike[str]) -> Iterator[None]:
    is_file = bool(Path(source).suffix)
    if time_limit is None or not time_limit >= 0:  # the command itself refuses a bad limit
        seconds = None
    elif command in RUN_LIMITS:
        seconds = max(time_limit, FILE_SECONDS_BEFORE_RUNS) if is_file else None
    else:
        seconds = time_limit + IMPORT_SECONDS if is_file else max(time_limit, LEAST_SECONDS)
    try:
        with enforced(Deadline(seconds), within=None):
            yield
    except BuildTimeout:
        raise
    except TimeoutError:
        work = f"{source} was still running" if is_file else f"the model {source} was still being built"
        raise BuildTimeout(f"{work} at the time limit") from None


def report(error: BaseException) -> Exit:
    """Print an error, with who is to blame for it, and return the exit code."""
    if isinstance(error, InputError) or raised_by_constraint(error):
        heading, code = "error", Exit.BAD_INPUT
    elif raised_by_solver(error):
        heading, code = "the solver crashed", Exit.CRASHED
    elif isinstance(error, OSError | MemoryError):
        heading, code = "error", Exit.BAD_INPUT
    else:
        heading, code = "internal error", Exit.CRASHED
    terminal.note(f"{heading}: {describe_error(error)}")
    return code
