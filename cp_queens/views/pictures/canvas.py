"""What every kind of picture uses: a page that grows downwards, text, colours and axes."""

import math
from collections.abc import Hashable, Sequence
from unicodedata import east_asian_width

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.notation import shorten
from cp_queens.views import svg

FONT, LINE, MARGIN = 12, 15, 16
FAINT = "#00000026"


class Canvas:
    def __init__(self) -> None:
        self.width, self.bottom = 0.0, float(MARGIN)
        self._parts: list[str] = []
        self._colours: dict[Hashable, int] = {}

    def colour(self, key: Hashable) -> str:
        return svg.REGION_COLOURS[self._colours.setdefault(key, len(self._colours)) % len(svg.REGION_COLOURS)]

    def add(self, tag: str, content: str = "", /, **attributes: object) -> None:
        values = {name: f"{value:.1f}" if isinstance(value, float) else value for name, value in attributes.items()}
        written = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in values.items())
        self._parts.append(f"<{tag} {written}>{content}</{tag}>")

    def text(self, x: float, y: float, text: object, anchor: str = "middle", **style: object) -> None:
        """`y` is the middle of the line."""
        self.add("text", svg.text(text), x=x, y=y + 4, font_size=FONT, text_anchor=anchor, fill=svg.INK, **style)
        self.width = max(self.width, x + length(text) * {"start": 1, "middle": 0.5, "end": 0}[anchor])

    def box(self, x: float, y: float, width: float, height: float, fill: str, tip: str) -> None:
        title = f"<title>{svg.text(tip)}</title>"
        self.add("rect", title, x=x, y=y, width=width, height=height, fill=fill, stroke="#555", stroke_width=0.7)
        self.width = max(self.width, x + width)

    def line(
        self, points: Sequence[tuple[float, float]], stroke: str = FAINT, fill: str = "none", **style: object
    ) -> None:
        self.add("polyline", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points), stroke=stroke, fill=fill, **style)
        self.width = max(self.width, *(x for x, _ in points))

    def caption(self, text: str, weight: str = "normal") -> None:
        self.text(MARGIN, self.bottom + LINE / 2, text, "start", font_weight=weight)
        self.bottom += LINE + 6

    def document(self) -> str:
        return svg.document(math.ceil(self.width + MARGIN), math.ceil(self.bottom + MARGIN / 2), "\n".join(self._parts))


def length(text: object) -> float:
    """About how many pixels a text takes. It is rather too many than too few, since fonts differ."""
    return FONT * sum(
        1 if east_asian_width(c) == "W" or c in "MWmw" else 0.4 if c in ",.[] il" else 0.68 for c in str(text)
    )


def ticks(low: int, high: int, most: int) -> range:
    """Round numbers for an axis."""
    step = next(s * 10**power for power in range(40) for s in (1, 2, 5) if s * 10**power * most >= high - low)
    return range(-(-low // step) * step, high + 1, step)


def labels_of(terms: Sequence[Expression]) -> tuple[list[str], str]:
    """A label for each term. If all are from one array, each label is only the index, and a caption says so."""
    names = [shorten(str(term), 40) for term in terms]
    arrays = {term.declaration if isinstance(term, Variable) and term.declaration.shape else None for term in terms}
    if len(arrays) != 1 or (array := arrays.pop()) is None:
        return names, ""
    indices = [str(term).removeprefix(array.name)[1:-1] for term in terms]
    if array.axes:
        along = ", ".join(axis.name for axis in array.axes)
        return [
            shorten(each, 40) for each in indices
        ], f"The labels are those of {shorten(f'{array.name}[{along}]', 60)}."
    indices = [each.replace(" ", "") for each in indices]
    return indices, f"Each label is an index of {shorten(array.name, 40)}."
