"""Checks for the lessons on SAT, clause learning and encodings."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from pysat.solvers import Solver

from checks.common import Mistake, call, code, require
from marking import verdict


def read_clauses(written: Any, known: Iterable[int], origin: str) -> list[list[int]]:
    """The student's clauses as lists. Each literal must be a known one or its negation, and `origin` says which."""
    require(isinstance(written, Iterable), f"Your function gives {code(repr(written))}, and not clauses.")
    clauses = []
    for clause in written:
        require(isinstance(clause, Iterable), f"A clause is a list of literals, but one of yours is {code(clause)}.")
        clauses.append(list(clause))
    variables = set(map(abs, known))
    for literal in itertools.chain(*clauses):
        is_known = isinstance(literal, Integral) and not isinstance(literal, bool) and abs(literal) in variables
        require(is_known, f"A clause holds {code(repr(literal))}. But a literal is `v` or `-v`, where `v` is {origin}.")
    return [[int(literal) for literal in clause] for clause in clauses]


def require_at_most_one(encoding: Callable) -> None:
    """Try the encoding on groups of several sizes, with every choice of up to three true literals."""
    groups = [list(range(1, size + 1)) for size in (3, 4, 5, 8)] + [[7, -2, 9, -4], list(range(40, 0, -2))]
    for literals in groups:
        known = [*literals]

        def new(known: list[int] = known) -> int:
            known.append(max(known) + 1)
            return known[-1]

        clauses = read_clauses(encoding([*literals], new), known, "one of `literals` or a result of `new()`")
        with Solver() as solver:
            solver.append_formula(clauses)
            for true in (list(each) for size in range(4) for each in itertools.combinations(literals, size)):
                is_allowed = solver.solve(assumptions=[each if each in true else -each for each in literals])
                case = f"the true ones are {true}" if true else "none is true"
                verb = "allow" if is_allowed else "forbid"
                message = f"For the literals {literals}, your clauses {verb} the case in which {case}."
                require(is_allowed == (len(true) <= 1), message)


def blocks_top_rows(blocking: Callable, boards: Sequence[tuple[int, ...]], number: Mapping, rows: int) -> None:
    """After a board, the clause forbids just the boards with the same top rows. `number` has each square's literal."""
    true = {board: [number[square] for square in enumerate(board)] for board in boards}
    for board in boards[::50]:
        [clause] = read_clauses([blocking([*true[board]])], number.values(), "the number of a square")
        for other in [board, *boards]:
            is_allowed = any((abs(literal) in true[other]) == (literal > 0) for literal in clause)
            case = f"After the board with the columns {list(board)}, your clause is {code(clause)}."
            if other == board:
                require(not is_allowed, f"{case} It does not forbid that board, so the solver can find it again.")
            elif other[:rows] == board[:rows]:
                require(not is_allowed, f"{case} It allows {list(other)}, so the same top rows are counted again.")
            else:
                require(is_allowed, f"{case} It also forbids {list(other)}, which has other top rows.")
    verdict(True, "")


def resolves(resolve: Callable, cases: Iterable[tuple[set[int], set[int], int]]) -> None:
    """The result of resolution has each literal of the two clauses, except the pair that is resolved."""
    for clause, reason, literal in cases:
        answer, gives = call(resolve, clause, reason, literal)
        require(isinstance(answer, Iterable), f"{gives}. It must return a set of literals.")
        result, pair = set(answer), {literal, -literal}
        if kept := result & pair:
            raise Mistake(f"{gives}. It still has {min(kept)}, but resolution drops both {literal} and {-literal}.")
        if new := result - clause - reason:
            raise Mistake(f"{gives}. It has {min(new)}, which is in neither clause.")
        if lost := (clause | reason) - pair - result:
            raise Mistake(f"{gives}. It lacks {min(lost)}, but resolution drops only {literal} and {-literal}.")
    verdict(True, "")


def learns(answer: Any, clauses: Sequence[set[int]], decisions: Sequence[int]) -> None:
    """The answer is the clause that is learnt at the first unique implication point."""
    require(isinstance(answer, set | frozenset | list | tuple), "Give a set of literals, such as `{1, -2}`.")
    [literals] = read_clauses([answer], itertools.chain(*clauses), "a variable of the clauses")
    given, (learnt, level) = set(literals), _first_conflict(clauses, decisions)
    with Solver(bootstrap_with=map(list, clauses)) as solver:
        if solver.solve(assumptions=[-literal for literal in given]):
            message = f"That clause does not follow from the others: they allow {solver.get_model()}, which breaks it."
            if {-literal for literal in given} == learnt:
                message += " A learnt clause holds the negations of the literals that caused the conflict."
            elif given < learnt:
                message += " You have dropped a literal that no step of resolution removes."
            raise Mistake(message)
    follows, last = "That clause follows from the others, but", len(decisions)
    latest = [literal for literal in given if level[abs(literal)] == last]
    require(len(latest) == 1, f"{follows} it has {len(latest)} literals of level {last}. A learnt clause has one.")
    stop = f"Start from the false clause, and stop as soon as one literal of level {last} is left."
    require(latest[0] in learnt, f"{follows} {abs(latest[0])} is not the first unique implication point. {stop}")
    if extra := given - learnt:
        raise Mistake(f"{follows} the solver never reaches {min(extra)}. It resolves only on literals of level {last}.")
    verdict(given == learnt, f"{follows} it is shorter than the clause that the solver learns.")


def _first_conflict(clauses: Sequence[set[int]], decisions: Sequence[int]) -> tuple[set[int], dict[int, int]]:
    """The clause that is learnt from the conflict after the last decision, and the level of each variable."""
    reasons, level = {}, {}
    for depth, decision in enumerate(decisions, 1):
        step = decision, None
        while step:
            reasons[step[0]], level[abs(step[0])] = step[1], depth
            rests = [([each for each in clause if -each not in reasons], clause) for clause in clauses]
            step = next(
                ((rest[0], clause) for rest, clause in rests if len(rest) == 1 and rest[0] not in reasons), None
            )
    learnt = next(clause for rest, clause in rests if not rest)
    for literal, reason in reversed(reasons.items()):
        if -literal in learnt and sum(level[abs(each)] == len(decisions) for each in learnt) > 1:
            learnt = (learnt | reason) - {literal, -literal}
    return learnt, level


def encodes_order(encoding: Callable, values: range, meaning: Callable[[int, int], bool]) -> None:
    """The clauses on the literals `x ≥ v` and `y ≥ v` allow just the pairs of values that `meaning` allows."""
    bounds: dict[int, tuple[str, int]] = {}

    def literal_for(name: str, bound: int) -> int:
        literal = 100 * (len(bounds) + 1)  # far apart, so that arithmetic on a literal does not give another one
        bounds[literal] = name, bound
        return literal

    def is_true(literal: int, case: Mapping[str, int]) -> bool:
        name, bound = bounds[abs(literal)]
        return (case[name] >= bound) == (literal > 0)

    def text(literal: int) -> str:
        name, bound = bounds[abs(literal)]
        return f"{'¬' if literal < 0 else ''}({name} ≥ {bound})"

    written = encoding(lambda bound: literal_for("x", bound), lambda bound: literal_for("y", bound))
    clauses = read_clauses(written, bounds, "a result of `x_from` or `y_from`")
    for x, y in itertools.product(values, repeat=2):
        false = [clause for clause in clauses if not any(is_true(each, {"x": x, "y": y}) for each in clause)]
        if false and meaning(x, y):
            raise Mistake(f"Your clause {code(' ∨ '.join(map(text, false[0])) or [])} forbids x = {x}, y = {y}.")
        require(false or meaning(x, y), f"Your clauses allow x = {x}, y = {y}, but the constraint forbids it.")
    verdict(True, "")
