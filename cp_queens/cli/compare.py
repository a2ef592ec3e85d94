"""The `compare` command."""

from functools import partial
from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, even_if_interrupted, exit_code, print_json, reader_left
from cp_queens.harness.compare import comparison as question
from cp_queens.harness.compare.report import Report
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.model import Model
from cp_queens.solvers.registry import as_solver
from cp_queens.views import comparison, formats, terminal
from cp_queens.views.progress import status_line

Reports = list[tuple[int | None, Report]]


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
    stats: Annotated[bool, Option("--stats", help="A table for each size, with the solvers' statistics.")] = False,
    as_json: options.Json = False,
) -> int:
    """Cross-check the solvers, and show their counts and timings."""
    solvers = [as_solver(options.parse_solver(name)) for name in solver or question.DEFAULT_SOLVERS]
    ask = partial(
        question.compare,
        solvers=solvers,
        time_limit=time_limit,
        over=options.parse_over(over),
        optimal=optimal,
    )
    sizes, interrupted = options.parse_sizes(n), False
    reports: Reports = []
    in_rows = len(sizes) > 1 and not stats
    try:
        for given in sizes:
            if reader_left():
                return Exit.WRONG if any(report.agree is False for _, report in reports) else Exit.CUT_SHORT
            size, model = recipe.sized(given)
            other = _second_model(recipe.for_model(against), size) if against else None
            if against and other is not None and other.name == model.name:
                model.name, other.name = recipe.model or model.name, against
            with status_line(partial(str, f"comparing the solvers on {_title(model.name, size)}")):
                report, interrupted = even_if_interrupted(partial(ask, model, against=other))
            reports.append((size, report))
            if not as_json and in_rows:
                _show_row(reports, [each.label for each in solvers], max(len(str(each)) for each in sizes))
            elif not as_json:
                _show_table(reports, stats)
            if interrupted:
                break
    except KeyboardInterrupt:
        if not reports:
            raise
        interrupted = True
    except Exception:
        if not as_json:  # a size that cannot be built must not hide what the earlier ones found
            _show_findings(reports, in_rows)
        raise
    verdicts = {report.agree for _, report in reports}
    if len(reports) < len(sizes):
        verdicts.add(None)
    if as_json:
        documents = [comparison.as_json(report, size) for size, report in reports]
        agree = False if False in verdicts else None if None in verdicts else True
        print_json(
            {
                "agree": agree,
                **{key: [row for each in documents for row in each[key]] for key in documents[0]},
            }
        )
    else:
        _show_verdict(reports, verdicts, len(sizes))
        _show_findings(reports, in_rows)
    failed = [run for _, report in reports for run in report.all_runs if run.error is not None]
    if False in verdicts and not interrupted:
        return Exit.WRONG
    if failed and not interrupted:
        return Exit.BAD_INPUT if all(run.refused for run in failed) else Exit.CRASHED
    return exit_code(None not in verdicts, interrupted)


def _second_model(recipe: Recipe, n: int | None) -> Model:
    """A model of one fixed size can be compared with a model that takes N."""
    return recipe.build(n if n is not None and recipe.definition().size_parameter(recipe.given) else None)


def _title(model: str, n: int | None) -> str:
    return model if n is None else f"{model}, N = {n}"


def _show_table(reports: Reports, stats: bool) -> None:
    n, report = reports[-1]
    gap = "\n" if len(reports) > 1 else ""
    terminal.say(gap + _title(report.model, n), "bold")
    headings = [*comparison.HEADINGS, "statistics"] if stats else list(comparison.HEADINGS)
    terminal.show_table(headings, comparison.rows(report, stats), comparison.NUMBERS)


def _show_row(reports: Reports, solvers: list[str], digits: int) -> None:
    """A row is printed as soon as its size is done, so the widths of the columns are fixed beforehand."""
    n, report = reports[-1]
    models = [] if report.against is None else [report.model, report.against.model]
    headings = ["N", "answer", *solvers]
    widths = [digits, len("at least 10000")]
    if models:
        headings.insert(1, "model")
        widths.insert(1, max(map(len, ["model", *models])))
    widths += [max(len(name), len("cut short")) for name in solvers]

    def line(cells: list[str]) -> str:
        return "  ".join(cell.rjust(width) for cell, width in zip(cells, [*widths, 0]))

    if len(reports) == 1:
        terminal.say(f"{' against '.join(models) or report.model}: the answer, and the time of each solver", "bold")
        terminal.say(line(headings), "bold")
    for row in comparison.size_rows(report, len(solvers)):
        terminal.say(line([str(n), *row]), "red" if report.agree is False else "")


def _show_verdict(reports: Reports, verdicts: set[bool | None], sizes: int) -> None:
    if len(reports) < sizes and all(report.agree for _, report in reports):
        text = f"Incomplete: interrupted after N = {reports[-1][0]}. Nothing found so far disagrees."
    else:
        text = comparison.joint_verdict(reports)
    terminal.say(text, "bold red" if False in verdicts else "yellow" if None in verdicts else "green")


def _show_findings(reports: Reports, in_rows: bool) -> None:
    """Crashes, refusals and witnesses. A message that several sizes share is printed once."""
    errors: dict[str, list[str]] = {}
    for n, report in reports:
        for run in report.all_runs:
            if run.error is not None:
                errors.setdefault(run.error if run.refused else f"{run.solver} crashed: {run.error}", []).append(str(n))
    several = in_rows or len(reports) > 1
    for text, sizes in errors.items():
        terminal.note(f"N = {', '.join(dict.fromkeys(sizes))}: {text}" if several else text)
    for n, report in reports:
        if in_rows and (found := comparison.unfinished(report)):
            terminal.say(f"N = {n}: {found}")
    for n, report in reports:
        for disagreement in report.disagreements:
            terminal.say(f"\nN = {n}: {disagreement}" if several else f"\n{disagreement}")
            if (witness := disagreement.solution) is not None:
                if witness.board is not None:
                    terminal.show_board(witness.board.position(witness))
                terminal.say(f"{formats.solution_text(witness)}\n{comparison.who(disagreement)}")
