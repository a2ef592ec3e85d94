"""Marks the lessons' exercises. Each expected answer is worked out by the solvers when the check runs."""

import copy
import itertools
import math
import traceback
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np
from IPython.display import Markdown, display
from pysat.solvers import Solver

from cp_queens import (
    AnyOf,
    Constraint,
    InputError,
    Model,
    audit,
    check,
    compare,
    effect,
    propagate,
    queens,
    solutions,
    solve,
)
from cp_queens.solvers.registry import as_solver

REMINDER = "*After an edit, run the exercise's cell before this one.*"
STRENGTHS = ["weaker", "bounds", "domain"]


def verdict(correct: object, otherwise: str = "") -> None:
    display(Markdown("✅ **Correct.**" if correct else f"✏️ **Not yet.** {otherwise.strip()}\n\n{REMINDER}"))


class Mistake(Exception):
    """Ends a check. `checking` shows the message, and then the picture if there is one."""

    def __init__(self, message: str, picture: object = None) -> None:
        super().__init__(message)
        self.picture = picture


def require(condition: object, otherwise: str, picture: object = None) -> None:
    if not condition:
        raise Mistake(otherwise, picture)


def _code(text: object) -> str:
    return f"`` {' '.join(str(text).split())} ``"


def _block(text: object) -> str:
    """Text of several lines keeps its layout."""
    return f"\n\n```\n{text}\n```" if "\n" in str(text) else _code(text)


@contextmanager
def checking() -> Iterator[None]:
    """A `Mistake` becomes a verdict. So does an error in the student's code, with the line that led to it."""
    try:
        yield
    except Mistake as mistake:
        verdict(False, str(mistake))
        if mistake.picture is not None:
            display(mistake.picture)
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        own = [(frame, line) for frame, line in frames if _is_students(frame)]
        place = f" at {_code(traceback.StackSummary.extract(own)[-1].line)}" if own else ""
        case = "".join(f"{note} " for note in getattr(error, "__notes__", ()))
        if isinstance(error, KeyError) and error.args and hasattr(error.args[0], "domain"):
            verdict(False, f"Your code needs the value of {_code(error.args[0])}{place}, but it has no value yet.")
        elif isinstance(error, InputError):
            verdict(False, f"{case}The toolkit refuses your answer{place}: {_block(error)}")
        else:
            verdict(False, f"{case}Your code raises an error{place}: {_block(f'{type(error).__name__}: {error}')}")


def _is_students(frame: Any) -> bool:
    """Whether this is a named function of the notebook. The check's own code has names such as `<module>`."""
    return frame.f_globals.get("__name__") == "__main__" and not frame.f_code.co_qualname.startswith("<")


def call(function: Callable, *arguments: Any) -> tuple[Any, str]:
    """The result of the student's function, and a text that says what was called and what it gave."""
    text = f"`{function.__name__}({', '.join(map(repr, arguments))})`"
    try:
        result = function(*copy.deepcopy(arguments))
    except Exception as error:
        error.add_note(f"The check calls {text}.")
        raise
    return result, f"{text} gives `{result if isinstance(result, Real) else repr(result)}`"


def _values(assignment: Mapping[Any, Any]) -> str:
    return _code(", ".join(f"{variable} = {value}" for variable, value in assignment.items()))


def _is_whole(answer: Any) -> bool:
    return isinstance(answer, Real) and not isinstance(answer, bool) and answer % 1 == 0


def same_number(answer: Any, expected: int, mistakes: Mapping[int, str] = {}, advice: str = "") -> None:
    """`mistakes` says what leads to each of some wrong numbers, and `advice` is for any other."""
    if _is_whole(answer):
        why = mistakes.get(int(answer), advice)
        verdict(answer == expected, f"{answer} is too {'high' if int(answer) > expected else 'low'}. {why}")
    else:
        verdict(False, "Give a whole number.")


def same_numbers(function: Callable, cases: Sequence[tuple], mistakes: Mapping[str, Callable], advice: str) -> None:
    """Each case is the arguments of the student's function, and then the number that it must return.

    `mistakes` has a message for each of some wrong functions. The message is shown only if the student's function
    agrees with that one on every case. Otherwise `advice` is shown.
    """
    calls = [call(function, *case[:-1]) for case in cases]
    for case, (answer, gives) in zip(cases, calls):
        require(isinstance(answer, Real), f"{gives}. It must return a number.")
        if answer != case[-1]:
            answers = [answer for answer, _ in calls]
            fitting = (why for why, wrong in mistakes.items() if [wrong(*each[:-1]) for each in cases] == answers)
            raise Mistake(f"{gives}, but the right number is {case[-1]}. {next(fitting, advice)}")
    verdict(True)


def same_best(aim: Callable, cases: Mapping[str, tuple], meaning: str) -> None:
    """`aim` gives a model an objective. Each solution that is then the best must have the least wanted value.

    Each case is a model, the terms that `aim` gets with it, and the expression that is wanted.
    """
    for case, (rules, terms, wanted) in cases.items():
        yours, right = rules.copy(), rules.copy()
        aim(yours, terms)
        right.minimize(wanted)
        require(yours.objective is not None, "The model has no objective. Give it one with `model.minimize(...)`.")
        best = solve(yours, solver="cpsat").solution
        require(best is not None, f"{case}, the constraints that you added leave no solution.")
        ties = yours.as_good_as(best)
        ties.maximize(wanted)
        worst, least = solve(ties, solver="cpsat").solution, solve(right, solver="cpsat").objective
        goals = (f"{'maximises' if each.maximizing else 'minimises'} {_code(each.expression)}" for each in yours.goals)
        goal = ", and then ".join(goals)
        if len(yours.constraints) > len(rules.constraints):
            goal = f"has more constraints, and {goal}"
        require(
            worst[wanted] == least,
            f"{case}, your model {goal}. That makes the solution below one of the best. "
            f"But {meaning} is {worst[wanted]} there, and it can be {least}.",
            worst,
        )
    verdict(True)


def same_solutions(model: Model, reference: Model | None = None, solvers: Iterable[Any] = ("sat",)) -> None:
    """The solvers agree on the model, and it has the same solutions as the reference. If not, show a witness."""
    with checking():
        _require_same_solutions("", model, reference, solvers)
        verdict(True)


def same_boards(build: Callable[[int], Model], reference: Callable[[int], Model], sizes: Iterable[int]) -> None:
    """For each size of the board, the student's model has the same solutions as the reference."""
    for n in sizes:
        model, gives = call(build, n)
        require(isinstance(model, Model), f"{gives}. It must return a model.")
        _require_same_solutions(f"Take n = {n}. ", model, reference(n), ["sat"])
    verdict(True)


def _require_same_solutions(case: str, model: Model, reference: Model | None, solvers: Iterable[Any]) -> None:
    yours, right = model.copy(), reference and reference.copy()
    yours.name = "your model"
    if right is not None:
        right.name = "the right model"
    report = compare(yours, against=right, solvers=solvers, time_limit=20)
    for found in report.disagreements:
        if found.found_by == ("your model",):
            raise _wrongly("allows", case, found, right)
        if found.missing_from == ("your model",):
            raise _wrongly("forbids", case, found, yours)
        raise Mistake(case + _code(found), found.solution)
    errors = [run.error for run in report.all_runs if run.error]
    require(report.agree, case + (_code(errors[0]) if errors else "The time ran out."))


def _wrongly(verb: str, case: str, found: Any, stricter: Model) -> Mistake:
    """Say why the stricter model rejects a solution of the other. On a board, name the pieces."""
    picture, why = found.solution, f"it {found.broken}"
    if picture.board and stricter.board and not (checked := check([picture], stricter)).ok:
        why = checked.boards[0].faults[0]
        if verb == "allows":  # this picture marks the pieces, and says that the board is no solution
            picture = checked
    if verb == "allows":
        return Mistake(f"{case}Your model allows the wrong solution below: {_code(why)}.", picture)
    return Mistake(f"{case}Your model forbids the right solution below. In your model, {_code(why)}.", picture)


def same_squares(names: Iterable[str], model: Model, placed: Sequence[str]) -> None:
    """The names are those of the squares that forward checking leaves in the rows below the placed queens."""
    board = model.board
    require(isinstance(names, list | tuple | set), 'Give a list of squares, such as `["a4", "b3"]`.')
    given = {board.at(name).square for name in names}
    left = propagate(model.given(map(board.at, placed)), inference="forward")["q"]
    still_open = {(row, column) for row in range(len(placed), board.rows) for column in left[row]}
    for (row, column), queen in itertools.product(sorted(given - still_open), placed):
        her_row, her_column = board.at(queen).square
        name = board.name((row, column))
        require(row != her_row, f"{name} is in the row of the queen on {queen}. List only the other rows.")
        require(column != her_column, f"{name} is in the column of the queen on {queen}.")
        require(abs(column - her_column) != abs(row - her_row), f"{name} is on a diagonal of the queen on {queen}.")
    if missing := still_open - given:
        raise Mistake(f"{board.name(min(missing))} is missing. No queen on the board attacks it, so it stays open.")
    verdict(True)


def backtracks(consistent: Callable, models: Iterable[Model]) -> None:
    """In a search of each model, the function rejects all that breaks a constraint, and no part of a solution."""
    for model in models:
        _follow(consistent, model, {}, [each.flat for each in solutions(model, solver="backtrack")])
    verdict(True)


def _follow(consistent: Callable, model: Model, assignment: dict, every_solution: list[tuple[int, ...]]) -> None:
    variable = model.variables[len(assignment)]
    for value in variable.domain:
        extended = assignment | {variable: value}
        answer, case = consistent(model, dict(extended)), f"{_values(extended)} in the model *{model.name}*"
        require(answer is not None, f"Your function returns `None` for {case}. It must return `True` or `False`.")
        if not answer:
            is_needed = any(each[: len(extended)] == tuple(extended.values()) for each in every_solution)
            require(not is_needed, f"Your function rejects {case}, but that is part of a solution.")
            continue
        for constraint in model.constraints:
            if all(x in extended for x in constraint.scope) and not constraint.evaluate(extended):
                raise Mistake(f"Your function accepts {case}, but that already breaks {_code(constraint)}.")
        if len(extended) < len(model.variables):
            _follow(consistent, model, extended, every_solution)


def few_nodes(options: str, models: Iterable[Model], most: int) -> None:
    """With these options, the backtracker solves each board within so many nodes."""
    solver = as_solver(f"backtrack:{options}")
    if solver.inference in ("scan", "marks"):
        hint = f"With `inference={solver.inference}`, it does not look ahead."
    elif solver.order in ("model", "input"):
        hint = "It takes the rows from the top, and not the row with the smallest domain."
    elif solver.values != "least_constraining":
        hint = "It does not try the least constraining value first."
    elif solver.inference != "arc":
        hint = "Stronger inference finds the dead ends earlier."
    else:
        hint = "Try another order of the variables."
    for model in models:
        result = solve(model, solver=solver, time_limit=10)
        visited = result.stats.get("nodes", 0)
        require(result.complete, f"For N = {model.board.rows}, the time ran out after {visited:,} nodes. {hint}")
        require(visited <= most, f"For N = {model.board.rows}, it visits {visited:,} nodes. {hint}")
    verdict(True)


def read_clauses(written: Any, known: Iterable[int], origin: str) -> list[list[int]]:
    """The student's clauses as lists. Each literal must be a known one or its negation, and `origin` says which."""
    require(isinstance(written, Iterable), f"Your function gives {_code(repr(written))}, and not clauses.")
    clauses = []
    for clause in written:
        require(isinstance(clause, Iterable), f"A clause is a list of literals, but one of yours is {_code(clause)}.")
        clauses.append(list(clause))
    variables = set(map(abs, known))
    for literal in itertools.chain(*clauses):
        is_known = isinstance(literal, Integral) and not isinstance(literal, bool) and abs(literal) in variables
        require(
            is_known, f"A clause holds {_code(repr(literal))}. But a literal is `v` or `-v`, where `v` is {origin}."
        )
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
            case = f"After the board with the columns {list(board)}, your clause is {_code(clause)}."
            if other == board:
                require(not is_allowed, f"{case} It does not forbid that board, so the solver can find it again.")
            elif other[:rows] == board[:rows]:
                require(not is_allowed, f"{case} It allows {list(other)}, so the same top rows are counted again.")
            else:
                require(is_allowed, f"{case} It also forbids {list(other)}, which has other top rows.")
    verdict(True)


def require_complete(solver: Any, task: str) -> None:
    chosen = as_solver(solver)
    require(chosen.complete, f"`{chosen.name}` is a local search. It is incomplete, so it cannot {task}.")


def halves_by_symmetry(model: Model, rule: Any) -> None:
    """The rule keeps half of the solutions, with one or more of each orbit."""
    report = effect(model, rule)
    require(report.verdict != "implied", "Your constraint is *implied*: every solution satisfies it already.")
    require(report.verdict != "contradicts", "Your constraint *contradicts* the model: no solution is left.")
    kept = f"It keeps {report.after} of the {report.before} solutions"
    require(
        report.verdict != "restricts",
        f"Your constraint *restricts* the model. {kept}, and it loses the one below with all its symmetric ones.",
        report.witness,
    )
    verdict(2 * report.after == report.before, f"Your constraint breaks symmetry. {kept}, which is not half.")


def same_fixed_point(given: Mapping[str, Iterable[int]], model: Model) -> None:
    """The student's domains are those that arc consistency leaves. Each constraint is on two variables."""
    left, domains = propagate(model), {}
    for x in model.variables:
        require(isinstance(given.get(x.name), list | tuple | set | range), f"Give a list of the values of `{x}`.")
        domains[x] = list(given[x.name])
        for value in domains[x]:
            require(value in x.domain, f"{x} = {value!r} was never in the domain. Propagation only removes values.")
    for solution, x in itertools.product(solutions(model, solver="backtrack"), model.variables):
        require(solution[x] in domains[x], f"{x} = {solution[x]} must stay. It is in the solution {_values(solution)}.")
    for constraint in model.constraints:
        for x, other in itertools.permutations(constraint.scope):
            for value in domains[x]:
                has_support = any(constraint.evaluate({x: value, other: each}) for each in domains[other])
                require(has_support, f"{x} = {value} has no support in `{constraint}` among your values of `{other}`.")
    is_same = all(set(domains[x]) == set(left[x]) for x in model.variables)
    verdict(is_same, "You removed a value that has a support in each constraint.")


def propagates(meanings: Mapping[Constraint, Constraint], strength: str) -> None:
    """Each constraint still has its meaning, and `audit` finds it sound and at least this strong."""
    for constraint, meaning in meanings.items():
        for values in itertools.product(*(x.domain for x in meaning.scope)):
            case = dict(zip(meaning.scope, values))
            is_same = bool(constraint.evaluate(case)) == meaning.evaluate(case)
            require(is_same, f"`holds` must mean `{meaning}`, but differs at {_values(case)}. Change only `propagate`.")
        result = audit(constraint)
        require(result.sound, f"For `{meaning}`, your propagator removes too much. {result.witness}")
        is_strong = STRENGTHS.index(result.strength) >= STRENGTHS.index(strength)
        require(is_strong, f"For `{meaning}`, your propagator removes too little. {result.witness}")
    verdict(True)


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
    verdict(True)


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
            raise Mistake(f"Your clause {_code(' ∨ '.join(map(text, false[0])) or [])} forbids x = {x}, y = {y}.")
        require(false or meaning(x, y), f"Your clauses allow x = {x}, y = {y}, but the constraint forbids it.")
    verdict(True)


def _inequality(weights: Sequence[Any], limit: Any) -> str:
    return _code(" + ".join(f"{w}*{name}" for w, name in zip(weights, "xyz")).replace("+ -", "- ") + f" <= {limit}")


def is_normal_form(normal_form: Callable[..., Any]) -> None:
    """The new inequality has the same solutions, whole numbers, and no common factor."""
    cases = [([2, 2], 5), ([2, 4], 7), ([3, 3], 6), ([4, 6], 9), ([3, -6], -4), ([-2, -2], -3), ([6, 10, 15], 7)]
    for weights, limit in cases:
        new_weights, new_limit = normal_form(weights.copy(), limit)
        if len(new_weights := list(new_weights)) != len(weights):
            raise Mistake(f"{_inequality(weights, limit)} needs {len(weights)} weights, in the same order.")
        case = f"You turn {_inequality(weights, limit)} into {_inequality(new_weights, new_limit)}."
        if not all(map(_is_whole, [*new_weights, new_limit])):
            raise Mistake(f"{case} All its numbers must be whole.")
        for point in itertools.product([*range(7), *range(-1, -7, -1)], repeat=len(weights)):
            old_sum, new_sum = (sum(w * value for w, value in zip(each, point)) for each in (weights, new_weights))
            if (old_sum <= limit) != (new_sum <= new_limit):
                values = ", ".join(f"{name} = {value}" for name, value in zip("xyz", point))
                raise Mistake(f"{case} That {'loses' if old_sum <= limit else 'adds'} the solution {values}.")
        if (factor := math.gcd(*map(int, new_weights))) > 1:
            raise Mistake(f"{case} Its weights still have the common factor {factor}.")
    verdict(True)


def _line_between(one: tuple[int, int], other: tuple[int, int]) -> str | None:
    """The line on which two queens of different rows attack each other."""
    if one[1] == other[1]:
        return "column"
    return "diagonal" if abs(one[0] - other[0]) == abs(one[1] - other[1]) else None


def explains_square(explain: Callable[..., Any]) -> None:
    """Try each attacked square of some positions. The last has its queens out of the order of the rows."""
    for placed in [[(0, 5), (1, 3), (2, 0)], [(0, 1), (1, 4), (2, 6), (3, 3)], [(6, 1), (0, 0), (3, 5)]]:
        free_rows = sorted(set(range(8)) - {row for row, _ in placed})
        for square in itertools.product(free_rows, range(8)):
            if not (attackers := [queen for queen in placed if _line_between(queen, square)]):
                continue
            answer, first = explain(placed.copy(), *square), attackers[0]
            queen = tuple(answer) if isinstance(answer, list) else answer
            case = f"For the queens {placed} and the square {square}, you return {_code(answer)}."
            if queen is None:
                raise Mistake(f"{case} But {first} attacks the square along a {_line_between(first, square)}.")
            if queen not in placed:
                raise Mistake(f"{case} Return one of the placed queens, as a pair (row, column).")
            if queen not in attackers:
                raise Mistake(f"{case} That queen does not attack the square.")
            if queen != first:
                raise Mistake(f"{case} That queen attacks the square, but so does {first}, placed earlier.")
    verdict(True)


def _bound_fault(lows: list[int], limit: int, i: int, high: Any, atoms: Mapping[int, int]) -> str | None:
    largest = limit - sum(lows) + lows[i]
    if high < largest:
        return f"But {_code(f'x = {[*lows[:i], largest, *lows[i + 1 :]]}')} is still a solution."
    if high > largest:
        return f"The bound can be lower, because the other variables add up to at least {limit - largest}."
    for j, low in atoms.items():
        if j not in range(len(lows)):
            return f"There is no `x[{j}]`. A key of the dict is the number of a variable."
        if low > lows[j]:
            return f"The atom `x[{j}] ≥ {low}` is not known to be true."
    escape = [high + 1 if j == i else max(atoms.get(j, 0), 0) for j in range(len(lows))]
    if sum(escape) <= limit:
        return f"These atoms do not force the bound: {_code(f'x = {escape}')} satisfies them and the constraint."
    if i in atoms:
        return f"The atom about `x[{i}]` itself is not needed."
    return next((f"The atom `x[{j}] ≥ {low}` is always true." for j, low in atoms.items() if low <= 0), None)


def explains_bound(explain: Callable[..., Any]) -> None:
    """The bound is the lowest safe one. The atoms are true, they force it, and each of them is needed."""
    for lows, limit in [([5, 2, 1], 10), ([2, 2, 3, 1], 12), ([0, 4, 0], 9), ([3, 0], 3)]:
        for i in range(len(lows)):
            high, atoms = explain(lows.copy(), limit, i)
            if not isinstance(atoms, Mapping):
                raise Mistake("Return the bound first, and then the explanation as a dict.")
            if fault := _bound_fault(lows, limit, i, high, atoms):
                case = f"For the lower bounds {lows} and the limit {limit}, you explain `x[{i}] ≤ {high}`"
                raise Mistake(f"{case} by {_code(dict(atoms))}. {fault}")
    verdict(True)


def is_learnt(clause: Any, model: Model, changes: Sequence[Any], conflict: Iterable[Any]) -> None:
    """The clause means the same as that of the first unique implication point.

    A change is a level, a variable, its new lower bound, and the variables whose bounds explain that.
    """
    if not isinstance(clause, Constraint):
        raise Mistake("Write the clause as comparisons of the variables, with `|` between them.")
    lows = {x: low for _, x, low, _ in changes}
    latest = {x for level, x, _, _ in changes if level == changes[-1][0]}
    blamed = set(conflict)
    for _, x, _, explanation in reversed(changes):
        if x in blamed and len(blamed & latest) > 1:
            blamed = (blamed - {x}) | set(explanation)
    expected, named = AnyOf(x < lows[x] for x in blamed), set(clause.scope)

    def example(model: Model) -> str | None:
        found = solve(model, solver="backtrack:inference=arc").solution
        return None if found is None else _values(found)

    if (difference := example(model.keeping([clause != expected]))) is None:
        return verdict(True)
    if clause.evaluate(lows):
        values = _values({x: lows[x] for x in clause.scope})
        raise Mistake(f"Your clause is true for {values}, so it does not rule out this conflict.")
    if lost := example(model.given(~clause)):
        raise Mistake(f"Your clause removes the solution {lost}.")
    if len(named & latest) > 1:
        fault = "it has more than one atom of the last level. Replace the latest one by its explanation."
    elif extra := sorted(map(str, (named - blamed) & latest)):
        fault = f"it goes back to `{extra[0]}`. Stop as soon as only one atom of the last level is left."
    elif extra := sorted(map(str, named - blamed)):
        fault = f"it names `{extra[0]}`. The solver replaces only atoms of the last level."
    else:
        fault = f"it differs from the solver's clause for {difference}. Negate the atoms of the table as they are."
    raise Mistake(f"Your clause follows from the model, but {fault}")


def is_step(step: Callable[..., Any], reach: int) -> None:
    """The step allows just the safe squares after each placement, and its layers are narrow."""
    for n in (4, 5, 6):
        states: dict[tuple[int, ...], Any] = {(): ()}
        for row in range(n):
            before, states = states, {}
            for (columns, state), column in itertools.product(before.items(), range(n)):
                near = list(enumerate(columns))[-reach:]
                attackers = [queen for queen in near if _line_between(queen, (row, column))]
                after = step(state, column)
                case = f"After queens in the columns {list(columns)}, the state is {_code(state)}, and your step"
                if after is None and not attackers:
                    raise Mistake(f"{case} refuses column {column}. No queen within reach attacks it.")
                if after is not None and attackers:
                    attack = f"row {attackers[0][0]} attacks it along a {_line_between(attackers[0], (row, column))}"
                    advice = f"It must return `None`, because the queen of {attack}."
                    raise Mistake(f"{case} gives {_code(after)} for column {column}. {advice}")
                if not isinstance(after, Hashable):
                    raise Mistake(f"A state is a key of a dict, so use a tuple, and not {_code(after)}.")
                if after is not None:
                    states[(*columns, column)] = after
            if (width := len(set(states.values()))) > n**reach:
                advice = f"and {n**reach} are enough. Forget the queens that cannot reach the next row."
                raise Mistake(f"For N = {n}, one of your layers has {width} states, {advice}")
    verdict(True)


def is_next_layer(next_layer: Callable[..., Any]) -> None:
    """Each layer is compared with a list of all choices."""
    for coins in [[2, 3, 5, 1], [1, 1, 1, 2], [4, 2, 2, 4, 6]]:
        layer = Counter({0: 1})
        for size, coin in enumerate(coins, 1):
            expected = Counter(map(sum, itertools.product(*[(0, each) for each in coins[:size]])))
            answer = next_layer(layer.copy(), coin)
            if not isinstance(answer, Mapping):
                raise Mistake("Return a dict or a `Counter`, with the number of ways for each sum.")
            for total in sorted({*expected, *answer}):
                if (ways := answer.get(total, 0)) != expected[total]:
                    before, after = (_code(dict(sorted(each.items()))) for each in (layer, answer))
                    raise Mistake(
                        f"From the layer {before} and the coin {coin}, you make {after}. The number of ways to the "
                        f"sum {total} is {layer[total]} (leave the coin) plus {layer[total - coin]} (take it), "
                        f"but you have {ways}."
                    )
            layer = expected
    verdict(True)


def _chances_fault(above: int, below: list[int], chances: list[float]) -> str | None:
    if len(chances) != len(below):
        return f"The list needs {len(below)} chances, one for each column."
    safe = [column for column in range(len(below)) if abs(column - above) > 1]
    for column, chance in enumerate(chances):
        if chance and column not in safe:
            return f"Column {column} is attacked, so its chance must be 0."
    if not math.isclose(sum(chances), 1):
        return f"The chances add up to {sum(chances):.3g}, and not to 1."
    each = {column: chances[column] / below[column] for column in safe}
    rare, common = min(each, key=each.get), max(each, key=each.get)
    if math.isclose(each[rare], each[common]):
        return None
    return (
        f"A solution through column {common} then has the chance {chances[common]:.3g} / {below[common]}, but one "
        f"through column {rare} has only {chances[rare]:.3g} / {below[rare]}. These must be equal."
    )


def draws_uniformly(chances: Callable[..., Any]) -> None:
    """For queens with a reach of 1, all the ways to finish a board have the same chance."""
    for n in (5, 6, 7):
        below = [1] * n
        for _ in range(n - 2):
            below = [sum(below[other] for other in range(n) if abs(other - column) > 1) for column in range(n)]
            for above in [*range(2, n), 0, 1]:
                answer = [float(chance) for chance in chances(above, below.copy())]
                if fault := _chances_fault(above, below, answer):
                    shown = ", ".join(f"{chance:.3g}" for chance in answer)
                    raise Mistake(f"For `above = {above}` and `below = {below}`, you give [{shown}]. {fault}")
    verdict(True)


def reaches_margin(runs_needed: Callable[..., Any]) -> None:
    """So many runs give the wanted margin, and one run less does not."""
    for runs, margin, wanted in [(100, 8, 4), (30, 20, 2), (50, 10, 3), (25, 9, 7), (400, 3, 6)]:
        answer = runs_needed(runs, margin, wanted)
        case = f"{runs} runs give the margin {margin}, and {wanted} is wanted. You answer {_code(answer)}."
        if not _is_whole(answer) or answer < 1:
            raise Mistake(f"{case} The number of runs must be a whole number, and at least 1.")
        reached = f"Those runs give the margin {margin * math.sqrt(runs / answer):.5g}"
        if margin**2 * runs > wanted**2 * answer:
            raise Mistake(f"{case} {reached}, which is too large.")
        if margin**2 * runs <= wanted**2 * (answer - 1):
            raise Mistake(f"{case} {reached}, but fewer runs are enough.")
    verdict(True)


def _range_fault(pairs: Sequence[tuple[Any, Any]], low: Any, high: Any) -> str | None:
    proved = max(bound for _, bound in pairs if bound is not None)
    found = min(objective for objective, _ in pairs if objective is not None)
    if not (isinstance(low, Real) and isinstance(high, Real)):
        return "Both ends must be numbers."
    if low > high:
        return "Your low end is above your high end."
    if low > proved:
        return f"The optimum could be {proved}, because no solver has proved a higher bound."
    if high < found:
        return f"The optimum could be {found}, because no solver has found a shorter schedule."
    if low < proved:
        return f"The range can be narrower: one solver has proved that no makespan is below {proved}."
    return f"The range can be narrower: one solver has a schedule of {found}." if high > found else None


def encloses_optimum(known_range: Callable[..., Any]) -> None:
    for pairs in [
        [(430, 363), (409, 350)],
        [(95, 80), (91, 84), (99, 88)],
        [(313, 269), (306, None), (None, 278)],
        [(55, None), (None, 55)],
        [(7, 0), (4, None)],
    ]:
        low, high = known_range(pairs.copy())
        if fault := _range_fault(pairs, low, high):
            raise Mistake(f"For {_code(pairs)}, you give the range from {low} to {high}. {fault}")
    verdict(True)


def frees_columns(others_stay: Callable[..., Any]) -> None:
    """The constraints leave just those solutions of queens in which the queens of the other columns stay."""
    for n, frees in [(7, [{0, 1, 2, 3}, {1, 3, 4, 5, 6}]), (8, [{0, 2, 4, 5, 7}, {2, 3, 4, 5, 6, 7}, set()])]:
        model = queens(n)
        q, boards = model["q"], [each["q"] for each in solutions(model, solver="backtrack")]
        for free, columns in itertools.product(frees, boards[::13]):
            nearby = model.given(others_stay(q, columns, sorted(free)))
            own = nearby.constraints[len(model.constraints) :]
            case = f"For `columns = {columns}` and `free = {sorted(free)}`, your"
            for board in [columns, *boards]:
                broken = [each for each in own if not each.evaluate(dict(zip(q, board)))]
                moved = [row for row in range(n) if board[row] != columns[row] and columns[row] not in free]
                if moved and not broken:
                    queen = f"the queen of row {moved[0]} has left column {columns[moved[0]]}, which is not free"
                    raise Mistake(f"{case} constraints allow {board}. There {queen}.")
                if broken and not moved:
                    lost = f"{board}, in which only queens of the free columns have moved"
                    if board == columns:
                        lost = "the current solution, which must be in its own neighbourhood"
                    raise Mistake(f"{case} constraint {_code(broken[0])} forbids {lost}.")
    verdict(True)


def frees_window(in_window: Callable[..., Any]) -> None:
    """Try tasks of many starts and durations, on each side of a window and across it."""
    times, duration = np.meshgrid(range(16), range(1, 10), indexing="ij")
    for begin, end in [(4, 8), (0, 3), (9, 10)]:
        answer = np.asarray(in_window(times.copy(), duration.copy(), begin, end))
        if answer.shape != times.shape or answer.dtype != bool:
            raise Mistake("Return an array of `True` and `False`, with the same shape as `times`.")
        for start, length, is_free in zip(times.flat, duration.flat, answer.flat):
            shared = set(range(start, start + length)) & set(range(begin, end))
            case = f"The window is from {begin} to {end}, and a task runs from {start} to {start + length}."
            if shared and not is_free:
                inside = f"from {min(shared)} to {max(shared) + 1}"
                raise Mistake(f"{case} You keep it, but it runs in the window {inside}.")
            if is_free and not shared:
                raise Mistake(f"{case} You free it, but it spends no time in the window.")
    verdict(True)


class _NoMoreAttempts(BaseException):
    """Ends a search that would go on. It is no `Exception`, so that the search does not catch it."""


def _search_fault(search: Callable[..., Any], first: int, results: list[int | None], patience: int) -> str | None:
    """`results` is what the attempts return, up to the one after which the search must stop."""
    starts: list[Any] = []

    def best_after(attempts: int) -> int:
        return min([first, *filter(None, results[:attempts])])

    def attempt(start: Any) -> int | None:
        if len(starts) == len(results):
            raise _NoMoreAttempts
        starts.append(start)
        return results[len(starts) - 1]

    try:
        answer, goes_on = search(first, attempt, patience), False
    except _NoMoreAttempts:
        answer, goes_on = None, True
    for done, start in enumerate(starts):
        if start != best_after(done):
            return f"Your attempt {done + 1} starts from {start}, but the best makespan so far is {best_after(done)}."
    if goes_on:
        return f"Your search goes on, although the last {patience} attempts brought nothing better."
    if len(starts) < len(results):
        return f"Your search stops after {len(starts)} of them, before {patience} in a row have failed."
    best = best_after(len(results))
    return None if answer == best else f"You return {_code(answer)}, but the best makespan is {best}."


def stops_in_time(search: Callable[..., Any]) -> None:
    """Run the search on attempts with set results, and compare each of its calls with the rule."""
    for first, patience, supply in [
        (100, 2, [90, 95, 80, 85, 88, 70]),
        (100, 3, [None, 97, 97, None, 92, 92, 92, 92, 60]),
        (50, 2, [None, None, 40]),
        (70, 4, [75, 71, 72, 69, 68, 80, None, 68, 90, 10]),
    ]:
        results, best, last_gain = [], first, 0
        while len(results) < last_gain + patience:
            results.append(found := supply[len(results)])
            if found is not None and found < best:
                best, last_gain = found, len(results)
        if fault := _search_fault(search, first, results, patience):
            case = f"The first makespan is {first}, `patience` is {patience}, and the attempts return {_code(results)}."
            raise Mistake(f"{case} {fault}")
    verdict(True)
