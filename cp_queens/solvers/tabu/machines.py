"""Tabu search for tasks on machines.

Only a change on a critical path can shorten the schedule. A block is a run of the path on one machine. A move takes a
task to an end of its block, or from an end into the block (Zhang and others, 2007), or to another machine (Mastrolilli
and Gambardella, 2000). Each step makes the move with the best estimate, even if the schedule gets longer. To undo a
move is then tabu for some steps, unless it promises the best schedule so far.
"""

from typing import Any, NamedTuple

from cp_queens.solvers.jit import below, inlined, kernel
from cp_queens.solvers.tabu.arrays import IMPROVED_AT, MAKESPAN, NEVER, STEPS, Best, Cells, Problem, zeros
from cp_queens.solvers.tabu.sequences import Sequences, Side, can_insert, move, reach, take

TABU_BITS = 16
TENURE = 4
"""A move is tabu for this many steps, and for up to twice as many more."""
MODE_TENURE = 10
"""To go back to a machine is tabu for up to this many steps longer."""
STALL = 100_000
"""After so many steps without a better schedule, the search goes back to the best one."""

# The best move that is allowed, and a random one for the case that all are tabu.
ALLOWED, ANY = range(2)
ESTIMATE, TIES, TASK, MODE, PREVIOUS = range(5)


class Search(NamedTuple):
    ends: Cells
    """The tasks that the makespan names."""
    path: Cells
    segment: Cells
    heads: Cells
    """The new order of a part of a block, and its estimated heads."""
    moves: Cells
    pair_tabu: Cells
    """By a hash of two tasks: the step from which the first may come before the second again."""
    mode_tabu: Cells
    best_order: Cells
    rng: Any


def new_search(problem: Problem, order: Cells, rng: Any) -> Search:
    tasks, ends = len(order), (problem.after.release > NEVER).nonzero()[0]
    tabu = zeros(2**TABU_BITS), zeros(len(problem.duration))
    return Search(ends, zeros(tasks), zeros(tasks), zeros(tasks), zeros(2, 5), *tabu, order, rng)


@kernel
def advance(problem: Problem, it: Sequences, search: Search, best: Best, steps: int) -> bool:
    """Returns false if no move can shorten the critical path."""
    counters = best.counters
    for _ in range(steps):
        counters[STEPS] += 1
        if (counters[STEPS] - counters[IMPROVED_AT]) % STALL == 0:
            take(problem, it, search.best_order, best.mode)
        last = _last_task(problem, it, search)
        makespan = reach(it, it.early, last) + problem.after.release[last]
        if makespan <= counters[MAKESPAN]:
            if makespan < counters[MAKESPAN]:
                counters[MAKESPAN], counters[IMPROVED_AT] = makespan, counters[STEPS]
            for task in range(len(it.order)):
                best.start[task], best.mode[task] = it.early.time[task], it.mode[task]
                search.best_order[task] = it.order[task]
        if not _find_moves(problem, it, search, best, _critical_path(it, search, last)):
            return False
        chosen = search.moves[ALLOWED if search.moves[ALLOWED, TIES] else ANY]
        if chosen[TIES]:
            _forbid_undoing(it, search, chosen[TASK], chosen[MODE], chosen[PREVIOUS], counters[STEPS])
            move(problem, it, chosen[TASK], chosen[MODE], chosen[PREVIOUS])
    return True


@inlined
def _last_task(problem: Problem, it: Sequences, search: Search) -> int:
    """One of the tasks that decide the makespan, at random."""
    last, latest, ties = 0, NEVER, 0
    for task in search.ends:
        end = reach(it, it.early, task) + problem.after.release[task]
        if end > latest:
            latest, ties = end, 0
        if end == latest:
            ties += 1
            if ties == 1 or not below(search.rng, ties):
                last = task
    return last


@inlined
def _critical_path(it: Sequences, search: Search, task: int) -> int:
    """Walk back from the last task, and fill `path` from its end. Returns the place where the path begins."""
    nobody, arcs = len(it.order), it.early.precedences
    place = nobody
    while task != nobody:
        place -= 1
        search.path[place], head = task, it.early.time[task]
        previous, ties = it.early.neighbour[task], 1
        if reach(it, it.early, previous) != head:
            previous, ties = nobody, 0
        for arc in range(arcs.first[task], arcs.first[task + 1]):
            if reach(it, it.early, arcs.task[arc]) + arcs.gap[arc] == head:
                ties += 1
                if ties == 1 or not below(search.rng, ties):
                    previous = arcs.task[arc]
        task = previous
    return place


@inlined
def _find_moves(problem: Problem, it: Sequences, search: Search, best: Best, first: int) -> bool:
    """Fill `moves`. Returns whether the path has a block or a task that some move could shorten."""
    search.moves[ALLOWED, ESTIMATE], search.moves[ALLOWED, TIES], search.moves[ANY, TIES] = -NEVER, 0, 0
    path, has_hope = search.path, False
    for last in range(first, len(path)):
        task = path[last]
        for mode in range(problem.first_mode[task], problem.first_mode[task + 1]):
            if mode != it.mode[task]:
                has_hope = True
                _try_mode(problem, it, search, best, task, mode)
        if last + 1 == len(path) or path[last + 1] != it.late.neighbour[task]:
            has_hope |= _try_block(it, search, best, first, last)
            first = last + 1
    return has_hope


@inlined
def _try_block(it: Sequences, search: Search, best: Best, first: int, last: int) -> Any:
    """A new first task cannot help if no task of the block could ever start earlier. The same holds for the last."""
    front_helps = _has_room(it.early, search.path, first, last, search.path[first])
    back_helps = _has_room(it.late, search.path, first, last, search.path[last])
    for other in range(first + 1, last + 1) if front_helps else range(0):
        _try_shifts(it, search, best, first, other)
    for other in range(first + front_helps, last) if back_helps else range(0):
        _try_shifts(it, search, best, other, last)
    return front_helps or back_helps


@inlined
def _has_room(side: Side, path: Cells, first: int, last: int, outermost: int) -> bool:
    has_room = False
    for place in range(first, last + 1):
        has_room |= path[place] != outermost and side.precedences.release[path[place]] < side.time[outermost]
    return has_room


@kernel
def _try_shifts(it: Sequences, search: Search, best: Best, first: int, last: int) -> None:
    """Try the task at one place of the path after the task at the other, and then the reverse."""
    path, segment, size, nobody = search.path, search.segment, last - first + 1, len(it.order)
    before, after = it.early.neighbour[path[first]], it.late.neighbour[path[last]]
    for goes_later in range(size == 2, 2):
        task, previous = (path[first], path[last]) if goes_later else (path[last], before)
        if not (can_insert(it, task, previous, nobody) if goes_later else can_insert(it, task, nobody, path[first])):
            continue
        segment[size - 1 if goes_later else 0], tabu_until = task, 0
        for number in range(size - 1):
            other = segment[number + 1 - goes_later] = path[first + number + goes_later]
            tabu_until = max(tabu_until, search.pair_tabu[_pair(other, task) if goes_later else _pair(task, other)])
        estimate = _estimate(it, search, size, before, after)
        _consider(search, best, estimate, tabu_until, task, it.mode[task], previous)


@inlined
def _estimate(it: Sequences, search: Search, size: int, before: int, after: int) -> int:
    """The longest chain through the segment in its new order, if the times of all other tasks stay as they are."""
    head, tail, longest = reach(it, it.early, before), reach(it, it.late, after), NEVER
    for number in range(size):
        task = search.segment[number]
        search.heads[number] = max(head, it.early.job_time[task])
        head = search.heads[number] + it.length[task]
    for number in range(size - 1, -1, -1):
        task = search.segment[number]
        tail = max(tail, it.late.job_time[task]) + it.length[task]
        longest = max(longest, search.heads[number] + tail)
    return longest


@inlined
def _try_mode(problem: Problem, it: Sequences, search: Search, best: Best, task: int, mode: int) -> None:
    """The best place on the other machine is after the tasks that end before this one is ready, and not much later."""
    nobody, machine = len(it.order), it.machine_of[mode]
    head, tail = it.early.job_time[task], it.late.job_time[task]
    left_behind = reach(it, it.early, it.early.neighbour[task]) + reach(it, it.late, it.late.neighbour[task])
    previous, following = nobody, it.first_on[machine]
    while True:
        is_last = following == nobody or reach(it, it.late, following) <= tail
        if (is_last or reach(it, it.early, following) > head) and can_insert(it, task, previous, following):
            start, rest = max(head, reach(it, it.early, previous)), max(tail, reach(it, it.late, following))
            estimate = max(start + problem.duration[mode] + rest, left_behind)
            _consider(search, best, estimate, search.mode_tabu[mode], task, mode, previous)
        if is_last:
            return
        previous, following = following, it.late.neighbour[following]


@inlined
def _consider(search: Search, best: Best, estimate: int, tabu_until: int, task: int, mode: int, previous: int) -> None:
    """Of equal moves, each is kept with the same chance."""
    is_allowed = tabu_until <= best.counters[STEPS] or estimate < best.counters[MAKESPAN]
    kept = search.moves[ALLOWED if is_allowed else ANY]
    if is_allowed and estimate > kept[ESTIMATE]:
        return
    kept[TIES] = 1 if is_allowed and estimate < kept[ESTIMATE] else kept[TIES] + 1
    if kept[TIES] == 1 or not below(search.rng, kept[TIES]):
        kept[ESTIMATE], kept[TASK], kept[MODE], kept[PREVIOUS] = estimate, task, mode, previous


@inlined
def _forbid_undoing(it: Sequences, search: Search, task: int, mode: int, previous: int, step: int) -> None:
    until = step + TENURE + below(search.rng, 2 * TENURE)
    if mode != it.mode[task]:
        search.mode_tabu[it.mode[task]] = until + below(search.rng, MODE_TENURE)
    elif previous != len(it.order) and it.place[previous] > it.place[task]:
        while previous != task:
            search.pair_tabu[_pair(task, previous)], previous = until, it.early.neighbour[previous]
    else:
        other = it.early.neighbour[task]
        while other != previous:
            search.pair_tabu[_pair(other, task)], other = until, it.early.neighbour[other]


@inlined
def _pair(first: int, second: int) -> Any:
    return (first * 40_503 + second) & (2**TABU_BITS - 1)
