"""The commands, as one Typer application. This module imports little, so that the main help appears at once."""

import re
import sys
from collections.abc import Collection, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from cp_queens.cli.output import Exit
from cp_queens.inputs.files import inputs
from cp_queens.modelling.errors import InputError
from cp_queens.version import __version__

# Typer's base class for mistakes in the arguments, which it does not export.
UsageError: Any = typer.BadParameter.__base__

SUMMARIES = {
    "compare": "Cross-check the solvers, and show their counts and timings.",
    "solve": "Find one solution, the best one, or all.",
    "count": "Count the solutions.",
    "sample": "Draw solutions uniformly at random.",
    "check": "Say whether boards are solutions, and if not, why.",
    "explain": "Show which constraints conflict, or which squares the solutions use.",
    "repair": "Find the fewest named groups of constraints to drop.",
    "effect": "Say what a constraint does to the solutions.",
    "pareto": "Find the trade-offs between several objectives.",
    "generate": "Make a random board that --board reads.",
    "export": "Write the model for other tools.",
    "trace": "Watch a solver, step by step, in the terminal or on a page.",
    "translate": "Show each constraint beside what each solver makes of it.",
    "mark": "Mark a folder of students' models against a reference model.",
    "lessons": "Copy the lesson notebooks into a folder.",
    "bench": "Time solver configurations on a grid of sizes, models and boards.",
    "certify": "Write evidence that a count is exact, or check it.",
    "verify": "Test solvers against brute force and each other on random models.",
    "models": "List the gallery's models and their parameters.",
    "solvers": "List the solvers and their options.",
}
"""The commands, with their lines in the main help. Each is a function in the module of its name, or in `lists`."""


def application(wanted: Collection[str] = SUMMARIES) -> typer.Typer:
    """Only the wanted commands are imported. The others are there by name, for the main help."""
    # The main help is plain text, because loading Rich to draw it would double its time.
    markup: Any = "markdown" if SUMMARIES.keys() & wanted else None
    app = typer.Typer(add_completion=False, rich_markup_mode=markup, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(_about)
    for name, summary in SUMMARIES.items():
        if name in wanted:
            from cp_queens.cli.command import Command

            module = import_module(f"cp_queens.cli.{'lists' if name in ('models', 'solvers') else name}")
            app.command(name, cls=Command, short_help=summary)(getattr(module, name))
        else:
            app.command(name, short_help=summary)(lambda: None)
    return app


def _about(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    """Write the puzzle once, solve it three ways, and know that they agree."""
    if context.invoked_subcommand is None:
        print(f"cp-queens {__version__}" if version else context.get_help())


def run_command(app: typer.Typer, arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    inputs.clear()  # an earlier command's input may be this one's output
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
        from cp_queens.cli.command import report

        return report(error)


def _usage_message(error: Any) -> str:
    if re.match(r"-[0-9]", option := getattr(error, "option_name", "")):
        from cp_queens.cli.options import parse_sizes

        parse_sizes(option)  # a negative size looks like an option, and has a better message than that
    if option and error.ctx:
        known = [name for parameter in error.ctx.command.params for name in parameter.opts if name[0] == "-"]
        return f"no such option {option}; choose from {', '.join(known)}"
    return f"{error.format_message()} (see --help)"
