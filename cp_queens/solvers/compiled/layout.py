"""A network as the flat arrays that the general kernel reads.

A domain is a bitset of a few 64-bit words, with bit p for the p-th value. A *literal* numbers a pair of a variable
and a place: `first[variable] + place`. Lists of lists are stored end to end: list i is `start[i]:start[i + 1]`.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.errors import LimitError
from cp_queens.solvers.compiled.network import Network

MAX_WORDS = 2**25

Ints = NDArray[np.int64]
Words = NDArray[np.uint64]


class Sums(NamedTuple):
    watch_start: Ints
    watchers: Ints
    """For each variable, its sums."""
    start: Ints
    variables: Ints
    """For each sum, its variables."""
    amount_start: Ints
    amounts: Ints
    """For each of those, what each value adds."""
    low: Ints
    high: Ints


class Tables(NamedTuple):
    watch_start: Ints
    watchers: Ints
    """For each variable, the columns that it heads."""
    table_of: Ints
    variables: Ints
    """For each column, its table and its variable."""
    start: Ints
    allowed: Ints
    """For each table, its columns, and whether its rows are allowed or forbidden."""
    key: Ints
    match_start: Ints
    matches: Ints
    """List `key[column] + place` has the rows with that value in that column, as offsets into `cells`."""
    cells: Ints


class Layout(NamedTuple):
    root: Words
    """The domains before the search, end to end."""
    first: NDArray[np.uint32]
    supports: Words
    """For each literal, what it leaves of every domain."""
    sums: Sums
    tables: Tables


def lay_out(network: Network) -> Layout:
    sizes = [len(domain) for domain in network.domains.values()]
    count, words = len(sizes), -(-max(sizes) // 64)
    if sum(sizes) * count * words > MAX_WORDS:
        raise LimitError("too many supports")
    first = _starts(sizes)
    root = np.stack(
        [_bits(network.masks.get(x, np.ones(size, bool)), words) for x, size in zip(network.domains, sizes)]
    )
    supports = np.tile(root, (sum(sizes), 1, 1))
    for i, size in enumerate(sizes):
        supports[first[i] : first[i + 1], i] = _bits(np.eye(size, dtype=bool), words)
    for (x, y), allowed in network.pairs.items():
        network.deadline.check()
        supports[first[x.index] : first[x.index + 1], y.index] &= _bits(allowed, words)
        supports[first[y.index] : first[y.index + 1], x.index] &= _bits(allowed.T, words)
    return Layout(
        root.ravel(), first.astype(np.uint32), supports.reshape(sum(sizes), -1), _sums(network), _tables(network)
    )


def _sums(network: Network) -> Sums:
    watchers: list[list[int]] = [[] for _ in network.domains]
    for number, total in enumerate(network.totals):
        # The objective's ceiling moves, so it must hear of every assignment.
        is_objective = network.optimising and number == len(network.totals) - 1
        for x in network.domains if is_objective else total.amounts:
            watchers[x.index].append(number)
    return Sums(
        *_lists(watchers),
        *_lists([[x.index for x in total.amounts] for total in network.totals]),
        *_lists([amounts for total in network.totals for amounts in total.amounts.values()]),
        _ints(total.low for total in network.totals),
        _ints(total.high for total in network.totals),
    )


def _tables(network: Network) -> Tables:
    watchers: list[list[int]] = [[] for _ in network.domains]
    table_of: list[int] = []
    lengths, matches, offset = [], [], 0
    for number, table in enumerate(network.tables):
        network.deadline.check()
        for x, column in zip(table.scope, table.rows.T):
            watchers[x.index].append(len(table_of))
            table_of.append(number)
            lengths.append(np.bincount(column, minlength=len(network.domains[x])))
            matches.append(offset + len(table.scope) * np.argsort(column, kind="stable"))
        offset += table.rows.size
    start, variables = _lists([[x.index for x in table.scope] for table in network.tables])
    key, lengths_end_to_end = _lists(lengths)
    return Tables(
        *_lists(watchers),
        _ints(table_of),
        variables,
        start,
        _ints(table.allowed for table in network.tables),
        key,
        _starts(lengths_end_to_end),
        _lists(matches)[1],
        _lists([table.rows.ravel() for table in network.tables])[1],
    )


def _bits(flags: NDArray[np.bool_], words: int) -> Words:
    """Booleans along the last axis, as a bitset."""
    padded = np.zeros((*flags.shape[:-1], 64 * words), dtype=bool)
    padded[..., : flags.shape[-1]] = flags
    return np.packbits(padded, axis=-1, bitorder="little").view("<u8")


def _ints(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, dtype=np.int64)


def _starts(lengths: Any) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def _lists(lists: Sequence[Any]) -> tuple[Ints, Ints]:
    parts = [np.asarray(each, dtype=np.int64) for each in [(), *lists]]
    return _starts([len(each) for each in lists]), np.concatenate(parts)
