"""Ways to read the reference's answer from a submission's variables.

A reading gives a term of the submission for each cell of the answer. It never hides a fault: an assignment that is
no answer, such as a row with two queens, is read as a value that the reference does not have.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import count, islice, product

from cp_queens.modelling.axes import subscripts_at
from cp_queens.modelling.expressions import Expression, Sum, Variable, shown
from cp_queens.modelling.functions import Element
from cp_queens.modelling.globals.if_then_else import IfThenElse
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.teaching.mark.blocks import Block, Blocks
from cp_queens.teaching.mark.key import Key, Part, hull

MAX_READINGS = 24
MAX_COMBINATIONS = 50_000
MIN_INITIALS = 4
"""Fewer names may have the right initials by chance."""


class Evidence(IntEnum):
    """What speaks for a reading, from the weakest to the strongest."""

    ORDER = 0
    """Only the order of the variables or of their indices."""
    SHAPE = 1
    """An array has the shape that the answer needs."""
    NAME = 2
    """The variables have the reference's names, shapes and labels."""
    BOARD = 3


@dataclass(frozen=True, eq=False)
class Reading:
    terms: dict[Expression, Expression]
    """For each cell of the answer, the submission's term."""
    names: tuple[str, ...]
    """The submission's declarations that it uses."""
    notes: tuple[str, ...]
    """What a student must know to follow it. There are none if names and values are those of the reference."""
    evidence: Evidence
    misfits: int = 0
    """How many parts have other values than the reference, or are in no constraint."""
    shift: int = 0
    """1 where the submission counts from 1 and the reference from 0; -1 the other way round."""
    loose: tuple[Expression, ...] = ()
    """The reference's single variables that were paired with terms by their order alone."""
    squares: tuple[Expression, ...] = ()
    """The number of each piece's square, where the order of the pieces makes no difference to the terms."""


def readings(key: Key, model: Model) -> list[Reading]:
    """The most likely first. A board or a name settles which variables are meant."""
    blocks, namesakes = Blocks(model), _namesakes(key.parts, model)
    bound, free = list[list[Reading]](), list[Part]()
    for part in key.parts:
        if part.is_board and model.board is not None and (shown_by := list(_read(part, blocks.board(), blocks))):
            return [replace(each, evidence=Evidence.BOARD) for each in sorted(shown_by, key=lambda each: each.misfits)]
        name = namesakes.get(part)
        if name is not None and (named := [each for each in _options(part, key, blocks, name) if name in each.names]):
            bound.append(named)
        else:
            free.append(part)
    blocks = Blocks(model, taken={name for named in bound for name in named[0].names})
    singles = [part for part in free if not part.shape]
    plans = [[*(part for part in free if part.shape), *([_merged(singles)] if singles else [])]]
    if len(plans[0]) > 1:
        plans.append([_merged(free)])
    found: list[Reading] = []
    for plan in plans:
        choices = islice(product(*bound, *(_options(part, key, blocks) for part in plan)), MAX_COMBINATIONS)
        whole = (each for each in map(_combined, choices) if len(set(each.names)) == len(each.names))
        found += islice(whole, MAX_READINGS)
    loose = tuple(part.cells[0] for part in singles)
    if singles:
        found = [replace(each, evidence=Evidence.ORDER) for each in found]
    return [replace(each, loose=loose) for each in sorted(found, key=lambda each: each.misfits)[:MAX_READINGS]]


def _namesakes(parts: Sequence[Part], model: Model) -> dict[Part, str]:
    """The submission's name for each part, such as `wa` or `colour_WA` for `WA`. A few like names may be chance."""
    if found := _by_initials(parts, model):
        return found
    for part in parts:
        wanted = part.name.casefold()
        exact = [name for name in model.declarations if name == part.name]
        folded = [name for name in model.declarations if name.casefold() == wanted]
        inside = [name for name in model.declarations if wanted in re.split(r"\W|_", name.casefold())]
        if len(names := exact or folded or (inside if len(parts) > 1 else [])) == 1:
            found[part] = names[0]
    names = list(found.values())
    found = {part: name for part, name in found.items() if name == part.name or names.count(name) == 1}
    return found if 2 * len(found) >= len(parts) else {part: name for part, name in found.items() if part.shape}


def _by_initials(parts: Sequence[Part], model: Model) -> dict[Part, str]:
    """`western_australia` for `WA`, and `QLD` for `Q`; but only if every part has exactly one such name."""
    names = defaultdict[str, list[str]](list)
    for name in model.declarations:
        names["".join(word[0] for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)).casefold()].append(name)
    if len(parts) < MIN_INITIALS or any(len(names[part.name.casefold()]) != 1 for part in parts):
        return {}
    return {part: names[part.name.casefold()][0] for part in parts}


def _merged(parts: Sequence[Part]) -> Part:
    cells = tuple(cell for part in parts for cell in part.cells)
    return Part(shorten(", ".join(part.name for part in parts)), (len(cells),), cells)


def _combined(chosen: Sequence[Reading]) -> Reading:
    return Reading(
        {cell: term for each in chosen for cell, term in each.terms.items()},
        tuple(name for each in chosen for name in each.names),
        tuple(dict.fromkeys(note for each in chosen for note in each.notes)),
        min(each.evidence for each in chosen),
        sum(each.misfits for each in chosen),
        max((each.shift for each in chosen), key=abs),
        squares=chosen[0].squares,  # a board is the whole answer
    )


def _options(part: Part, key: Key, blocks: Blocks, name: str | None = None) -> list[Reading]:
    """The readings of one part; with `name`, only those of that declaration."""
    cells, values = len(part.cells), len(part.values)
    sizes = {cells, cells * values, cells * (values - 1) or cells, *part.shape[:1]}
    found = [block for block in blocks.of_sizes(sizes) if name is None or block.names == (name,)]
    if part.is_board:
        found += blocks.pieces(key.model.board.rows, key.model.board.columns)
    options = (each for block in found for each in _read(part, block, blocks, bool(key.horizons)))
    if name is None:
        options = (replace(each, evidence=min(each.evidence, Evidence.SHAPE)) for each in options)
    return sorted(options, key=lambda each: each.misfits)[:MAX_READINGS]


def _read(part: Part, block: Block, blocks: Blocks, has_horizon: bool = False) -> Iterator[Reading]:
    block = _in_order_of(part, block)
    cells, values, terms = part.cells, part.values, block.terms
    spans, own = {hull(terms), blocks.narrowed_hull(block)}, shorten(", ".join(block.names))

    def reading(read: Sequence[Expression], fits: bool, how: str = "", shift: int = 0) -> Reading:
        origin = f"counted from {1 if shift > 0 else 0}" if shift else ""
        how = ", ".join(filter(None, [block.note, how, origin]))
        notes: tuple[str, ...] = ()
        if not part.shape:  # one note on the values then serves all single variables
            if own.casefold() != part.name.casefold():
                notes += (f"{own} as {part.name}",)
            if how:
                notes += (f"the values ({how})",)
        elif how:
            notes = (f"{own} ({how}) as {part.name}",)
        elif own != part.name:
            notes = (f"{own} as {part.name}",)
        misfits = 0 if fits else 1
        if blocks.is_unused(block):
            misfits += 2
        has_values = fits or (has_horizon and any(span.start == values.start for span in spans))
        evidence = min(_evidence(part, block), Evidence.NAME if has_values else Evidence.SHAPE)
        return Reading(dict(zip(cells, read)), block.names, notes, evidence, misfits, shift, squares=block.squares)

    if len(terms) == len(cells):
        if any(getattr(each, "labels", None) for each in (*cells, *terms)):
            low = min(span.start for span in spans)
            read = [_by_label(cell, term, values.start, low) for cell, term in zip(cells, terms)]
            yield reading(read, any(len(span) == len(values) for span in spans), _pairs(cells[0], read[0]))
        else:
            for shift in _shifts(values, spans, has_horizon):
                yield reading([term - shift for term in terms], True, shift=shift)
            yield reading(terms, values in spans)
    if (min(spans, key=len).start >= 0 and min(spans, key=len).stop <= 2) or block.squares:
        for flags, kinds in _flags(part, block):
            how = "" if block.squares else "a boolean for each value"
            yield reading([_chosen(each, kinds, values) for each in flags], True, how)
    if len(part.shape) == 2 and values == range(2) and len(terms) == part.shape[0] != len(cells):
        columns = range(part.shape[1])
        for shift in (1, 0) if any(span.stop == len(columns) + 1 for span in spans) else (0,):
            fits = range(shift, len(columns) + shift) in spans
            read = [Sum([term == column + shift]) for term in terms for column in columns]
            yield reading(read, fits, "the column of each row", shift)


def _in_order_of(part: Part, block: Block) -> Block:
    """If both have named axes with the same labels, the block has its terms in the order of the part."""
    for by_name in (True, False):
        term_at = {_place(term, by_name): term for term in block.terms}
        wanted = [_place(cell, by_name) for cell in part.cells]
        if all(wanted) and len(wanted) == len(block.terms) == len(term_at) and term_at.keys() == set(wanted):
            return replace(block, shape=part.shape, terms=tuple(term_at[each] for each in wanted))
    return block


def _place(term: Expression, by_name: bool) -> frozenset[tuple[object, str]]:
    """Each label of a variable, with the name or else the number of its axis."""
    if not isinstance(term, Variable) or not (axes := term.declaration.axes):
        return frozenset()
    labels = subscripts_at(axes, term.index - term.declaration.start)
    return frozenset(zip([axis.name for axis in axes] if by_name else range(len(axes)), labels))


def _evidence(part: Part, block: Block) -> Evidence:
    """The evidence for a block that has the part's name."""
    if len(block.names) > 1 or block.squares:
        return Evidence.ORDER
    if block.shape == part.shape:
        wanted, given = ({label.casefold() for label in _labels(each[0])} for each in (part.cells, block.terms))
        return Evidence.NAME if bool(wanted) == bool(given) and wanted <= given else Evidence.SHAPE
    has_value_index = block.shape[:-1] == part.shape and block.shape[-1] not in part.shape
    is_other_board = part.is_board and len(block.shape) + len(part.shape) == 3 and block.shape[0] == part.shape[0]
    return Evidence.SHAPE if has_value_index or is_other_board else Evidence.ORDER


def _shifts(values: range, spans: set[range], has_horizon: bool) -> list[int]:
    """Counting from 1 moves the whole domain. Only the upper end of a horizon is free."""
    shift = {0: 1, 1: -1}.get(values.start, 0)
    moved = (span for span in spans if span.start == values.start + shift)
    return [shift] if shift and any(has_horizon or len(span) == len(values) for span in moved) else []


def _by_label(cell: Expression, term: Expression, first: int, low: int) -> Expression:
    """Equal labels stand for each other, and the other values are paired in their order."""
    wanted, given = _labels(cell), _labels(term)
    if not given:
        return term - low if wanted else term
    if not wanted:
        return term + first
    if all(len({label.casefold() for label in labels}) == len(labels) for labels in (wanted, given)):
        wanted, given = ([label.casefold() for label in labels] for labels in (wanted, given))
    spare = (i for i in count() if i >= len(wanted) or wanted[i] not in given)
    numbers = [wanted.index(label) if label in wanted else next(spare) for label in given]
    return term if numbers == list(range(len(given))) else Element(numbers, term)


def _labels(term: Expression) -> list[str]:
    return [spelled(label) for label in getattr(term, "labels", None) or ()]


def _pairs(cell: Expression, term: Expression) -> str:
    """Which values were taken for which, where they are spelled differently."""
    if len(term.scope) != 1:
        return ""
    (x,), labels = term.scope, getattr(cell, "labels", None)
    numbers = ((value, term.evaluate({x: value}) or 0) for value in x.domain[:MAX_READINGS])
    pairs = [(str(shown(a, x.labels)), str(shown(b, labels))) for a, b in numbers if b in hull([cell])]
    return shorten(", ".join(f"{a} for {b}" for a, b in pairs if a.casefold() != b.casefold()))


def _flags(part: Part, block: Block) -> Iterator[tuple[list[Sequence[Expression]], range]]:
    """The booleans of each cell, and the values that they stand for. An empty square needs no boolean."""
    cells, terms = len(part.cells), block.terms
    for kinds in (part.values, part.values[1:])[: 1 + (part.is_board and len(part.shape) == 2)]:
        if (width := len(kinds)) > 1 and len(terms) == cells * width:
            value_first = block.shape[0] == width and len(block.shape) > 1
            if not value_first or block.shape[-1] == width:
                yield [terms[i * width : (i + 1) * width] for i in range(cells)], kinds
            if value_first and block.shape != (width, width):  # a square table that is turned is another answer
                yield [terms[i::cells] for i in range(cells)], kinds


def _chosen(flags: Sequence[Expression], kinds: range, values: range) -> Expression:
    """The value whose boolean is true. With several, or with none where one is needed, it is below all values."""
    is_clear = Sum(flags) == 1 if kinds == values else Sum(flags) <= 1
    steps = Sum((kind - values.start) * flag for kind, flag in zip(kinds, flags))
    return IfThenElse(is_clear, steps + values.start, values.start - 1)
