"""Forward checking with all domains in one vector.

A domain is a word with bit p for its p-th value. A *support* is a vector of words: what one assignment leaves of every
domain. So an assignment is one AND, and choosing the next variable is one count of bits and one minimum.

    variable             0     1     2     3
    domains              1111  1111  1111  1111
    support of x[0] = 1  0010  1000  0101  1101      4-queens
    ranks                done  1     2     3         the index, and more for a variable that is HIDDEN or ASSIGNED

Each level of the search has its own domains and ranks, so going back undoes nothing.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from cp_queens.solvers.compiled.lanes import intrinsic, lowest
from cp_queens.solvers.jit import kernel

TOP, FOUND = range(2)
"""The counters. `choices[: top + 1]` have a value left to try; at -1, the search is over."""
LEVEL, VARIABLE, UNTRIED = range(3)
"""A choice."""
SIZE_WEIGHT, OPEN, HIDDEN, ASSIGNED = 1 << 5, 1 << 11, 1 << 12, 1 << 15
"""The parts of a score, above the five bits of the variable's index. The least score is chosen."""


@intrinsic
def assign(typing: Any, levels: Any, level: Any, supports: Any, support: Any, x: Any, weight: Any, lanes: Any) -> Any:
    """Fill the next level with what a support leaves. Returns the least score: under SIZE_WEIGHT at a dead end."""
    width, word = len(lanes), ir.IntType(levels.dtype.bitwidth)
    vector = ir.VectorType(word, width)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def place(array: Any, index: Any, offset: int = 0) -> Any:
            vectors = builder.bitcast(context.make_array(levels)(context, builder, array).data, vector.as_pointer())
            return builder.gep(vectors, [builder.add(index, index.type(offset))])

        def every(number: Any) -> Any:
            first = builder.insert_element(vector(None), builder.trunc(number, word), word(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), width)(None))

        def llvm(name: str, result: Any, argument: Any) -> Any:
            kind, name = ir.FunctionType(result, [vector]), f"llvm.{name}.v{width}i{word.width}"
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [argument])

        here = builder.add(values[1], values[1])
        domains = builder.load(place(values[0], here), align=1)
        domains = builder.and_(domains, builder.load(place(values[2], values[3]), align=1))
        is_x = builder.icmp_unsigned("==", vector(list(range(width))), every(values[4]))
        ranks = builder.select(is_x, vector(ASSIGNED), builder.load(place(values[0], here, 1), align=1))
        builder.store(domains, place(values[0], here, 2), align=1)
        builder.store(ranks, place(values[0], here, 3), align=1)
        sizes = llvm("ctpop", vector, domains)
        scores = builder.add(builder.add(ranks, vector(OPEN)), builder.mul(sizes, every(values[5])))
        # A variable with one value or none comes first, whatever its rank.
        forced = builder.add(builder.and_(ranks, vector(ASSIGNED | 31)), builder.mul(sizes, vector(SIZE_WEIGHT)))
        scores = builder.select(builder.icmp_unsigned("<=", sizes, vector(1)), forced, scores)
        return builder.zext(llvm("vector.reduce.umin", word, scores), ir.IntType(64))

    return types.int64(levels, types.int64, supports, types.int64, types.int64, types.int64, lanes), emit


@kernel
def advance(supports: Any, lanes: Any, size_weight: int, state: Any, found: Any, steps: int) -> int:
    """Go on for a number of steps, or until `found` is full; if it has no rows, only count. Returns the new nodes."""
    levels, choices, places, counters = state
    width, top, nodes, solutions = len(lanes), counters[TOP], 0, 0
    while top >= 0 and steps > 0:
        steps -= 1
        level, x, untried = choices[top, LEVEL], choices[top, VARIABLE], choices[top, UNTRIED]
        places[x] = place = lowest(untried)
        choices[top, UNTRIED] = untried = untried & (untried - 1)
        top -= untried == 0
        score = assign(levels, level, supports, x * width + place, x, size_weight, lanes)
        if score < SIZE_WEIGHT:
            continue
        nodes += 1
        if score < ASSIGNED:
            top, y = top + 1, score & 31
            choices[top, LEVEL], choices[top, VARIABLE] = level + 1, y
            choices[top, UNTRIED] = levels[2 * width * (level + 1) + y]
            continue
        solutions += 1
        while top >= 0 and levels[width + choices[top, VARIABLE]] >= HIDDEN:  # another value gives the same solution
            top -= 1
        if len(found):
            for y in range(len(places)):
                found[solutions - 1, y] = places[y]
            if solutions == len(found):
                break
    counters[TOP], counters[FOUND] = top, solutions
    return nodes
