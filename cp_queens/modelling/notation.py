"""How expressions are written out, so that each prints as a person would type it."""

from collections.abc import Iterable
from enum import IntEnum

NO_TRUTH_VALUE = """an expression has no truth value until the model is solved. Instead of
  a <= x <= b        write  (a <= x) & (x <= b)
  a and b, a or b    write  a & b, a | b
  not a              write  ~a
  if a: add(b)       write  add(a.implies(b))
  max(xs), min(xs)   write  Max(xs), Min(xs)
  all(cs), any(cs)   write  AllOf(cs), AnyOf(cs)
  x in [1, 5]        write  AnyOf(x == v for v in [1, 5])
To ask whether x and y are the same variable, write: x is y"""


class Binding(IntEnum):
    """How tightly Python's operators bind, loosest first."""

    COMPARISON = 1
    OR = 2
    XOR = 3
    AND = 4
    SUM = 5
    PRODUCT = 6
    UNARY = 7
    ATOM = 8


def listing(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def call(name: str, terms: Iterable[object], *arguments: object) -> str:
    return f"{name}({', '.join([listing(terms), *map(str, arguments)])})"


def polynomial(terms: Iterable[tuple[int, str]], constant: int) -> str:
    """`[(1, "x"), (-2, "y")], 3` as `x - 2*y + 3`."""
    parts = [(weight < 0, text if abs(weight) == 1 else f"{abs(weight)}*{text}") for weight, text in terms]
    if constant:
        leads = constant > 0 and parts[0][0]  # 7 - x reads better than -x + 7
        parts.insert(0 if leads else len(parts), (constant < 0, str(abs(constant))))
    (negative, first), *others = parts
    return "-" * negative + first + "".join(f" {'-' if minus else '+'} {text}" for minus, text in others)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, width: int = 120) -> str:
    """The text, with its middle left out if it is longer than `width`."""
    return text if len(text) <= width else f"{text[: width - 30]} ... {text[-25:]}"


def parse_value(text: str) -> bool | int | float | str:
    """The value in a typed `key=value`."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return text
