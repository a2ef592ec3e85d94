"""Rich display in notebooks. The classes that are marked `@displayed` call these functions."""

from collections.abc import Callable, Sequence
from html import escape
from importlib import import_module
from types import UnionType
from typing import Any

from cp_queens.harness.bench.quality import needs_quality
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.harness.compare.report import Report
from cp_queens.inputs.boards.instance import Instance
from cp_queens.modelling.axes import label_text
from cp_queens.modelling.board import Board
from cp_queens.modelling.frames import table_of
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity, counted, shorten
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import Position
from cp_queens.modelling.wording import aim, declared
from cp_queens.questions.check.checking import CheckResult
from cp_queens.questions.check.judge import Verdict
from cp_queens.questions.count.estimate import Estimate
from cp_queens.questions.effect import Effect
from cp_queens.questions.explain.explaining import Explanation
from cp_queens.questions.repair import Repair
from cp_queens.questions.results import CountResult, Interrupted, SolveResult
from cp_queens.teaching.trace.propagation import Domains, Revisions
from cp_queens.teaching.translate import translating as translation
from cp_queens.teaching.translate.parts import Part, values_text
from cp_queens.teaching.translate.passes import Pass
from cp_queens.views import changes, comparison, estimates, explanation, formats, svg
from cp_queens.views.bench import quality as bench_quality
from cp_queens.views.bench import table as bench_table
from cp_queens.views.durations import duration
from cp_queens.views.fragments import (
    MAX_ROWS,
    NARROW,
    WIDE,
    WIDEST,
    code,
    image,
    paragraph,
    preformatted,
    rest,
    sentences,
    table,
)
from cp_queens.views.pictures.diagram import diagram_svg
from cp_queens.views.pictures.solution import constraints_picture, own_picture
from cp_queens.views.replay.replay import Replay
from cp_queens.views.replay.still import still

MAX_SIDE = 50
"""A larger board is not drawn."""
MAX_UNFOLDED = 1000
THEMES = (
    '[data-jp-theme-light="true"] .cp-queens-replay, .vscode-light .cp-queens-replay { color-scheme: light } '
    '[data-jp-theme-light="false"] .cp-queens-replay, .vscode-dark .cp-queens-replay { color-scheme: dark }'
)
"""A page in a frame takes its preferred colours from the frame, so this makes a replay follow the notebook's theme."""
OPEN, CLASH = "#b7e4b0", "#ff8f78"


# Pictures


def _fits(board: Board | Position | None) -> bool:
    return board is not None and max(board.rows, board.columns) <= MAX_SIDE


def picture(subject: object) -> str | None:
    """The subject as SVG, if it has a picture that is small enough."""
    match subject:
        case Position() if _fits(subject):
            return svg.board_svg(subject)
        case Board() if _fits(subject):
            return picture(Position(subject.rows, subject.columns, regions=subject.regions))
        case Model() if _fits(subject.board):
            return picture(subject.position())
        case Solution() if subject.board is None:
            return own_picture(subject) or constraints_picture(subject)
        case Solution() if _fits(subject.board):
            return own_picture(subject) or picture(subject.board.position(subject))
        case Instance():
            return picture(subject.position)
        case SolveResult():
            return picture(subject.solution)
        case Domains() if _fits(subject.model.board):
            position = subject.position()
            squares = {(row, column) for row in range(position.rows) for column in range(position.columns)}
            return svg.board_svg(position, fills=dict.fromkeys(sorted(squares - position.blocked), OPEN))
        case Explanation() if _fits(subject.model.board):
            return explanation.picture(subject)
        case translation.Translations() if subject.diagram:
            return diagram_svg(subject.diagram)
        case Replay():
            return still(subject.model, subject.narrators)
    return None


# One function for each kind of thing


def _board(board: Board | Position) -> str:
    size = f"A board of {board.rows:,} by {board.columns:,}"
    pieces = f" with pieces on {' '.join(map(board.name, board.squares[:64]))}" if isinstance(board, Position) else ""
    return image(picture(board), size + pieces) or paragraph(f"{size}, too large to draw.")


def _model(model: Model) -> str:
    """The first rows of each kind are always shown. A click shows the others."""
    parts = [
        ("variables", list(model.declarations.values()), declared),
        ("objective", [] if model.objective is None else [model], aim),
        ("constraint", model.constraints, model.describe),
        (
            "soft",
            model.wishes,
            lambda wish: f"{model.describe(wish.constraint, wish.name)} (costs {wish.weight})",
        ),
    ]

    def rows(start: int, end: int) -> str:
        return table((), [(kind, code(text(each))) for kind, items, text in parts for each in items[start:end]])  # type: ignore

    size = f"{counted(len(model.variables), 'variable')}, {counted(len(model.constraints), 'constraint')}"
    lengths = [len(items) for _, items, _ in parts]  # type: ignore[arg-type]
    hidden, beyond = (sum(max(length - most, 0) for length in lengths) for most in (MAX_ROWS, MAX_UNFOLDED))
    ending = paragraph(f"… and {beyond:,} more, which model.constraints lists.") if beyond else ""
    more = f"<details><summary>Show {hidden:,} more</summary>{rows(MAX_ROWS, MAX_UNFOLDED)}{ending}</details>"
    return (
        paragraph(size, f"{model.name}:")
        + rows(0, MAX_ROWS)
        + (more if hidden else "")
        + image(picture(model), "The board, unsolved")
    )


def _solution(solution: Solution) -> str:
    drawn = image(picture(solution), "A solution", NARROW if solution.board else WIDEST)
    if (text := formats.own_text(solution)) is not None:
        return drawn + preformatted(text.splitlines())
    # The picture already shows every value of such a grid, so the table leaves it out.
    hidden = solution.board.names if drawn and solution.board and not solution.board.by_row else ()
    tables: dict[frozenset[object], list[str]] = {}
    for name, array in solution.declarations.items():
        if array.axes and name not in hidden:
            tables.setdefault(frozenset((axis.name, frozenset(axis.labels)) for axis in array.axes), []).append(name)
    drawn += "".join(_plan(solution, names) for names in tables.values())
    names = [name for name in solution if name not in hidden and not solution.declarations[name].axes]
    values = "<br>".join(code(f"{name} = {shorten(str(spelled(solution[name])), 400)}") for name in names[:MAX_ROWS])
    return drawn + (f"<p>{values}</p>" if values else "") + rest(len(names), "declaration")


def _plan(solution: Solution, names: Sequence[str]) -> str:
    """Arrays that have the same named axes, as a table. Of booleans, only the rows with a 1 are shown."""
    header, rows = table_of(solution, solution.declarations, names)
    note = ""
    if all(solution.declarations[name].boolean for name in names):
        rows, note = [row for row in rows if any(row[-len(names) :])], paragraph("All other values are 0.")
    cells = ([code(label_text(cell)) for cell in row] for row in rows[: 2 * MAX_ROWS])
    return table(header, cells) + rest(len(rows), "row", 2 * MAX_ROWS) + note


def _solve_result(result: SolveResult) -> str:
    status = {"unsatisfiable": "No solution", "unknown": "Unknown (incomplete)"}.get(
        result.status, result.status.title()
    )
    proof = "" if result.complete else ", not proved best"
    objective = "" if result.objective is None else f"objective {result.objective}{proof}; "
    bound = "" if result.complete or result.bound is None else f"bound {result.bound}; "
    head = paragraph(f"{objective}{bound}{result.solver}, {duration(result.seconds)}", f"{status}:")
    return (
        head + sentences(changes.about_answer(result)) + ("" if result.solution is None else _solution(result.solution))
    )


def _repair(fix: Repair) -> str:
    return sentences(changes.about_repair(fix)) + ("" if fix.solution is None else _solution(fix.solution))


def _effect(report: Effect) -> str:
    return sentences(changes.about_effect(report)) + ("" if report.witness is None else _solution(report.witness))


def _count_result(result: CountResult) -> str:
    found = counted(result.count, "solution")
    title = found if result.complete else f"At least {found} (incomplete)"
    return paragraph(f"{result.solver}, {duration(result.seconds)}", f"{title}:")


def _with_culprits(verdict: Verdict) -> str | None:
    shown = verdict.shown
    if isinstance(shown, Solution) and shown.board is not None:
        shown = shown.board.position(shown)
    if isinstance(shown, Position) and _fits(shown):
        return svg.board_svg(shown, fills=dict.fromkeys(sorted(verdict.culprits), CLASH))
    return picture(shown)


def _check_result(result: CheckResult) -> str:
    from cp_queens.views.verdicts import noun_for, summary  # it imports Rich, which is slow

    noun = noun_for(result)
    wrong = [(number, verdict) for number, verdict in enumerate(result.boards, 1) if verdict.faults]
    parts = [
        paragraph(f"{verdict.faults[0]}.", f"Board {number}:") + image(_with_culprits(verdict), "A wrong board")
        if noun == "board"
        else sentences([f"Plan {number}:", *(f"  {fault}" for fault in verdict.faults[:MAX_ROWS])])
        + rest(len(verdict.faults), "fault")
        for number, verdict in wrong[:MAX_ROWS]
    ]
    missing = "" if result.missing is None else paragraph("Missing:") + DISPLAYS[type(result.missing)](result.missing)
    return "".join([*parts, rest(len(wrong), f"wrong {noun}"), missing, paragraph("", " ".join(summary(result)))])


def _report(report: Report) -> str:
    parts = [
        table(comparison.HEADINGS, ([svg.text(cell) for cell in row] for row in comparison.rows(report))),
        paragraph("", comparison.verdict(report)),
        *(paragraph(run.error, f"{run.solver}:") for run in report.all_runs if run.error is not None),
    ]
    for disagreement in report.disagreements:
        parts.append(paragraph(disagreement))
        if disagreement.solution is not None:
            parts += [_solution(disagreement.solution), paragraph(comparison.who(disagreement))]
    return "".join(parts)


def _benchmark(results: Benchmark) -> str:
    """The headline figure, and a row for each configuration. The records themselves are for pandas."""
    from cp_queens.views.bench.figures import draw_figures  # matplotlib is slow to import

    if not results:
        return paragraph("No run has finished.")
    figures = list(draw_figures(results).values())[:1]
    tables, remarks = [bench_table.configuration_rows(results)], []
    if needs_quality(records := results.judged):
        tables.append(bench_quality.ranking_rows(records))
        remarks = bench_quality.remarks(records)
    return (
        "".join(image(figure, "The benchmark's main figure", WIDE) + paragraph(caption) for figure, caption in figures)
        + "".join(table(list(rows[0]), ([svg.text(cell) for cell in row.values()] for row in rows)) for rows in tables)
        + "".join(map(paragraph, [*remarks, *bench_table.problems(results), *results.disagreements]))
        + paragraph("", bench_table.verdict(results))
    )


def _explanation(found: Explanation) -> str:
    about = "How many solutions use each square" if found.satisfiable else "The clues that conflict"
    counts = explanation.counts(found) if found.values else []
    return (
        sentences(explanation.sentences(found))
        + image(picture(found), about)
        + (table(["solutions with each value"], ([code(line)] for line in counts[:MAX_ROWS])) if counts else "")
        + rest(len(counts), "variable")
    )


def _domains(domains: Domains) -> str:
    variables, board = domains.model.variables, domains.model.board
    left = f"{sum(len(domains[x]) for x in variables):,} of {sum(len(x.domain) for x in variables):,} values are left."
    verdict = left if domains.consistent else f"there is no solution: inference fails at {domains.conflict}."
    drawn = image(picture(domains), "Open squares in green, and removed squares crossed out")
    listed = [x for x in variables if not drawn or board.by_row or x.declaration.name not in board.names]
    values = "<br>".join(code(f"{x} in {values_text(x, domains.numbers(x), Brevity(1))}") for x in listed[:MAX_ROWS])
    body = table((), [(drawn, values)]) if drawn and values else drawn or f"<p>{values}</p>"
    return paragraph(verdict, f"inference={domains.inference}:") + body + rest(len(listed), "variable")


def _translations(found: translation.Translations) -> str:
    def cell(part: Part | Pass) -> str:
        return "<br>• ".join([f"<b>{svg.text(translation.headline(part))}</b>", *map(code, translation.body(part))])

    solvers = [part.solver for row in found.rows[:1] for part in row.parts]
    rows = ([code(row.subject), *map(cell, row.parts)] for row in found.rows[:MAX_ROWS])
    totals = "".join(paragraph(total, f"{solver}:") for solver, total in found.totals.items())
    passes = table(["pass", "result"], ([svg.text(each.name), cell(each)] for each in found.passes))
    body = table([found.model, *solvers], rows) + rest(len(found.rows), "row") + totals
    drawn = image(picture(found), "The layers of the diagram", WIDEST)
    return (passes + body if found.passes else body) + drawn


def _replay(replay: Replay) -> str:
    summaries = "".join(paragraph(each.summary(), f"{each.title}:") for each in replay.narrators)
    summaries += "".join(map(paragraph, filter(None, [*{each.about: 0 for each in replay.narrators}, replay.verdict])))
    has_tree = any(run.algorithm != "min-conflicts" for run in replay.runs)
    key = (
        "Grey dots are nodes, red ones dead ends, and green ones solutions."
        if has_tree
        else "The line shows the conflicts."
    )
    lines = "" if replay.model.board else preformatted(str(replay).splitlines())
    # Some viewers remove frames or styles. There the still picture stays visible.
    return (
        f"<style>iframe.cp-queens-replay + div {{ display: none }} {THEMES}</style>"
        '<iframe class="cp-queens-replay" title="Search replay" sandbox="allow-scripts" '
        f'style="width:100%;height:clamp(510px,72vh,720px);border:0" srcdoc="{escape(replay.html())}"></iframe>'
        f"<div>{image(picture(replay), 'The search tree of each run', WIDE)}{lines}{summaries}"
        f"<p>{key} Run the cell to play it.</p></div>"
    )


DISPLAYS: dict[type | UnionType, Callable[[Any], str]] = {
    Board: _board,
    Position: _board,
    Instance: lambda instance: _board(instance.position),
    Model: _model,
    Solution: _solution,
    SolveResult: _solve_result,
    Repair: _repair,
    Effect: _effect,
    CountResult: _count_result,
    Estimate: lambda guess: paragraph(estimates.sentence(guess), "Solutions:"),
    CheckResult: _check_result,
    Report: _report,
    Benchmark: _benchmark,
    Explanation: _explanation,
    Domains: _domains,
    Revisions: lambda revisions: preformatted(str(revisions).splitlines()),
    translation.Translations: _translations,
    Replay: _replay,
}


def as_html(subject: object) -> str:
    return next(DISPLAYS[kind] for kind in type(subject).__mro__ if kind in DISPLAYS)(subject)


def print_verdict(results: Benchmark, printer: Any, is_cycle: bool) -> None:
    printer.text(bench_table.verdict(results))


def show_interrupted(stop: Interrupted) -> list[str]:
    """Show what was found before the stop button was pressed. The lines that it returns replace the traceback."""
    if not stop.is_shown:  # IPython asks a second time, for its history
        import_module("IPython.display").display(stop.result)
        stop.is_shown = True
    return ["KeyboardInterrupt: the result so far is above. To use it, import sys and write sys.last_value.result."]
