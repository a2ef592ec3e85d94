"""The `lessons` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from cp_queens.cli import options
from cp_queens.cli.output import Exit, print_json
from cp_queens.modelling.notation import counted
from cp_queens.teaching import lessons as question
from cp_queens.views import terminal


def lessons(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="It is made if it does not exist.")],
    as_json: options.Json = False,
) -> int:
    """Copy the lesson notebooks into a folder. Nothing is overwritten."""
    copies = question.lessons(folder)
    if as_json:
        print_json({"copied": copies.copied, "kept": copies.kept})
        return Exit.ANSWERED
    terminal.say(f"Copied {counted(len(copies.copied), 'file')} into {folder}.")
    if copies.kept:
        names = (path.relative_to(folder).as_posix() for path in copies.kept)
        terminal.say(f"Already there, and left unchanged: {', '.join(names)}.")
    command = f"jupyter lab {terminal.shell_word(str(folder))}"
    terminal.say(f"With the `notebooks` extra installed, open them with: {command}")
    return Exit.ANSWERED
