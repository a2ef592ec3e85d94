"""What the characters on a board stand for."""

from collections.abc import Mapping

from cp_queens.modelling.board import PIECE_NAMES
from cp_queens.modelling.errors import InputError

EMPTY = frozenset("._-·–—□0")
BLOCKED = frozenset("#xX×")
LETTERS = dict(zip("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNPkqrbnp"))
"""Each chess piece's letter in FEN."""
PIECES = frozenset([*LETTERS, *LETTERS.values()])
SYMBOLS = EMPTY | BLOCKED | PIECES

ANY_PIECE = ""
"""What a list of squares says about the piece on each."""

_GLYPHS = {letter: glyph for glyph, letter in LETTERS.items()}


def kind_of(symbol: str, glyphs: Mapping[int, str]) -> int | None:
    """The value that a symbol stands for on a model's board; None if it may be any of several.

    Case and colour count only where the board has the same piece in two colours.
    """
    kinds = {kind: LETTERS.get(glyph, glyph) for kind, glyph in glyphs.items() if kind}
    letter = LETTERS.get(symbol, symbol)
    exact = [kind for kind, known in kinds.items() if letter in (known, str(kind))]
    if fitting := exact or [kind for kind, known in kinds.items() if letter.upper() == known.upper()]:
        return fitting[0]
    if symbol == ANY_PIECE or (letter in "Qq" and not PIECES & set(kinds.values())):
        return next(iter(kinds)) if len(kinds) == 1 else None
    meaning = f"a {PIECE_NAMES[_GLYPHS[letter]]}" if letter in _GLYPHS else f"piece number {letter}"
    raise InputError(f"{symbol!r} is {meaning}, and the model's board has no such piece")
