"""How expressions are written out, so that each prints as a person would type it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, islice, zip_longest
from typing import TypeVar

T = TypeVar("T")

MAX_ITEMS = 8
"""A shortened line lists no more terms, literals or values than this."""

NO_TRUTH_VALUE = """an expression has no truth value until the model is solved. Instead of
  a <= x <= b        write  (a <= x) & (x <= b)
  a and b, a or b    write  a & b, a | b
  not a              write  ~a
  if a: add(b)       write  add(a.implies(b))
  max(xs), min(xs)   write  Max(xs), Min(xs)
  all(cs), any(cs)   write  AllOf(cs), AnyOf(cs)
  x in [1, 5]        write  x.isin([1, 5])
To ask whether x and y are the same variable, write: x is y"""
NO_DIVISION = (
    "models hold whole numbers only, so there is no /. Multiply the other side by a positive divisor instead: "
    "for x.sum() / 2 <= 1, write x.sum() <= 2 * 1"
)
NO_POWER = "the exponent of ** must be a constant whole number, 0 or more"
NO_SHIFT = "<< and >> are not part of the language: write a.implies(b), or multiply and divide by a power of 2"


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
    start = f"-{first}" if negative else first
    return start + "".join(f" {'-' if minus else '+'} {text}" for minus, text in others)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shorten(text: str, width: int = 120) -> str:
    """The text, with its middle left out if it is longer than `width`."""
    return text if len(text) <= width else f"{text[: width - 30]} ... {text[-25:]}"


@dataclass(frozen=True)
class Brevity:
    """How much of a long list is written out."""

    lines: int | None
    """How many lines a part may have. With None, nothing is shortened."""

    def pick(self, items: Sequence[T], shape: Callable[[T], Hashable] = lambda item: None) -> list[T]:
        """The first few items of each shape, so that a rare kind is not lost behind a common one."""
        if self.lines is None:
            return list(items)
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for i, item in enumerate(items):
            alike[shape(item)].append(i)
        in_turn = (i for i in chain.from_iterable(zip_longest(*alike.values())) if i is not None)
        return [items[i] for i in sorted(islice(in_turn, self.lines))]

    def join(self, items: Sequence[T], between: str = ", ", text: Callable[[T], str] = str) -> str:
        if self.lines is None or len(items) <= MAX_ITEMS:
            return between.join(map(text, items))
        return between.join([*map(text, items[:3]), "…", text(items[-1])])

    def values(self, domain: Sequence[int]) -> str:
        unbroken = len(domain) > 2 and domain[-1] - domain[0] + 1 == len(domain)
        return f"{domain[0]}..{domain[-1]}" if unbroken else f"{{{self.join(domain)}}}"

    def total(self, terms: Iterable[tuple[int, str]], constant: int = 0) -> str:
        """A weighted sum."""
        signed = [f"{'-' if w < 0 else '+'} {text if abs(w) == 1 else f'{abs(w)}*{text}'}" for w, text in terms]
        if constant or not signed:
            signed.append(f"{'-' if constant < 0 else '+'} {abs(constant)}")
        whole = self.join(signed, " ")
        return whole[2:] if whole[0] == "+" else f"-{whole[2:]}"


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
