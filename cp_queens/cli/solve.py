"""The `solve` command."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from time import perf_counter
from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.command import LEAST_SECONDS
from cp_queens.cli.output import Exit, even_if_interrupted, exit_code, print_json, reader_left
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.frames import shared_axes, tabled_names
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.modelling.places import places_as_json
from cp_queens.modelling.solution import Solution
from cp_queens.questions import solve as question
from cp_queens.questions.over import projection
from cp_queens.questions.results import SolveResult
from cp_queens.questions.stopping import Target, objective_bound, relative_gap
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import ctrl_c_deferred
from cp_queens.solvers.registry import as_solver
from cp_queens.views import changes, formats, terminal
from cp_queens.views.progress import status_line


@options.takes_model
def solve(
    recipe: Recipe,
    n: options.Size = None,
    every: Annotated[bool, Option("--all", help="Print every solution.")] = False,
    limit: Annotated[int | None, Option(min=1, metavar="K", help="Print the first K solutions.")] = None,
    seed: Annotated[int | None, Option(help="Pick a random solution, the same for the same seed.")] = None,
    format: Annotated[
        formats.Format, Option(help="How to print a solution. svg draws it, and csv is a table.")
    ] = "board",
    solver: options.SolverName = "auto",
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
    workers: options.Cores = None,
    gap: Annotated[float | None, Option(metavar="RATIO", help="Stop this near to the bound, as in 0.01.")] = None,
    target: Annotated[
        str | None, Option(metavar="VALUE", help="Stop at an objective this good or better. For ranks, as in 0,12.")
    ] = None,
    patience: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop after this long without a better solution.")
    ] = None,
    hint: Annotated[str | None, Option(metavar="FILE.csv", help="Try the values in this table first.")] = None,
) -> int:
    """Find one solution, the best one, or all."""
    start = perf_counter()
    model, chosen, names = (
        recipe.build(options.parse_size(n)),
        as_solver(options.parse_solver(solver)),
        options.parse_over(over),
    )
    extended, kept = projection(model, names)
    is_listing = every or (limit or 0) > 1
    require_format(extended, format, list(model.declarations) if kept is None else kept, is_listing)
    if every or limit:
        if seed is not None:
            raise InputError("--seed picks one solution, so it does not go with --all or --limit")
        for flag, value in {"--gap": gap, "--target": target, "--patience": patience, "--hint": hint}.items():
            if value is not None:
                raise InputError(f"{flag} is for one best solution, so it does not go with --all or --limit")
        stream = question.solutions(
            model, solver=chosen, time_limit=time_limit, over=names, optimal=optimal, limit=limit
        )
        return _print_all(model, Listing(stream), format, as_json, is_listing)

    deadline = Deadline(time_limit)
    if chosen.waits_by_the_clock:
        deadline.extend(-min(perf_counter() - start, max(deadline.remaining - LEAST_SECONDS, 0)))
    ask = partial(
        question.solve,
        extended,
        solver=chosen,
        time_limit=deadline,
        seed=seed,
        hint=hint,
        workers=workers,
        gap=gap,
        target=None if target is None else _parse_target(target),
        patience=patience,
    )
    result, interrupted = even_if_interrupted(lambda: _watched(ask, extended, deadline))
    is_answered = result.complete or result.stopped_by is not None
    found = [] if result.solution is None else [result.solution.project(kept) if kept else result.solution]
    if as_json:
        keys = (
            "solver",
            "status",
            "objective",
            "bound",
            "history",
            "complete",
            "seconds",
            "stats",
            "found_by",
            "proved_by",
            "stopped_by",
            "broken",
        )
        fields = {key: getattr(result, key) for key in keys} | places_as_json(result.broken)
        print_json({**fields, "solution": found[0].as_json() if found else None})
        return exit_code(is_answered, interrupted)
    if result.objective is not None:
        _remark(f"Objective: {result.objective} ({'optimal' if result.complete else 'not proved best'})", format)
    if result.bound is not None and not result.complete:
        beyond = "better than" if len(model.goals) > 1 else "above" if model.maximizing else "below"
        _remark(f"Bound: {result.bound} (no solution is {beyond} this)", format)
    for line in changes.about_answer(result):
        _remark(line, format)
    if result.status != "unknown":
        print_solutions(model, found, format)
    if result.status == "unsatisfiable":
        no_solution(model, format)
    elif not is_answered:
        reason = "interrupted" if interrupted else result.stats.get("gave_up", "the time limit was reached")
        _remark(f"Incomplete: {reason}." + ("" if found else " Whether there is a solution is unknown."), format)
    return exit_code(is_answered, interrupted)


def _parse_target(text: str) -> Target:
    """A number, or one for each rank. Brackets are allowed, because the objective is printed with them."""
    parts = text.strip("()[] ").split(",")
    try:
        values = [int(part) if part.strip().lstrip("+-").isdecimal() else float(part) for part in parts]
    except ValueError:
        raise InputError(f"--target must be a number, or one for each rank as in 0,12, not {text!r:.40}") from None
    return values[0] if len(values) == 1 else tuple(values)


def require_format(model: Model, format: str, names: Sequence[str], is_listing: bool) -> None:
    if format == "board":
        return
    if format == "csv":
        arrays = tabled_names({name: model.declarations[name] for name in names})
        shared_axes({name: model.declarations[name].all_axes for name in arrays})
        return
    from cp_queens.views.pictures.solution import NEEDS, can_draw

    if model.board is not None and model.board.names <= set(names):
        formats.require_drawable(model.board.rows, model.board.columns, format)
    elif format != "svg" or not can_draw(model, [name for name in names if name in model]):
        needs = NEEDS if format == "svg" else "a model with a board"
        raise ModelError(f"--format {format} needs {needs}, and --over must keep its variables")
    elif is_listing:
        raise InputError("without a board, --format svg draws one solution, so it does not go with --all or --limit")


def _watched(ask: Callable[..., SolveResult], model: Model, deadline: Deadline) -> SolveResult:
    """On a terminal, a long optimisation shows its best value, its bound and the gap between them."""
    if model.objective is None:
        return ask()
    best: Objective | None = None

    def improved(solution: Solution) -> None:
        nonlocal best
        best = model.objective_in(solution)

    def describe() -> str:
        bound = objective_bound(model, deadline, best)
        gap = f"gap {relative_gap(best, bound):.1%}" if best and bound is not None else ""
        parts = "no solution yet" if best is None else f"best {best}", "" if bound is None else f"bound {bound}", gap
        return ", ".join(filter(None, parts))

    with status_line(describe):
        return ask(on_solution=improved)


class Listing:
    """Solutions that end quietly at a time limit or Ctrl-C, so that what is printed stays well-formed."""

    def __init__(self, stream: question.Solutions) -> None:
        self.stream, self.count, self.ending = stream, 0, Exit.ANSWERED

    def __iter__(self) -> Iterator[Solution]:
        with closing(self.stream):
            try:
                for solution in self.stream:
                    if reader_left():
                        break
                    with ctrl_c_deferred():  # so that each solution is printed whole
                        self.count += 1
                        yield solution
            except TimeoutError:
                self.ending = Exit.CUT_SHORT
            except KeyboardInterrupt:
                self.ending = Exit.INTERRUPTED


def _print_all(model: Model, listing: Listing, format: str, as_json: bool, is_listing: bool) -> int:
    if as_json:
        _print_json(listing)
        return listing.ending
    print_solutions(model, listing, format, is_listing)
    if listing.ending != Exit.ANSWERED:
        terminal.note(f"Incomplete: stopped after {listing.count} solutions, and there may be more.")
    elif not listing.count:
        no_solution(model, format)
    return listing.ending


def _print_json(listing: Listing) -> None:
    opening = '{"solutions": ['
    for solution in listing:
        terminal.results().write((opening if listing.count == 1 else ", ") + json.dumps(solution.as_json()))
    complete = listing.ending == Exit.ANSWERED
    status = "solved" if listing.count else "unsatisfiable" if complete else "unknown"
    summary = {
        "solver": listing.stream.solver,
        "status": status,
        "count": listing.count,
        "complete": complete,
    }
    members = json.dumps({**summary, "seconds": listing.stream.seconds}).removeprefix("{")
    terminal.write(("" if listing.count else opening) + "], " + members)


def print_solutions(model: Model, solutions: Iterable[Solution], format: str, is_listing: bool = False) -> None:
    if format == "csv":
        from cp_queens.inputs.plans import plans_as_csv

        terminal.results().writelines(plans_as_csv(solutions, is_listing))
        return
    if format == "svg":
        from cp_queens.views.draw import draw

        solutions = list(solutions)
        if len(solutions) == 1 and (model.picture or not solutions[0].board):
            terminal.write(draw(solutions[0], "svg"))
            return
    if format != "board":
        terminal.results().writelines(formats.document(map(model.position, solutions), format))
        return
    for i, solution in enumerate(solutions):
        if i:
            terminal.write()
        board = solution.board
        if (text := formats.own_text(solution)) is not None:
            terminal.write(terminal.printable(text.expandtabs()))
        elif board is None:
            terminal.write(terminal.printable(formats.variables(solution)))
        elif board.by_row and max(board.rows, board.columns) > formats.MAX_DRAWN:
            terminal.write(board.cells.flat_values(solution))
        else:
            terminal.show_board(model.position(solution))


def _remark(text: str, format: str) -> None:
    """Words go with a board for people to read, but stay out of the formats that programs read."""
    (terminal.say if format == "board" else terminal.note)(text)


def no_solution(model: Model, format: str) -> None:
    _remark("There is no solution.", format)
    if len(model.constraints) > model.rule_count:
        terminal.note("To see which constraints conflict, run `cp-queens explain` with the same options.")
