"""Turning the bytes of a user's file into text."""

ENCODINGS = {
    "ascii": 0,
    "utf_8": 0,
    "utf_16": 0,
    "utf_32": 0,
    "cp1252": 1,
    "latin_1": 2,
    "utf_16_le": 3,
    "utf_16_be": 3,
}
"""The encodings of board files, each with its rank. Where several fit, the lowest rank is taken."""


def decode(data: bytes) -> str | None:
    """Text as editors and spreadsheets save it. None if it is not text."""
    from charset_normalizer import from_bytes  # it is slow to import, and most commands read no file

    # The library's scores are made for prose, and a board is mostly punctuation. So the scores only break ties.
    matches = from_bytes(data, cp_isolation=list(ENCODINGS), threshold=100, preemptive_behaviour=False)
    texts = (match for match in matches if "\0" not in str(match))
    best = min(texts, key=lambda match: (ENCODINGS[match.encoding], "\n" not in str(match)), default=None)
    return None if best is None else str(best)
