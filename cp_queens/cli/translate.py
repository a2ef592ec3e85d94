"""The `translate` command."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json
from cp_queens.harness.compare.comparison import DEFAULT_SOLVERS
from cp_queens.inputs.recipe import Recipe
from cp_queens.teaching.translate import translating as translation
from cp_queens.views import terminal

IN_ASCII = str.maketrans({"¬": "~", "∨": "|", "…": "..."})


@options.takes_model
def translate(
    recipe: Recipe,
    n: options.Size = None,
    solver: Annotated[
        list[str] | None, Option("--solver", help="cpsat, sat, backtrack, mip, asp or smt, with options. Repeatable.")
    ] = None,
    lines: Annotated[
        int, Option(min=0, metavar="K", help="Show K lines of each translation.")
    ] = translation.DEFAULT_LINES,
    full: Annotated[bool, Option("--full", help="Shorten no translation.")] = False,
    time_limit: options.TimeLimit = None,
    as_json: options.Json = False,
) -> int:
    """Show each constraint beside what each solver makes of it."""
    model = recipe.build(options.parse_size(n))
    result, interrupted = even_if_interrupted(
        lambda: translation.translate(
            model, solvers=solver or DEFAULT_SOLVERS, lines=None if full else lines, time_limit=time_limit
        )
    )
    if as_json:
        print_json(asdict(result))
    else:
        unicode = "utf" in (terminal.results().encoding or "").lower()
        for line, is_heading in result.lines():
            text = line if unicode else line.translate(IN_ASCII)
            if is_heading:
                terminal.say(text, "bold")
            else:
                terminal.write(terminal.printable(text))
    return exit_code(result.complete, interrupted)
