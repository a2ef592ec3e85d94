"""Turning the bytes of a user's file into text."""

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
"""Boards and data files have too few words to tell one older code page from another, so only one is allowed."""


def decode(data: bytes) -> str | None:
    """Text as editors and spreadsheets save it. None if it is not text."""
    from chardet import detect  # it is slow to import, and most commands read no file

    encoding = detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        return data.decode(encoding) if encoding else None
    except UnicodeDecodeError:
        return None
