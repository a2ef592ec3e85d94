"""Turns a plan that breaks some constraints into a solution that is near to it.

The engine first tries to keep the whole plan. If that fails, a core names the parts that cannot all be kept. Those are
freed. If a core is too large to tell where the fault is, more is freed around the parts of the earlier cores.

The other way is to keep nothing, and only to follow the wishes of the plan. That suits a schedule, in which one late
task moves many others. It is also the last try for any plan.
"""

from collections.abc import Generator, Iterator, Sequence

import numpy as np

from cp_queens.solvers.lcg.engine import Engine, Row
from cp_queens.solvers.lcg.lns.parts import Parts
from cp_queens.solvers.lcg.memory import Cells

SMALL_CORE = 10
FIRST_SIZE = 5
"""So many parts are freed around each part of a small core."""
POLISHING_CONFLICTS = 2000
"""After the first solution, the search among the freed parts goes on for so many conflicts."""


def repair(parts: Parts, values: Sequence[int], assumptions: Cells, work: int) -> Iterator[list[Row]]:
    """After each slice, yield its solutions. Each of the two ways may take about so much work."""
    engine = parts.engine
    parts.adopt(values)
    engine.deadline.stats.tally(repairs=1)
    if parts.has_slack or not (yield from _free_cores(parts, assumptions, engine.work + work)):
        engine.ask_for_better(assumptions, parts.wishes())
        yield from _until_solved(engine, engine.work + work)


def _free_cores(parts: Parts, assumptions: Cells, most_work: int) -> Generator[list[Row], None, bool]:
    """Returns whether it has found a solution."""
    engine, around = parts.engine, parts.kinds()[0]
    is_free, centres, size = np.zeros(parts.count, dtype=bool), set[int](), FIRST_SIZE
    while engine.work < most_work:
        kept = parts.kept(is_free)
        engine.ask_for_better(np.concatenate([assumptions, kept.atoms]), parts.wishes())
        if (yield from _until_solved(engine, most_work)):
            yield from engine.slices(POLISHING_CONFLICTS)
            return True
        core = {int(kept.parts[place - len(assumptions)]) for place in engine.core if place >= len(assumptions)}
        if not core:
            break
        if len(core) <= SMALL_CORE:
            centres |= core
        else:
            centres, size = centres or core, min(size + 1 + size // 3, parts.count)
        for centre in centres:
            is_free[centre] = is_free[around(centre, size)] = True
    return False


def _until_solved(engine: Engine, most_work: int) -> Generator[list[Row], None, bool]:
    while not engine.has_ended and engine.work < most_work:
        yield (rows := engine.slice())
        if rows:
            return True
    return False
