"""The `compare` command."""

from functools import partial
from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, even_if_interrupted, exit_code, print_json, reader_left
from cp_queens.puzzles.recipe import Recipe
from cp_queens.questions import compare as question
from cp_queens.questions.compare.report import Report
from cp_queens.views import comparison, formats, terminal


@options.takes_model
def compare(
    recipe: Recipe,
    n: options.Sizes = None,
    solver: options.SolverNames = None,
    against: Annotated[
        str | None, Option(metavar="NAME|FILE.py", help="A second model that must have the same solutions.")
    ] = None,
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
) -> int:
    """Cross-check the solvers, and show their counts and timings."""
    solvers = [options.parse_solver(name) for name in solver or question.DEFAULT_SOLVERS]
    ask = partial(
        question.compare,
        solvers=solvers,
        time_limit=time_limit,
        over=options.parse_over(over),
        optimal=optimal,
    )
    reports: list[tuple[int, Report]] = []
    interrupted = False
    for given in options.parse_sizes(n):
        if reader_left():
            return Exit.WRONG if any(report.agree is False for _, report in reports) else Exit.CUT_SHORT
        size = recipe.size(given)
        model, other = recipe.build(size), recipe.for_model(against).build(size) if against else None
        report, interrupted = even_if_interrupted(partial(ask, model, against=other))
        reports.append((size, report))
        if not as_json:
            _show(size, report, first=len(reports) == 1)
        if interrupted:
            break
    verdicts = {report.agree for _, report in reports}
    if as_json:
        documents = [comparison.as_json(report, size) for size, report in reports]
        agree = False if False in verdicts else None if None in verdicts else True
        print_json(
            {
                "agree": agree,
                **{key: [row for each in documents for row in each[key]] for key in documents[0]},
            }
        )
    failed = [run for _, report in reports for run in report.all_runs if run.error is not None]
    if False in verdicts and not interrupted:
        return Exit.WRONG
    if failed and not interrupted:
        return Exit.BAD_INPUT if all(run.refused for run in failed) else Exit.CRASHED
    return exit_code(None not in verdicts, interrupted)


def _show(n: int, report: Report, first: bool) -> None:
    terminal.say(("" if first else "\n") + f"{report.model}, N = {n}", "bold")
    terminal.show_table(comparison.HEADINGS, comparison.rows(report), comparison.NUMBERS)
    terminal.say(comparison.verdict(report), {True: "green", False: "bold red", None: "yellow"}[report.agree])
    for run in report.all_runs:
        if run.error is not None:
            terminal.note(run.error if run.refused else f"{run.solver} crashed: {run.error}")
    for disagreement in report.disagreements:
        terminal.say(f"\n{disagreement}")
        if (witness := disagreement.solution) is not None:
            if witness.board is not None:
                terminal.show_board(witness.board.position(witness))
            terminal.say(f"{formats.variables(witness)}\n{comparison.who(disagreement)}")
