"""The terminal: colour where it is wanted, plain text elsewhere, and users' text always as text.

Rich is imported where it is used, because a command that prints only a number does not need it.
"""

import os
import re
import shlex
import sys
from collections.abc import Collection, Iterable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.console import Console

    from cp_queens.modelling.squares import Position, Square

ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4

result_stream: ContextVar[TextIO] = ContextVar("result_stream")
"""Standard output, while a command has pointed `sys.stdout` at standard error."""


def results() -> TextIO:
    return result_stream.get(sys.stdout)


def write(text: object = "", end: str = "\n") -> None:
    """Print a result exactly as it is."""
    results().write(f"{text}{end}")


def is_fancy(stream: TextIO | None = None) -> bool:
    """Whether the stream is a terminal that can show colour and chess symbols."""
    stream = stream or results()
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))), "")
    unicode = "utf" in (stream.encoding or "").lower() and locale not in ("C", "POSIX")
    return _takes_escape_codes(stream) and unicode and not os.environ.get("NO_COLOR")


def _takes_escape_codes(stream: TextIO) -> bool:
    if not stream.isatty() or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":  # its classic console prints the codes as text, until a program asks for more
        import ctypes
        import msvcrt

        kernel, handle, mode = ctypes.windll.kernel32, msvcrt.get_osfhandle(stream.fileno()), ctypes.c_ulong()
        kernel.GetConsoleMode(handle, ctypes.byref(mode))
        return bool(kernel.SetConsoleMode(handle, mode.value | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
    return True


def console(stream: TextIO | None = None) -> "Console":
    from rich.console import Console

    stream = stream or results()
    width = None if stream.isatty() else 10_000  # lines are not wrapped in a pipe
    return Console(
        file=stream,
        markup=False,
        highlight=False,
        emoji=False,
        width=width,
        color_system="auto" if is_fancy(stream) else None,
        legacy_windows=False,  # Rich would judge by descriptor 1, which a command points at standard error
    )


def printable(text: object) -> str:
    """Text with its control characters escaped, so that the terminal does not run them as commands."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in str(text))


def shell_word(text: str) -> str:
    """Text as one word of a command that the user can copy. The Command Prompt of Windows has no single quotes."""
    if sys.platform == "win32":
        return text if re.fullmatch(r"[\w.:=/\\-]+", text) else '"' + text.replace('"', '""') + '"'
    return shlex.quote(text)


def say(text: object = "", style: str = "") -> None:
    """Print a result."""
    from rich.text import Text

    console().print(Text(printable(text), style), soft_wrap=True)


def note(text: object) -> None:
    """Print a message that is not a result."""
    print(printable(text), file=sys.stderr)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]], right: Collection[str] = ()) -> None:
    """`right` names the columns that hold numbers."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD if is_fancy() else None, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(
            heading,
            justify="right" if heading in right else "left",
            overflow="fold",
            no_wrap=heading in right,
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    out = console()
    with out.capture() as captured:
        out.print(table)
    write("\n".join(line.rstrip() for line in captured.get().splitlines()))


def show_board(position: "Position", marked: Collection["Square"] = ()) -> None:
    """A coloured board with coordinates on a terminal that is wide enough, else the plain one."""
    from rich.text import Text

    from cp_queens.modelling.squares import file_name
    from cp_queens.views import formats
    from cp_queens.views.svg import ALERT, DARK, LIGHT, region_fills

    margin = len(str(position.rows))
    if not is_fancy() or margin + 1 + 3 * position.columns > console().width:
        write(formats.board(position))
        return
    picture, regions = Text(), region_fills(position)
    grid = formats.cells(position, lambda kind: printable(position.glyphs.get(kind, kind)), " ", "×")
    for row, glyphs in enumerate(grid):
        picture.append(f"{position.rows - row:>{margin}} ", "dim")
        for column, glyph in enumerate(glyphs):
            shade = regions.get((row, column), DARK if (position.rows - row + column) % 2 else LIGHT)
            picture.append(f"{glyph:^3}", f"#000000 on {ALERT if (row, column) in marked else shade}")
        picture.append("\n")
    picture.append(" " * (margin + 1) + "".join(f"{file_name(c):^3}" for c in range(position.columns)), "dim")
    console().print(picture)
