"""The `bench` command."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from cp_queens import api
from cp_queens.cli import options
from cp_queens.cli.output import Exit, even_if_interrupted, exit_code, print_json
from cp_queens.harness.bench.benchmark import MEMORY_LIMIT, TIME_LIMIT
from cp_queens.harness.bench.folder import REPORT
from cp_queens.harness.bench.inputs import find_models
from cp_queens.harness.bench.quality import needs_quality
from cp_queens.harness.bench.records import Record, instance_name
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.inputs.data import parse_param
from cp_queens.inputs.gallery import Definition
from cp_queens.modelling.errors import InputError
from cp_queens.views import terminal
from cp_queens.views.bench import names, notes, quality, table
from cp_queens.views.progress import status


def _instance_option(name: str, metavar: str, text: str) -> object:
    return Option(name, metavar=metavar, help=text, rich_help_panel="The model")


Solvers = Annotated[
    list[str] | None, Option("--solver", help='Repeatable. Options can list values: "sat:amo=pairwise|ladder".')
]
Models = Annotated[
    list[str] | None, _instance_option("--model", "NAME|PATH", "A model, a folder or a pattern. Repeatable.")
]
Boards = Annotated[
    list[str] | None, _instance_option("--board", "PATH", "A board file, a folder or a pattern. Repeatable.")
]
DataFiles = Annotated[
    list[str] | None, _instance_option("--data", "PATH", "A data file, a folder or a pattern. Repeatable.")
]
Params = Annotated[list[str] | None, _instance_option("--param", "KEY=VALUE", "A..B:STEP or A|B sweeps it.")]
Kind = Annotated[str | None, _instance_option("--generate", "KIND", "Random boards: blocked, completion or puzzle.")]
Instances = Annotated[int | None, _instance_option("--instances", "K", "Random boards at each point; 10 by default.")]
Seed = Annotated[int | None, _instance_option("--seed", "S", "The first random board's seed; 0 by default.")]
Again = Annotated[
    Path | None, Option(metavar="DIR", help="Repeat the study in this output folder. This runs the code in it.")
]


def bench(
    context: Context,
    n: options.Sizes = None,
    task: Annotated[
        str | None, Option(metavar="count|solve", help="Default: solve with an objective, else count.")
    ] = None,
    solver: Solvers = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Keep the runs here, resume, and write a report.")
    ] = None,
    again: Again = None,
    best: Annotated[
        Path | None, Option(metavar="FILE.json", help="The best known objective, by the name of each data file.")
    ] = None,
    repeats: Annotated[int | None, Option(metavar="K", help="3 by default, or 1 on random boards.")] = None,
    time_limit: Annotated[float, Option(metavar="SECONDS", help="For each run.")] = TIME_LIMIT,
    memory_limit: Annotated[float, Option(metavar="MB", help="For each run.")] = MEMORY_LIMIT,
    workers: Annotated[int, Option(metavar="K", help="Runs at once.")] = 1,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
    model: Models = None,
    data: DataFiles = None,
    board: Boards = None,
    generate: Kind = None,
    instances: Instances = None,
    seed: Seed = None,
    param: Params = None,
    place: options.Place = None,
    block: options.Block = None,
    where: options.Where = None,
    without: options.Without = None,
) -> int:
    """Compare solver configurations by time and by quality, on a grid of sizes, models, data and boards."""
    if again is not None:
        _require_no_other_option(context)
        output = output or next(path for k in count(1) if not (path := again / f"again-{k}").exists())
        terminal.note(f"Repeating the study in {again}. This runs the code in that folder.")
        return _run({"again": again}, output, as_json, resume=f"Resume it with --again {again} -o {output}")
    arguments = {
        "sizes": [size for size in options.parse_sizes(n) if size is not None],
        "task": task,
        "solvers": solver or None,
        "models": model or (),
        "data": data or (),
        "boards": board or (),
        "generate": generate,
        "instances": instances,
        "seed": seed,
        "params": _params(param or [], model or []),
        "place": place or (),
        "block": block or (),
        "where": where or (),
        "without": without or (),
        "over": options.parse_over(over),
        "optimal": optimal,
        "best": best,
        "repeats": repeats,
        "time_limit": time_limit,
        "memory_limit": memory_limit,
        "workers": workers,
    }
    return _run(arguments, output, as_json, resume="The same command resumes it.")


def _run(arguments: dict[str, Any], output: Path | None, as_json: bool, resume: str) -> int:
    with _progress() as progress:
        results, interrupted = even_if_interrupted(lambda: api.bench(**arguments, output=output, progress=progress))
    if as_json:
        keys = ("agree", "complete", "disagreements", "ranking", "quality")
        print_json({key: getattr(results, key) for key in keys} | {"runs": results})
    else:
        _show(results)
    for problem in table.problems(results):
        terminal.note(problem)
    if output is not None:
        terminal.note(resume if interrupted else f"The report is {output / REPORT}")
    return Exit.WRONG if results.agree is False and not interrupted else exit_code(True, interrupted)


def _require_no_other_option(context: Context) -> None:
    for option in context.command.params:
        source = context.get_parameter_source(str(option.name))
        if option.name not in ("again", "output", "as_json") and source is not None and source.name == "COMMANDLINE":
            typed = "N" if option.name == "n" else option.opts[0]
            raise InputError(f"--again takes the options from the study's folder, so leave out {typed}")


def _params(texts: list[str], models: list[str]) -> dict[str, object]:
    """A typed list is one value. In Python a list is a sweep, so it goes inside another list."""
    found = find_models(models, with_data=False) if texts else ()
    as_text = {key for model in found for key in Definition.load(model.source).text_keys}
    values = {key: text if key in as_text else parse_param(text) for key, text in options.typed_params(texts).items()}
    return {key: [value] if isinstance(value, list) else value for key, value in values.items()}


@contextmanager
def _progress() -> Iterator[Callable[[Record, str | None], None]]:
    """Disagreements are told at once. The line that counts the runs shows only on a terminal."""
    done = 0

    def tell(record: Record, disagreement: str | None) -> None:
        nonlocal done
        done += 1
        if disagreement:
            status("")
            terminal.note(f"disagreement on {disagreement}")
        status(f"run {done}: {record['solver']} on {instance_name(record)}: {record['status']}")

    try:
        yield tell
    finally:
        status("")


def _show(results: Benchmark) -> None:
    details = (*table.COUNTERS, table.SPREADS["translation"], table.SPREADS["search"])
    if records := results.judged:
        terminal.say(f"{names.title(records)}\n", "bold")
    for rows in (table.result_rows(records, details), table.configuration_rows(records)) if records else ():
        _show_rows(rows)
    for term, meaning in notes.glossary(records).items() if records else ():
        terminal.say(f"{term}: {meaning}", "dim")
    if needs_quality(records):
        _show_quality(records)
    terminal.say(table.verdict(results), {True: "green", False: "bold red", None: "yellow"}[results.agree])
    for text in results.disagreements:
        terminal.say(text)
    if (workers := max((record["workers"] for record in results), default=1)) > 1:
        terminal.say(f"{workers} workers: up to {workers} runs at once, which can slow one another.")
    if not results.complete:
        terminal.say("The benchmark was stopped, and is incomplete.", "yellow")


def _show_quality(records: Sequence[Record]) -> None:
    terminal.say("\nQuality of the solutions\n", "bold")
    _show_rows(quality.instance_rows(records))
    _show_rows(quality.ranking_rows(records))
    for term, meaning in quality.GLOSSARY.items():
        terminal.say(f"{term}: {meaning}", "dim")
    for text in quality.remarks(records):
        terminal.say(text)


def _show_rows(rows: Sequence[dict[str, str]]) -> None:
    headings = [heading.removesuffix("=") for heading in rows[0]]
    terminal.show_table(headings, (list(row.values()) for row in rows), set(headings) - set(table.WORDS))
    terminal.write()
