"""The `trace` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from cp_queens import api
from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json, require_output, write_output
from cp_queens.inputs.recipe import Recipe
from cp_queens.teaching.trace.tracing import DEFAULT_STEPS, MAX_STEPS, is_sat
from cp_queens.views import terminal
from cp_queens.views.narration.story import Narrator

STYLES = {"dead end": "red", "solution": "bold green", "backtrack": "dim", "learn": "cyan", "restart": "yellow"}


@options.takes_model
def trace(
    recipe: Recipe,
    n: options.Size = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE.html", help="Write a replay page.")] = None,
    solver: Annotated[
        list[str] | None,
        Option("--solver", help="backtrack, local or sat, with options. Repeat it for runs side by side."),
    ] = None,
    max_steps: Annotated[
        int, Option(metavar="K", help=f"Cut each run after K steps; at most {MAX_STEPS:,}.")
    ] = DEFAULT_STEPS,
    limit: Annotated[int | None, Option(min=1, metavar="K", help="Stop each run after K solutions.")] = None,
    time_limit: options.TimeLimit = None,
    optimal: options.Optimal = None,
    revisions: Annotated[
        bool, Option("--revisions", help="Print each revision with the queue, or each unit propagation.")
    ] = False,
    as_json: options.Json = False,
) -> int:
    """Watch backtracking, min-conflicts or clause learning, step by step, in the terminal or on a page."""
    model = recipe.build(options.parse_size(n))
    solvers = [each if is_sat(each) else options.parse_solver(each) for each in solver or ["backtrack"]]
    require_output(output)
    result, interrupted = even_if_interrupted(
        lambda: api.trace(
            model,
            solvers=solvers,
            max_steps=max_steps,
            limit=limit,
            time_limit=time_limit,
            optimal=optimal,
        )
    )
    if output:
        write_output(output, result.html())
    if as_json:
        print_json({"complete": result.complete, "runs": list(map(_as_json, result.narrators))})
    elif output:
        for narrator in result.narrators:
            terminal.say(f"{narrator.run.solver}: {narrator.summary()}")
    else:
        for i, narrator in enumerate(result.narrators):
            _show(narrator, revisions, first=not i)
    if result.verdict and not as_json:
        terminal.say(("" if output else "\n") + result.verdict, "bold")
    endings = {run.ending for run in result.runs}
    if output:
        terminal.note(f"Wrote {output}")
    if "step limit" in endings and max_steps < MAX_STEPS:
        terminal.note(f"The trace was cut. --max-steps raises the limit, up to {MAX_STEPS:,}.")
    return exit_code("time limit" not in endings, interrupted)


def _show(narrator: Narrator, revisions: bool, first: bool) -> None:
    terminal.say(("" if first else "\n") + f"{narrator.title} ({narrator.run.solver})", "bold")
    if narrator.about:
        terminal.say(narrator.about, "dim")
    fancy = terminal.is_fancy()
    for step, line in narrator.lines(revisions):
        if fancy and step.kind in STYLES:
            terminal.say(line, STYLES[step.kind])
        else:
            terminal.write(terminal.printable(line))
    terminal.say(narrator.summary(), "bold" if narrator.run.complete else "yellow")


def _as_json(narrator: Narrator) -> dict[str, object]:
    run = narrator.run
    steps = [
        {
            **{key: getattr(step, key) for key in ("kind", "parent", "variable", "value", "half", "jumped")},
            "text": narrator.sentence(step),
            "removed": [
                {"variable": removal.variable, "value": removal.value, "why": narrator.why(removal.reason)}
                for removal in step.removals
            ],
            "objective": step.objective,
            **narrator.facts(step),
        }
        for step in run.steps
    ]
    stats = {key: getattr(run.last, key) for key in ("nodes", "backtracks", "checks")}
    if run.algorithm != "backtracking":
        stats |= {name.replace(" ", "_"): total for name, total in narrator.totals().items() if name != "solutions"}
    about = {key: getattr(run, key) for key in ("solver", "algorithm", "complete", "ending")}
    return {**about, "count": run.last.solutions, "stats": stats, "steps": steps}
