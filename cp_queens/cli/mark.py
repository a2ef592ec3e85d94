"""The `mark` command."""

from collections import Counter
from dataclasses import asdict, astuple
from functools import partial
from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, Option

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, is_standard_output, print_json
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
    as_json: options.Json = False,
) -> int:
    """Mark a folder of students' models against a reference model.

    Each submission runs in its own process, but **with your rights**: it can read, change and delete your files.
    Mark code that you do not trust in a container, or in an account that holds nothing else.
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
    )
    with status_line(lambda: f"{counted(len(ready), 'submission')} marked"):
        marks, interrupted = even_if_interrupted(ask)
    if is_standard_output(output) and not interrupted:
        terminal.write(as_csv(marks), end="")
    elif as_json:
        print_json({"complete": not interrupted, "marks": [asdict(each) for each in marks]})
    else:
        terminal.show_table(["file", "verdict", "detail"], map(astuple, marks))
        terminal.say(_summary(marks, interrupted, output), "yellow" if interrupted else "bold")
    return exit_code(True, interrupted)


def _summary(marks: list[Mark], interrupted: bool, output: Path | None) -> str:
    if interrupted:
        unwritten = "" if output is None else f", so {output} is not written"
        return f"Incomplete: interrupted after {counted(len(marks), 'submission')}{unwritten}."
    counts = Counter(each.verdict for each in marks)
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in get_args(Verdict) if counts[verdict])
    return f"{counted(len(marks), 'submission')}: {verdicts}."
