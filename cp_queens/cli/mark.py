"""The `mark` command."""

from collections import Counter
from dataclasses import asdict, astuple
from functools import partial
from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, Option

from cp_queens.cli import options
from cp_queens.cli.output import exit_code, is_standard_output, print_json
from cp_queens.modelling.notation import counted
from cp_queens.teaching.mark import marking as question
from cp_queens.teaching.mark.judge import Verdict
from cp_queens.teaching.mark.sheet import Mark, as_csv
from cp_queens.views import terminal
from cp_queens.views.progress import status_line


def mark(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="It holds the submissions: .py files that define build.")],
    against: Annotated[str, Option(metavar="NAME|FILE.py", help="The reference: a gallery model, or your own file.")],
    sizes: Annotated[str | None, Option(metavar="N", help="A size, a range such as 4..8, or a list.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE.csv", help="Write the marks here.")] = None,
    data: options.DataFile = None,
    param: options.Params = None,
    over: Annotated[list[str] | None, Option(help="The reference's variables that make up the answer.")] = None,
    solver: options.SolverName = question.SOLVER,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For each submission.")] = question.TIME_LIMIT,
    memory_limit: Annotated[float, Option(metavar="MB", help="For each submission.")] = question.MEMORY_LIMIT,
    workers: Annotated[int | None, Option(help="How many run at once. The default is one for each core.")] = None,
    unconfined: Annotated[
        bool,
        Option("--unconfined", help="Give the submissions all your rights. Use it only for code that you have read."),
    ] = False,
    as_json: options.Json = False,
) -> int:
    """Mark a folder of students' models against a reference model.

    Each submission is confined: it cannot read or change your files, use the network, or signal a process.
    That needs Linux 6.2 or later.
    """
    ready: list[Mark] = []
    ask = partial(
        question.mark,
        folder,
        options.recipe_of(against, data, param),
        sizes=options.parse_sizes(sizes),
        over=options.parse_over(over),
        solver=options.parse_solver(solver),
        time_limit=time_limit,
        memory_limit=memory_limit,
        workers=workers,
        output=None if is_standard_output(output) else output,
        progress=ready.append,
        confined=not unconfined,
    )
    with status_line(lambda: f"{counted(len(ready), 'submission')} marked"):
        try:
            marks, interrupted, saved = ask(), False, None
        except question.Unfinished as stop:
            marks, interrupted, saved = stop.result, True, stop.saved
    if is_standard_output(output):
        terminal.write(as_csv(marks), end="")
    elif as_json:
        print_json({"complete": not interrupted, "marks": [asdict(each) for each in marks]})
    else:
        terminal.show_table(["file", "verdict", "detail"], map(astuple, marks))
        if not interrupted:
            terminal.say(_summary(marks), "bold")
    if interrupted:
        where = "" if saved is None else f" The finished rows are in {saved}."
        terminal.note(f"Incomplete: interrupted after {counted(len(marks), 'submission')}.{where}")
    return exit_code(True, interrupted)


def _summary(marks: list[Mark]) -> str:
    counts = Counter(each.verdict for each in marks)
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in get_args(Verdict) if counts[verdict])
    return f"{counted(len(marks), 'submission')}: {verdicts}."
