"""Reading users' files."""

from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import IO

from cp_queens.modelling.errors import InputError

MAX_SOURCE_BYTES = 20_000_000
PIECE_BYTES = 65_536

inputs: set[Path] = set()
"""The user's files that this command or program has read. No output may overwrite them."""
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
"""Boards and data files have too few words to tell one older code page from another, so only one is allowed."""


def read_text(path: str | PathLike[str], most: int) -> str:
    """The text of a user's file of at most `most` bytes. It may be compressed."""
    if (text := decode(read_uncompressed(path, most))) is None:
        raise InputError(f"{path} is not text; save it as UTF-8")
    return text


def read_uncompressed(path: str | PathLike[str], most: int) -> bytes:
    from xopen import xopen  # most commands read no file

    stored = BytesIO(read_bytes(path, most))
    try:
        with xopen(stored, "rb", threads=0) as file:
            data = _first_bytes(file, most + 1)
    except TimeoutError:
        raise
    except Exception as error:  # each kind of compression has its own errors
        raise InputError(f"{path} is compressed, and is damaged or cut short: {error}") from None
    if len(data) > most:
        raise InputError(f"{path}, when it is uncompressed, is larger than the limit of {most:,} bytes")
    return data


def read_utf8(path: str | PathLike[str], most: int) -> str:
    """The text of a file that this package wrote."""
    try:
        text = _read(path, most).decode("utf-8-sig")
        if "\0" not in text:  # UTF-16 without a BOM decodes as UTF-8, with a zero beside each character
            return text
    except UnicodeDecodeError:
        pass
    raise InputError(f"{path} is not UTF-8 text; if an editor changed it, save it again as UTF-8")


def read_bytes(path: str | PathLike[str], most: int) -> bytes:
    """The contents of a user's file of at most `most` bytes."""
    data = _read(path, most)
    inputs.add(Path(path).absolute())
    return data


def _read(path: str | PathLike[str], most: int) -> bytes:
    try:
        with open(path, "rb") as file:
            data = _first_bytes(file, most + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > most:
        raise InputError(f"{path} is larger than the limit of {most:,} bytes")
    return data


def _first_bytes(file: IO[bytes], amount: int) -> bytes:
    """`file.read(amount)` would take that much memory even for a small file, which is slow on Windows."""
    data = BytesIO()
    while piece := file.read(min(PIECE_BYTES, amount - data.tell())):
        data.write(piece)
    return data.getvalue()


def decode(data: bytes) -> str | None:
    """Text as editors and spreadsheets save it. None if it is not text."""
    from chardet import detect  # it is slow to import, and most commands read no file

    encoding = detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        return data.decode(encoding) if encoding else None
    except UnicodeDecodeError:
        return None
