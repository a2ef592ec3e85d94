"""Who runs for which kind of model and question. To add a member, add a `Row` to a stage of `TABLE`.

The stages of a task run in order, until the question is answered. A stage ends when its time is up, or when all its
members have left. Solvers are named and not imported, because a small question ends before most of them start.
"""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, cast

from cp_queens.solvers.auto.question import Task
from cp_queens.solvers.auto.situation import Situation
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.registry import as_solver

if TYPE_CHECKING:
    from cp_queens.solvers.lcg.solver import Lcg

Condition = Callable[[Situation], bool]


def always(it: Situation) -> bool:
    return True


def never(it: Situation) -> bool:
    return False


class Row(NamedTuple):
    """One member of a stage."""

    solver: str | Callable[[Situation], Solver]
    """A name with options, or a function that makes the solver."""
    share: float = 1.0
    """How much processor time the member gets, compared with the others."""
    share_if_behind: float | None = None
    """Its share while its plans are no solutions, or are clearly worse than the best solution."""
    when: Condition = always
    is_trusted: bool = True
    """Any member may find a solution, because the oracle checks it. Only a trusted member proves anything."""
    joins_after: float = 0.0
    """Seconds from the start of the stage, unless a core is free earlier. To start a worker takes others' time."""
    translation_seconds: Callable[[Situation], float] = lambda it: 0.0
    """An estimate. A worker does not start if the time limit leaves too little for its search."""
    takes_over_from: str | None = None
    """The label of a member that cannot be told of a solution. This member waits for one that the other lacks."""
    can_pause: bool = True
    """A search that cannot pause is stopped at the end of its turn, and begins again in its next, longer turn."""
    runs_on: bool = False
    """Whether its search, if it was kept in this process, goes on by itself even when it should pause."""

    def make_solver(self, situation: Situation) -> Solver:
        return as_solver(self.solver) if isinstance(self.solver, str) else self.solver(situation)


class Stage(NamedTuple):
    """Members that run together. They take turns on one core in this process, unless they are `in_workers`."""

    rows: Sequence[Row]
    """Of two members with equal claims, the one in the earlier row runs first."""
    when: Condition = always
    seconds: Callable[[Situation], float] | None = None
    """With a limit, the stage is a short try by one member. The time to load the solver does not count."""
    keeps_work: Condition = never
    """Whether the search of a short try is kept. It goes on in the next stage that has a row for the same solver."""
    fast_rate: float = float("inf")
    """A short try has no limit while its member finds so many solutions in a second."""
    in_workers: bool = False
    """Each member gets a process of its own, and the members share all the cores."""


# The short tries

REFERENCE_VALUES = 10_000
"""With more domain values than this in all, the reference gets no try."""
REFERENCE_SECONDS = 0.12
"""In this time the reference answers a small question, and no faster solver has to be loaded."""
SECONDS_IF_LOADED = {"cpsat": 0.015, "compiled": 0.003}
"""The reference gets only this long if the faster solver is loaded already, because no loading can be saved."""
SMALL_BYTES, MEDIUM_BYTES = 100_000, 1_000_000
"""The size of a model, by the length of its pickle: it is small, or of medium size, up to these."""
FIRST_SEARCH_SECONDS = 1.5
"""So long may a solver try alone before the workers start, if its search must then end."""
KEPT_SEARCH_SECONDS = 0.4
"""So long does `cpsat` try alone if its search goes on beside the workers."""
LEARNING_SECONDS = 0.3
"""So long does `lcg` try alone. It gets up to as much again to translate."""
SPECIALIST_SECONDS = 0.3
"""So long does `tabu` or `pyvrp` search alone. It then goes on beside the workers."""
LARGE_STRUCTURE = {"tabu": 160, "pyvrp": 60}
"""From this many tasks or nodes on, a proof is unlikely to come soon, and good solutions come first."""
BYTES_PER_SECOND = 400_000
"""The slowest translation that we expect, by the length of the model's pickle."""


def _suits_reference(it: Situation) -> bool:
    return it.values <= REFERENCE_VALUES


def _reference_to_solve(it: Situation) -> float:
    is_loaded = it.has_objective and not it.has_one_thread and "ortools" in sys.modules
    return min(REFERENCE_SECONDS, SECONDS_IF_LOADED["cpsat"]) if is_loaded else REFERENCE_SECONDS


def _reference_to_count(it: Situation) -> float:
    return min(REFERENCE_SECONDS, SECONDS_IF_LOADED["compiled"]) if _is_compiled_loaded() else REFERENCE_SECONDS


def _is_compiled_loaded() -> bool:
    return "numba" in sys.modules


def _has_short_tries(it: Situation) -> bool:
    return not (it.is_eager or it.has_one_thread)


def _has_large_structure(it: Situation) -> bool:
    return it.speciality is not None and it.speciality.size >= LARGE_STRUCTURE[it.speciality.solver.name]


def _has_small_structure(it: Situation) -> bool:
    return it.speciality is not None and not _has_large_structure(it)


def _specialist(it: Situation) -> Solver:
    assert it.speciality is not None
    return it.speciality.solver


def _specialist_if_compiled(it: Situation) -> Solver:
    """If its kernels are not compiled yet, it leaves, and starts again in a worker."""
    assert it.speciality is not None
    return replace(it.speciality.solver, may_compile=False)


def _has_complete_tries(it: Situation) -> bool:
    """Whether complete solvers try the model in this process before the workers start."""
    return _has_short_tries(it) and not (it.suits_local or _has_large_structure(it))


def _may_learn(it: Situation) -> bool:
    return _has_complete_tries(it) and it.is_lcg_compiled


def _stands_in(it: Situation, name: str) -> bool:
    """Until `lcg` is compiled, the more promising of `sat` and `cpsat` tries a model that has no objective."""
    if it.has_objective or not _has_complete_tries(it) or it.is_lcg_compiled:
        return False
    return 0 < len(it.packed) < MEDIUM_BYTES and it.prefers_cpsat == (name == "cpsat")


def _stand_in_seconds(it: Situation) -> float:
    return LEARNING_SECONDS + len(it.packed) / BYTES_PER_SECOND


def _needs_relaxation(it: Situation) -> bool:
    """Whether a proof is likely to come from a linear relaxation, which `cpsat` has and `lcg` has not."""
    return it.has_objective and (it.has_routes or it.is_linear)


def _cpsat_tries(it: Situation) -> bool:
    """The early ranks of ranked objectives are often easy, also in a model of medium size."""
    most_bytes = MEDIUM_BYTES if it.deadline.progress.has_later_ranks else SMALL_BYTES
    return _has_complete_tries(it) and 0 < len(it.packed) < most_bytes


def _learning_seconds(it: Situation) -> float:
    return LEARNING_SECONDS + min(len(it.packed) / BYTES_PER_SECOND, LEARNING_SECONDS)


def _is_large(it: Situation) -> bool:
    """To simplify a large model takes longer than to translate it, and each member would do that for itself."""
    return len(it.packed) >= MEDIUM_BYTES


def _lcg(it: Situation) -> Solver:
    """Beside a specialist, it has time to simplify, which gives a better bound."""
    from cp_queens.solvers.lcg.solver import Lcg

    return Lcg(simplify=not _is_large(it) or _has_large_structure(it))


def _lcg_if_compiled(it: Situation) -> Solver:
    """If a rare propagator is not compiled yet, `lcg` leaves, and starts again in a worker."""
    return replace(cast("Lcg", _lcg(it)), may_compile=False)


def _session_lcg(it: Situation) -> Solver:
    from cp_queens.solvers.lcg.solver import Lcg

    return Lcg(may_compile=False)


def _keeps_cpsat(it: Situation) -> bool:
    """CP-SAT cannot pause in this process. So it must end if there is only one core for all, or if `mip` needs one."""
    return it.workers != 1 and not it.is_linear


def _cpsat_seconds(it: Situation) -> float:
    return KEPT_SEARCH_SECONDS + len(it.packed) / BYTES_PER_SECOND if _keeps_cpsat(it) else FIRST_SEARCH_SECONDS


# The workers

FINDER_THREADS = 8
"""With this many, CP-SAT has neighbourhood search and follows the model's search order, even on fewer cores."""
PAIRS_PER_SECOND = 4000
VERIFIED_SUBSOLVERS = ("default_lp", "no_lp", "max_lp", "core", "quick_restart", "quick_restart_no_lp", "fixed")
"""A trusted CP-SAT with several threads runs only these. Left to itself, it adds more as the threads grow: some run
presolve on a copy of the model, and one has a known wrong answer (google/or-tools 5295)."""


def _cpsat_with_presolve(it: Situation) -> Solver:
    from cp_queens.solvers.cpsat.solver import CpSat

    options = {"simplify": False} if _is_large(it) else {}
    return CpSat.unchecked(num_workers=max(FINDER_THREADS, it.cores // 2), cp_model_presolve=True, **options)


def _cpsat_translation_seconds(it: Situation) -> float:
    """Without a specialist, it may be the only member that finds a solution. So then it always starts."""
    return len(it.packed) / (10 * BYTES_PER_SECOND) if _has_large_structure(it) else 0.0


def _presolving_seconds(it: Situation) -> float:
    return len(it.packed) / (2 * BYTES_PER_SECOND)


def _encoding_seconds(it: Situation) -> float:
    """For `sat` and `mip`, which take global constraints apart."""
    return _presolving_seconds(it) + it.pairs / PAIRS_PER_SECOND


def _second_cpsat(it: Situation) -> Solver:
    """A trusted CP-SAT that searches in another way than the first."""
    from cp_queens.solvers.cpsat.solver import CpSat

    if it.cores > 3:
        threads = min(it.cores // 2, len(VERIFIED_SUBSOLVERS))
        names = " ".join(VERIFIED_SUBSOLVERS)
        return CpSat.unchecked(num_workers=threads, num_full_subsolvers=threads, filter_subsolvers=names)
    if it.is_linear or it.has_routes:
        return CpSat.unchecked(random_seed=2)
    return CpSat.unchecked(random_seed=2, linearization_level=0)


def _is_sat_late(it: Situation) -> bool:
    return it.is_linear or _is_large(it) or _has_large_structure(it)


_PRESOLVE = Row(_cpsat_with_presolve, is_trusted=False, translation_seconds=_presolving_seconds)
_SAT = Row("sat", translation_seconds=_encoding_seconds)


# Permutations, which `compiled` counts and lists far faster than any other solver


def _is_large_permutation(it: Situation) -> bool:
    """Whether the model is a permutation that the reference cannot count in its time."""
    return it.permutation is not None and bool(it.permutation.allowed.sum() > 120)


def _is_short_permutation(it: Situation) -> bool:
    return it.permutation is not None and len(it.permutation.allowed) <= 20


def _is_loose_permutation(it: Situation) -> bool:
    return it.permutation is not None and bool(it.permutation.allowed.mean() > 0.6)


# Diagrams, which count without listing

STATES_PER_SOLUTION, STATES_PER_SOLUTION_READ = 5, 200
"""A diagram makes about so many states while `compiled` counts one solution, or while Python reads one."""
MOST_SOLUTIONS_READ = 5_000_000
"""To read more solutions than this in Python would take many minutes."""
FIRST_DIAGRAM_SECONDS, LONGEST_DIAGRAM_SECONDS = 0.15, 600.0


def _diagram(it: Situation) -> Solver:
    from cp_queens.solvers.diagram.solver import Diagram

    return Diagram(symmetry=not it.has_one_thread, states_per_solution=STATES_PER_SOLUTION)


def _diagram_seconds(it: Situation) -> float:
    return min(0.9 * it.deadline.remaining, LONGEST_DIAGRAM_SECONDS)


def _suits_diagram(it: Situation) -> bool:
    """Diagonals keep states from merging, and `compiled` has engines for them."""
    return it.permutation is None or not it.permutation.slopes


SOLVE = (
    # Short tries in this process, because most questions are easy.
    Stage([Row("backtrack")], when=lambda it: _suits_reference(it) and not it.is_eager, seconds=_reference_to_solve),
    Stage(
        [Row("local", is_trusted=False)],
        when=lambda it: _has_short_tries(it) and it.suits_local,
        seconds=lambda it: FIRST_SEARCH_SECONDS + len(it.model.variables) / 100_000,
    ),
    Stage(
        [Row(_specialist_if_compiled, is_trusted=False)],
        when=lambda it: _has_short_tries(it) and _has_large_structure(it),
        seconds=lambda it: SPECIALIST_SECONDS,
        keeps_work=always,
    ),
    Stage(
        [Row("cpsat")],
        when=lambda it: _cpsat_tries(it) and _needs_relaxation(it),
        seconds=_cpsat_seconds,
        keeps_work=_keeps_cpsat,
    ),
    Stage([Row(_lcg_if_compiled)], when=_may_learn, seconds=_learning_seconds, keeps_work=always),
    Stage([Row("sat")], when=lambda it: _stands_in(it, "sat"), seconds=_stand_in_seconds),
    Stage(
        [Row("cpsat")],
        when=lambda it: _stands_in(it, "cpsat") or (_cpsat_tries(it) and not _needs_relaxation(it)),
        seconds=_cpsat_seconds,
        keeps_work=_keeps_cpsat,
    ),
    # All members at the same time.
    Stage(
        [
            Row(_specialist, 20.0, share_if_behind=1.0, when=_has_large_structure, is_trusted=False),
            Row(_lcg, 1.6),
            Row("mip", 6.0, when=lambda it: it.is_linear),
            Row("local", 2.0, when=lambda it: it.suits_local, is_trusted=False),
            Row("cpsat", 1.2, when=lambda it: not _is_large(it), runs_on=True),
            Row("cpsat:simplify=false", 1.2, when=_is_large, translation_seconds=_cpsat_translation_seconds),
            _PRESOLVE._replace(when=lambda it: not _is_large(it)),
            _PRESOLVE._replace(when=_is_large, joins_after=8.0),
            Row(_specialist, 2.0, share_if_behind=0.5, when=_has_small_structure, is_trusted=False, joins_after=2.0),
            Row("sat", 1.3, when=lambda it: not it.has_objective),
            _SAT._replace(when=lambda it: it.has_objective and not _is_sat_late(it)),
            _SAT._replace(share=0.5, when=lambda it: it.has_objective and _is_sat_late(it), joins_after=10.0),
            Row(_second_cpsat, 1.0, when=lambda it: it.has_objective and it.cores > 2, takes_over_from="cpsat"),
            Row("mip", 0.2, when=lambda it: not it.is_linear, joins_after=10.0, translation_seconds=_encoding_seconds),
            Row("local", 0.1, when=lambda it: not it.suits_local, is_trusted=False, joins_after=15.0),
        ],
        when=lambda it: bool(it.packed),
        in_workers=True,
    ),
    # Without workers, the members take turns. The first is a guess, which may save loading the others.
    Stage(
        [Row("local", is_trusted=False), Row("sat"), Row("lcg"), Row("cpsat", can_pause=False)],
        when=lambda it: it.suits_local,
    ),
    Stage(
        [
            Row(_specialist, 10.0, share_if_behind=0.5, when=_has_large_structure, is_trusted=False),
            Row("cpsat", can_pause=False),
            Row("lcg"),
            Row("sat", 0.5, when=lambda it: not _has_large_structure(it)),
            Row(_specialist, 0.5, when=_has_small_structure, is_trusted=False),
            Row("local", 0.1, is_trusted=False),
        ],
        when=lambda it: it.has_objective or it.is_arithmetic,
    ),
    Stage([Row("sat"), Row("lcg"), Row("cpsat", 0.5, can_pause=False), Row("local", 0.1, is_trusted=False)]),
)

# A seed must always reach the same solver. So each runs alone, and the clock decides nothing.
SAMPLE = (
    Stage([Row("local", is_trusted=False)], when=lambda it: it.suits_local),
    Stage([Row("cpsat")], when=lambda it: it.prefers_cpsat),
    Stage([Row("sat")]),
    Stage([Row("cpsat")]),
    Stage([Row("backtrack")]),
    Stage([Row("compiled")]),
    Stage([Row("local", is_trusted=False)]),
)

# All of these list in lexicographic order, so one can go on where another was.
LIST = (
    Stage([Row("backtrack")], when=_suits_reference, seconds=lambda it: REFERENCE_SECONDS),
    Stage([Row("compiled:order=input")], when=_is_short_permutation),
    Stage([Row("compiled:order=input"), Row("sat:order=lex")]),
    Stage([Row("cpsat")]),
)

# Plain search is faster where there are many solutions, and clause learning where there are few.
COUNT = (
    Stage(
        [Row("backtrack")],
        when=lambda it: _suits_reference(it) and not _is_large_permutation(it),
        seconds=_reference_to_count,
    ),
    Stage([Row(_diagram)], when=_suits_diagram, seconds=lambda it: FIRST_DIAGRAM_SECONDS, keeps_work=always),
    Stage([Row("compiled")], when=_suits_diagram, seconds=lambda it: 0.2, keeps_work=always),
    # The diagram is still at work only if it expects too many solutions to list. Some time is left for a lower bound.
    Stage([Row(_diagram)], when=_suits_diagram, seconds=_diagram_seconds),
    Stage([Row("compiled")], when=lambda it: _is_short_permutation(it) or _is_loose_permutation(it)),
    # `sat` may finish in less time than it takes to load `compiled`.
    Stage(
        [Row("sat")],
        when=lambda it: not (it.has_few_variables or _is_compiled_loaded()),
        seconds=lambda it: REFERENCE_SECONDS,
        keeps_work=always,
    ),
    Stage([Row("compiled")], seconds=lambda it: 0.5, keeps_work=always, fast_rate=3000),
    Stage([Row("compiled"), Row("sat")], when=lambda it: it.has_few_variables),
    Stage([Row("sat"), Row("compiled")]),
    Stage([Row("cpsat")]),
)

# `lcg` answers most quickly. `sat` too says which assumptions clash, unless the domains are too wide for it.
SESSION = (
    Stage([Row(_session_lcg), Row("cpsat"), Row("sat")], when=lambda it: it.values > 100_000),
    Stage([Row(_session_lcg), Row("sat"), Row("cpsat")]),
)

TABLE: Mapping[Task, Sequence[Stage]] = {
    "solve": SOLVE,
    "sample": SAMPLE,
    "list": LIST,
    "count": COUNT,
    "session": SESSION,
}

LAST_RESORT = Stage([Row("backtrack")])
"""The reference needs no library and no thread, so it can run where the system allows no other solver."""
