"""Parameters that take several values: `380..450:10`, `knight|bishop`, or from Python a range or a list."""

import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal

import numpy as np

from cp_queens.inputs.data import parse_param
from cp_queens.modelling.errors import InputError, LimitError

MAX_POINTS = 1000
NUMBER = r"\s*(-?[0-9]{1,18}(?:\.[0-9]{1,18})?)\s*"


def sweep(params: Mapping[str, object], as_text: Collection[str] = ()) -> tuple[str | None, list[dict[str, object]]]:
    """The parameter that is swept, if one is, and all the parameters at each point. Those in `as_text` stay text."""
    values = {key: _values(key, given, key in as_text) for key, given in params.items()}
    swept = [key for key, each in values.items() if len(each) > 1]
    if len(swept) > 1:
        raise InputError(f"sweep one parameter at a time, not {' and '.join(swept)}")
    first = {key: each[0] for key, each in values.items()}
    return (swept[0], [first | {swept[0]: value} for value in values[swept[0]]]) if swept else (None, [first])


def _values(key: str, given: object, as_text: bool) -> list[object]:
    values: Sequence[object] = [given]
    if isinstance(given, str) and not as_text and re.match(NUMBER + r"\.\.", given):
        values = _span(key, given)
    elif isinstance(given, str) and "|" in given:
        values = [part.strip() if as_text else parse_param(part.strip()) for part in given.split("|")]
    elif isinstance(given, range | list | np.ndarray):
        values = given.tolist() if isinstance(given, np.ndarray) else given
    if not values:
        raise InputError(f"{key}={given} has no values; a range rises, as in {key}=380..450:10")
    if values[MAX_POINTS:]:
        raise LimitError(f"{key} takes more than the limit of {MAX_POINTS} values")
    return list({repr(value): value for value in values}.values())


def _span(key: str, text: str) -> list[int | float]:
    """Both ends are included. Decimals keep 0.1..0.3:0.1 from losing its last point."""
    parts = re.fullmatch(rf"{NUMBER}\.\.{NUMBER}(?::{NUMBER})?", text)
    if not parts or Decimal(parts[3] or 1) <= 0:
        raise InputError(f"write a range as FIRST..LAST or FIRST..LAST:STEP with a positive step, not {key}={text}")
    first, last, step = (Decimal(part or 1) for part in parts.groups())
    kind = float if any("." in (part or "") for part in parts.groups()) else int
    points = 0 if last < first else min(int((last - first) / step), MAX_POINTS) + 1
    return [kind(first + point * step) for point in range(points)]
