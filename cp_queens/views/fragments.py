"""Pieces of HTML for notebooks. Each escapes the text that it is given, except `table`, whose cells are HTML.

They name no colour, so they follow the theme. Code hosts and untrusted notebooks strip styles, scripts, frames and
inline SVG; so a picture is an image, and nothing needs its style.
"""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from itertools import groupby

from cp_queens.modelling.notation import counted
from cp_queens.views import svg

MAX_ROWS = 12
NARROW, WIDE, WIDEST = 480, 760, 2600
"""The greatest width in pixels for a board, for a figure, and for a solution's picture."""
LEFT = 'align="left" valign="top" style="text-align:left;vertical-align:top"'


def paragraph(text: object, title: object = "") -> str:
    return f"<p>{f'<b>{svg.text(title)}</b> ' if title else ''}{svg.text(text)}</p>"


def code(text: object) -> str:
    # A notebook shows text between two dollar signs as mathematics, but not inside <code>.
    return f"<code>{svg.text(text)}</code>"


def sentences(lines: Iterable[str]) -> str:
    """Each line is a paragraph, but the indented ones make a list."""
    return "".join(
        f"<ul>{''.join(f'<li>{code(line.strip())}</li>' for line in run)}</ul>"
        if is_list
        else "".join(map(paragraph, run))
        for is_list, run in groupby(lines, lambda line: line.startswith(" "))
    )


def preformatted(lines: Sequence[str], most: int = 4 * MAX_ROWS) -> str:
    text = "\n".join(map(svg.text, lines[:most]))
    return f"<pre>{text}</pre>{rest(len(lines), 'line', most)}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th {LEFT}>{svg.text(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td {LEFT}>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def image(picture: str | None, description: str, most: int = NARROW) -> str:
    if picture is None:
        return ""
    source = f"data:image/svg+xml;base64,{b64encode(picture.encode()).decode()}"
    return f'<p><img alt="{svg.text(description)}" style="max-width:min(100%,{most}px)" src="{source}"></p>'


def rest(total: int, noun: str, shown: int = MAX_ROWS) -> str:
    return paragraph(f"… and {counted(total - shown, f'more {noun}')}.") if total > shown else ""
