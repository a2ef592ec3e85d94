"""What a search that learns keeps beside the store. Each part is an array, and the store's header has its address."""

from cp_queens.solvers.compiled.engine.reasons import FOCUS
from cp_queens.solvers.compiled.engine.store import HEADER_SIZE

_cells = iter(range(FOCUS + 1, HEADER_SIZE))


def _header(count: int) -> list[int]:
    return [next(_cells) for _ in range(count)]


# The addresses of kernels. Each is compiled on its own, which is much quicker than to compile them as one.
IMPLY, BACKJUMP, VISIT_CLAUSES, EXPLAIN, ANALYSE, FORGET = _header(6)
CHECKER, CAUSE = _header(2)
"""The function that tests each explanation, or 0; and the propagator that is running."""

# A record for each side of a variable.
(SIDES,) = _header(1)
LAST_EVENT, OWNER, NAMED_VALUE, FIRST_LIST, LAST_LIST, SHIFT, ORIGIN, PLACE_IN_CLAUSE, SIDE_SIZE = range(9)
"""The OWNER is the variable in the store. If the side belongs to the hidden boolean `owner == v`, NAMED_VALUE is v.
Each watch list of the side is for `2 ** SHIFT` bounds, from the ORIGIN on."""
NO_VALUE = 2**62

# The events: a record for each atom that has become true since the first decision, in order. No event is at place 0.
EVENTS, EVENT_TOP, EVENT_LIMIT, NEXT_EVENT = _header(4)
"""The clauses have seen the events before NEXT_EVENT."""
ATOM, OLD_BOUND, PREVIOUS, EVENT_LEVEL, KIND, REASON, NEEDED, MARK, EVENT_SIZE = range(9)
"""PREVIOUS is the event before it on the same side. NEEDED and MARK are for `analysis.py`."""

BY_DECISION, BY_PROPAGATOR, BY_CLAUSE, BY_ATOM, BY_HOLES, BY_BOUNDS, BY_NOTHING = range(7)
"""The kinds of event. The REASON is the number of an assumption, a propagator, a clause, or an atom that implies
this one. A bound moves BY_HOLES past missing values, and `x == v` follows BY_BOUNDS. An atom that is true BY_NOTHING
is true in every solution."""

CONFLICT_ATOM, CONFLICT_KIND, CONFLICT_REASON = _header(3)
"""The event that could not happen, because its atom is false."""

# A record for each level. Level 0 has what is always true, level 1 the assumptions, and each later one a decision.
LEVELS, LEVEL = _header(2)
FIRST_EVENT, FIRST_TRAIL, IS_HIDDEN, STAMP, LEVEL_SIZE = range(5)
ASSUMED = 1

# The clauses, end to end. No clause is at place 0.
CLAUSES, CLAUSE_TOP, CLAUSE_LIMIT = _header(3)
LENGTH, GLUE, LAST_USE, ATOMS = range(4)
"""The GLUE of a learned clause is the number of levels among its atoms. A clause of the model has 0."""
LEARNED_CELLS, LEARNED_LIMIT, LEARNED = _header(3)

# The watch lists: a record for each list, and the cells of all lists.
LISTS, LIST_COUNT, WATCHES, WATCH_TOP, WATCH_LIMIT = _header(5)
START, END, ROOM_END, LIST_SIZE = range(4)

# For `activity.py`: arrays with one cell for each variable, hidden booleans included.
ACTIVITIES, HEAP, HEAP_SIZE, HEAP_PLACES, PIVOTS, PHASES, BEST_VALUES, MAY_BRANCH, VARIABLE_COUNT = _header(9)

# For `explanation.py` and `analysis.py`.
SCOPES, NEW_CLAUSE, NEW_LENGTH, MARKED = _header(4)

# For `search.py`.
GOAL, SEARCH, BY_ACTIVITY, FLOOR, STRIDE, CONFLICT_LIMIT = _header(6)
CEILING_LEVEL, CEILING_IN_USE = _header(2)
"""The limit on the cost holds for good at level 0. In a session it is one more assumption, at level 1."""
ASSUMPTIONS, ASSUMPTION_COUNT, NEXT_ASSUMPTION, ASSUMES_AT_ONCE, WISHES, WISH_COUNT, NEXT_WISH = _header(7)
