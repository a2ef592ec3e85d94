"""table.tex and quality.tex: the times and the quality of the solutions as LaTeX tables. They need no package."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from cp_queens.harness.bench.folder import LATEX, QUALITY_LATEX
from cp_queens.harness.bench.records import Record
from cp_queens.views.bench import names, notes, quality
from cp_queens.views.bench.overview import Entry, Matrix, Overview, heading_lines

LINES_ON_A_PAGE = 36
SYMBOLS = {
    **{symbol: rf"\{symbol}" for symbol in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    "“": "``",
    "”": "''",
    "†": r"\dag{}",
    "×": r"$\times$",
}
ACCENTS = "\u0300\u0301\u0302\u0303\u0307\u0308\u030a\u030b\u030c\u0327"
"""The accents that pdfLaTeX can put on a letter in its default font."""

PREAMBLE = r"""% Made by cp-queens bench. Use it with \input{FILE}.
% If the document loads graphicx, a table that is too wide shrinks to the width of the text."""
OPENING = r"""\begin{table*}[tp]
\centering\footnotesize\setlength{\tabcolsep}{3pt}"""
CLOSING = r"""\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\makebox[\linewidth]{\usebox0}"""


def latex_table(records: Sequence[Record]) -> str:
    return _file(LATEX, _table(Overview.of(records), names.title(records), _terms(notes.glossary(records))))


def latex_quality(records: Sequence[Record]) -> str:
    """A table for each measure."""
    footnotes = {quality.GAP: escape(" ".join(quality.remarks(records)))}
    lines = []
    for measure in quality.MEASURES:
        terms = _terms({term: text for term, text in quality.GLOSSARY.items() if term == measure.name})
        lines += _table(quality.matrix(records, measure), names.title(records), f"{terms} {footnotes.get(measure, '')}")
    return _file(QUALITY_LATEX, lines)


def _file(name: str, lines: Sequence[str]) -> str:
    return "\n".join([PREAMBLE.replace("FILE", name), *lines]) + "\n"


def _terms(glossary: Mapping[str, str]) -> str:
    return " ".join(f"\\emph{{{escape(term)}}}: {escape(text)}" for term, text in glossary.items())


def _table(matrix: Matrix, title: str, footnote: str) -> list[str]:
    """A long table is split into one for each page, and the last has the totals and the footnote."""
    heading = " & ".join(["instance", *(_stack(list(map(escape, heading_lines(each)))) for each in matrix.headings)])
    pages, lines = _pages([_row(*row) for row in matrix.rows]), []
    for number, rows in enumerate(pages, 1):
        is_last = number == len(pages)
        part = f" (part {number} of {len(pages)})" if len(pages) > 1 else ""
        if number > 1:
            lines.append(r"\clearpage")
        lines += [OPENING, rf"\caption{{{escape(f'{title}{part}. {matrix.caption}')}}}\smallskip"]
        lines += [rf"\sbox0{{\begin{{tabular}}{{l{'r' * len(matrix.headings)}}}", r"\hline", rf"{heading} \\"]
        lines += [r"\hline", *rows, r"\hline"]
        if is_last:
            lines += [*(_row(*row) for row in matrix.totals), r"\hline"]
        lines += [r"\end{tabular}}", CLOSING]
        if is_last:
            lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize {footnote}}}")
        lines += [r"\end{table*}"]
    return lines


def escape(text: str) -> str:
    """Text that LaTeX prints as it is. A character that the default font lacks is written as its code point."""
    return re.sub(r"-(?=-)", "-{}", "".join(map(_character, unicodedata.normalize("NFC", text))))


def _character(character: str) -> str:
    letter, *accents = list(unicodedata.normalize("NFD", character))
    is_latin = letter.isascii() and letter.isprintable() and all(accent in ACCENTS for accent in accents)
    is_known = (is_latin and ord(character) < 0x180) or character in "ßæÆøØœŒłŁ–—"
    return SYMBOLS.get(character, character if is_known else f"(U+{ord(character):04X})")


def _pages(rows: list[str]) -> list[list[str]]:
    pages, used = [list[str]()], 0
    for row in rows:
        if used >= LINES_ON_A_PAGE:
            pages, used = [*pages, []], 0
        pages[-1].append(row)
        used += 2 if r"\begin{tabular}" in row else 1
    return pages


def _row(name: str, entries: Sequence[Entry]) -> str:
    """The braces keep a name that starts with [ or * from joining the line break before it."""
    return " & ".join([f"{{{escape(name)}}}", *map(_cell, entries)]) + r" \\"


def _cell(entry: Entry) -> str:
    text = rf"\textbf{{{escape(entry.text)}}}" if entry.is_winner else escape(entry.text)
    return _stack([text, escape(entry.below)]) if entry.below else text


def _stack(lines: Sequence[str]) -> str:
    stacked = r"\\".join(f"{{{line}}}" for line in lines)
    return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{stacked}\end{{tabular}}" if len(lines) > 1 else stacked
