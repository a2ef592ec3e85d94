"""The `translate` command."""

from dataclasses import asdict
from typing import Annotated, Literal

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import even_if_interrupted, exit_code, print_json
from cp_queens.harness.compare.comparison import DEFAULT_SOLVERS
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.errors import LimitError
from cp_queens.teaching.translate import translating as translation
from cp_queens.teaching.translate.layers import MAX_ARCS, MAX_LAYERS, MAX_WIDTH
from cp_queens.views import terminal
from cp_queens.views.pictures.diagram import diagram_svg

IN_ASCII = str.maketrans({"¬": "~", "∨": "|", "…": "..."})


@options.takes_model
def translate(
    recipe: Recipe,
    n: options.Size = None,
    solver: Annotated[
        list[str] | None,
        Option("--solver", help="cpsat, sat, backtrack, mip, asp, smt or diagram, with options. Repeatable."),
    ] = None,
    lines: Annotated[
        int, Option(min=0, metavar="K", help="Show K lines of each translation.")
    ] = translation.DEFAULT_LINES,
    full: Annotated[bool, Option("--full", help="Shorten no translation.")] = False,
    format: Annotated[Literal["text", "svg"], Option(help="svg draws the diagram of a small model.")] = "text",
    time_limit: options.TimeLimit = None,
    as_json: options.Json = False,
) -> int:
    """Show each constraint beside what each solver makes of it."""
    model = recipe.build(options.parse_size(n))
    solver = solver or list(["diagram"] if format == "svg" else DEFAULT_SOLVERS)
    result, interrupted = even_if_interrupted(
        lambda: translation.translate(model, solvers=solver, lines=None if full else lines, time_limit=time_limit)
    )
    if as_json:
        print_json(asdict(result))
    elif format == "svg":
        if result.diagram:
            terminal.write(diagram_svg(result.diagram))
        elif result.complete:
            limits = f"{MAX_LAYERS} layers, {MAX_WIDTH} states in a layer and {MAX_ARCS} arcs"
            raise LimitError(
                f"--format svg needs the solver diagram, and a diagram of at least one arc and at most {limits}"
            )
    else:
        unicode = "utf" in (terminal.results().encoding or "").lower()
        for line, is_heading in result.lines():
            text = line if unicode else line.translate(IN_ASCII)
            if is_heading:
                terminal.say(text, "bold")
            else:
                terminal.write(terminal.printable(text))
    return exit_code(result.complete, interrupted)
