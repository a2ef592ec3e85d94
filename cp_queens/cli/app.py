"""The commands, as one Typer application."""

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
    lessons,
    lists,
    mark,
    solve,
    trace,
    translate,
    verify,
)
from cp_queens.cli.command import Command, report
from cp_queens.cli.options import parse_sizes
from cp_queens.cli.output import Exit
from cp_queens.modelling.errors import InputError
from cp_queens.version import __version__

# Typer's base class for mistakes in the arguments, which it does not export.
UsageError: Any = typer.BadParameter.__base__

app = typer.Typer(add_completion=False, rich_markup_mode="markdown", pretty_exceptions_enable=False)
for command in (
    *(compare.compare, solve.solve, count.count),
    *(check.check, explain.explain, generate.generate, export.export),
    *(trace.trace, translate.translate, mark.mark, lessons.lessons),
    *(bench.bench, certify.certify, verify.verify),
    *(lists.models, lists.solvers),
):
    app.command(cls=Command)(command)


@app.callback(invoke_without_command=True)
def _about(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Write the puzzle once, solve it three ways, and know that they agree."""
    if context.invoked_subcommand is None:
        print(f"cp-queens {__version__}" if version else context.get_help())


def run_command(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    try:
        try:
            code = app(list(arguments), prog_name="cp-queens", standalone_mode=False)
        except UsageError as error:
            raise InputError(_usage_message(error)) from None
        finally:
            sys.stdout.flush()
        return int(code or 0)
    except (KeyboardInterrupt, typer.Abort):
        return Exit.INTERRUPTED
    except InputError as error:
        return report(error)


def _usage_message(error: Any) -> str:
    if re.match(r"-[0-9]", option := getattr(error, "option_name", "")):
        parse_sizes(option)  # a negative size looks like an option, and has a better message than that
    if option and error.ctx:
        known = [name for parameter in error.ctx.command.params for name in parameter.opts if name[0] == "-"]
        return f"no such option {option}; choose from {', '.join(known)}"
    return f"{error.format_message()} (see --help)"
