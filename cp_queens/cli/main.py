"""The program: its commands, and how each kind of failure ends."""

import io
import os
import re
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from cp_queens.cli import (
    bench,
    certify,
    check,
    compare,
    count,
    explain,
    export,
    generate,
    lists,
    solve,
    trace,
    translate,
    verify,
)
from cp_queens.cli.options import parse_sizes
from cp_queens.cli.output import Exit
from cp_queens.modelling.errors import InputError
from cp_queens.puzzles.files import describe_error, raised_by_constraint
from cp_queens.solvers.running.interrupts import ctrl_c_kept
from cp_queens.version import __version__
from cp_queens.views.terminal import note

# Typer's base class for mistakes in the arguments, which it does not export.
UsageError: Any = typer.BadParameter.__base__

app = typer.Typer(add_completion=False, rich_markup_mode="markdown", pretty_exceptions_enable=False)
for command in (
    *(compare.compare, solve.solve, count.count),
    *(check.check, explain.explain, generate.generate, export.export),
    *(trace.trace, translate.translate),
    *(bench.bench, certify.certify, verify.verify),
    *(lists.models, lists.solvers),
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _about(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Write the puzzle once, solve it three ways, and know that they agree."""
    if context.invoked_subcommand is None:
        print(f"cp-queens {__version__}" if version else context.get_help())


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    try:
        try:
            code = app(list(arguments), prog_name="cp-queens", standalone_mode=False)
        except UsageError as error:
            raise InputError(_usage_message(error)) from None
        sys.stdout.flush()
        return int(code or 0)
    except (KeyboardInterrupt, typer.Abort):
        return Exit.INTERRUPTED
    except (Exception, SystemExit) as error:
        if isinstance(error, BrokenPipeError) or isinstance(error.__context__, BrokenPipeError):
            # The reader has left, as `| head` does. Typer and Rich turn that into an exit of their own.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return Exit.ANSWERED
        users = isinstance(error, InputError) or raised_by_constraint(error)
        note(f"{'error' if users else 'the solver crashed'}: {describe_error(error)}")
        return Exit.BAD_INPUT if users else Exit.CRASHED


def _usage_message(error: Any) -> str:
    if re.match(r"-[0-9]", option := getattr(error, "option_name", "")):
        parse_sizes(option)  # a negative size looks like an option, and has a better message than that
    if option and error.ctx:
        known = [name for parameter in error.ctx.command.params for name in parameter.opts if name[0] == "-"]
        return f"no such option {option}; choose from {', '.join(known)}"
    return f"{error.format_message()} (see --help)"


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    with ctrl_c_kept():
        sys.exit(run(sys.argv[1:]))
