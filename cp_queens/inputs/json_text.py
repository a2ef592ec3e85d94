"""Parsing JSON that comes from a file or from the command line."""

import json
import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

MAX_DEPTH = 100

_NOT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++')


def parse_json(text: str, parse_constant: Callable[[str], object] | None = None) -> Any:
    """Like `json.loads`, but a repeated key and very deep brackets also raise `ValueError`.

    The depth is measured first, because the depth at which Python's own parser stops differs between versions.
    """
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in _NOT_BRACKETS.sub("", text))
    if any(depth > MAX_DEPTH for depth in depths):
        raise ValueError(f"its brackets nest too deeply: the limit is {MAX_DEPTH}")
    return json.loads(text, object_pairs_hook=_object, parse_constant=parse_constant)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r:.40} is given twice")
        found[key] = value
    return found
