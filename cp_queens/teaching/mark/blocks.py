"""Groups of a submission's variables that may hold a part of the answer."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, product

import numpy as np

from cp_queens.modelling.expressions import Constraint, Expression, Sum, Variable, as_number
from cp_queens.modelling.model import Model
from cp_queens.modelling.variables import Declaration
from cp_queens.teaching.mark.key import hull

MAX_NARROWED = 1000


@dataclass(frozen=True, eq=False)
class Block:
    names: tuple[str, ...]
    """The declarations that the block uses."""
    shape: tuple[int, ...]
    terms: tuple[Expression, ...]
    note: str = ""
    """How the terms come from the declarations, if they are not simply the variables."""
    squares: tuple[Expression, ...] = ()
    """The number of each piece's square, where the terms count pieces."""


class Blocks:
    def __init__(self, model: Model, taken: Collection[str] = ()) -> None:
        self.model = model
        self.declarations = [each for each in model.declarations.values() if each.size and each.name not in taken]
        self._unary: dict[Variable, list[Constraint]] = defaultdict(list)
        self._linked: set[Variable] = set()
        for constraint in model.constraints:
            if len(scope := constraint.scope) == 1:
                self._unary[scope[0]].append(constraint)
            else:
                self._linked.update(scope)

    def is_unused(self, block: Block) -> bool:
        """Whether no constraint mentions it."""
        return not any(x in self._linked or x in self._unary for term in block.terms for x in term.scope)

    def narrowed_hull(self, block: Block) -> range:
        """The range of a block's values, after the constraints on single variables, such as `q >= 1`."""
        spans = [self._narrowed(x) if isinstance(x, Variable) else hull([x]) for x in block.terms]
        return range(min(span[0] for span in spans), max(span[-1] for span in spans) + 1)

    def _narrowed(self, x: Variable) -> Sequence[int]:
        if x not in self._unary or len(x.domain) > MAX_NARROWED:
            return x.domain
        return [v for v in x.domain if all(each.evaluate({x: v}) for each in self._unary[x])] or x.domain

    def board(self) -> Block:
        board = self.model.board
        return Block(tuple(sorted(board.names)), board.cells.shape, tuple(map(as_number, board.cells.flat)))

    def of_sizes(self, sizes: Collection[int]) -> Iterator[Block]:
        """Each declaration, and each run of declarations, that has one of these numbers of variables."""
        for declaration in self.declarations:
            yield from (block for block in self._trimmed(_joined([declaration])) if len(block.terms) in sizes)
        seen = set()
        for group in self._groups():
            ends = {total: i for i, total in enumerate(accumulate(each.size for each in group), 1)}
            for (before, start), size in product([(0, 0), *ends.items()], sizes):
                if len(run := tuple(group[start : ends.get(before + size, 0)])) > 1 and run not in seen:
                    seen.add(run)
                    yield _joined(run)

    def _groups(self) -> list[list[Declaration]]:
        """Helpers may be declared between the variables of the answer, but they have other names or domains."""
        groups = defaultdict[object, list[Declaration]](list)
        for each in self.declarations:
            stem = "".join(letter for letter in each.name if not letter.isdigit())
            for likeness in (stem, (each.shape, each.domain), None):
                groups[likeness].append(each)
        return list(groups.values())

    def _trimmed(self, block: Block) -> Iterator[Block]:
        """The array; and without its index 0, where the model counts from 1 and makes no use of that index."""
        yield block
        places = np.arange(len(block.terms)).reshape(block.shape)
        for starts in product((0, 1), repeat=len(block.shape)) if len(block.shape) <= 3 else ():
            kept = places[tuple(slice(start, None) for start in starts)]
            dropped = (x for i in np.setdiff1d(places, kept) for x in block.terms[i].scope)
            if any(starts) and all(x not in self._linked or len(self._narrowed(x)) == 1 for x in dropped):
                yield Block(block.names, kept.shape, tuple(block.terms[i] for i in kept.flat), "without index 0")

    def pieces(self, rows: int, columns: int) -> Iterator[Block]:
        """The number of pieces on each square, where the model gives each piece its coordinates or its square."""
        lists = [_joined([each]) for each in self.declarations if len(each.shape) == 1]
        pairs = [((*a.names, *b.names), a.terms, b.terms) for a, b in combinations(lists, 2) if a.shape == b.shape]
        tables = (_joined([each]) for each in self.declarations if each.shape[1:] == (2,))
        pairs += [(table.names, table.terms[::2], table.terms[1::2]) for table in tables]
        squares = list(product(range(rows), range(columns)))
        for base in (0, 1):
            for names, down, across in pairs:
                if (hull(down), hull(across)) == (range(base, base + rows), range(base, base + columns)):
                    places = list(zip(down, across))
                    on = (Sum((y == r + base) & (x == c + base) for y, x in places) for r, c in squares)
                    numbers = tuple(columns * y + x for y, x in places)
                    yield Block(names, (rows, columns), tuple(on), "the row and column of each piece", numbers)
            for block in lists:
                if rows > 1 and hull(block.terms) == range(base, base + len(squares)):
                    on = (Sum(x == square + base for x in block.terms) for square in range(len(squares)))
                    yield Block(block.names, (rows, columns), tuple(on), "the square of each piece", block.terms)


def _joined(run: Sequence[Declaration]) -> Block:
    terms = tuple(each.variable(i) for each in run for i in range(each.size))
    alike = len({each.shape for each in run}) == 1
    shape = run[0].shape if len(run) == 1 else (len(run), *run[0].shape) if alike else (len(terms),)
    return Block(tuple(each.name for each in run), shape, terms)
