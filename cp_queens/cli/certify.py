"""The `certify` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, even_if_interrupted, exit_code, print_json
from cp_queens.harness.certify import certification as question
from cp_queens.inputs.recipe import Recipe
from cp_queens.views import terminal


@options.takes_model
def certify(
    recipe: Recipe,
    n: options.Size = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="Write a certificate here.")] = None,
    check: Annotated[Path | None, Option(metavar="DIR", help="Check this certificate, without a solver.")] = None,
    solver: Annotated[str, Option(help="sat with options, as in sat:engine=glucose4,amo=ladder.")] = "sat",
    time_limit: options.TimeLimit = None,
    over: options.Over = None,
    optimal: options.Optimal = None,
    as_json: options.Json = False,
) -> int:
    """Write evidence that a count is exact, or check it."""
    model = recipe.build(options.parse_size(n))
    result, interrupted = even_if_interrupted(
        lambda: question.certify(
            model,
            output=output,
            check=check,
            solver=options.parse_solver(solver),
            time_limit=time_limit,
            over=options.parse_over(over),
            optimal=optimal,
        )
    )
    if as_json:
        print_json(asdict(result))
    else:
        for step in result.passed:
            terminal.say(f"ok: {step}")
        solutions = f"{result.count} solution{'' if result.count == 1 else 's'}"
        if result.valid is False:
            terminal.say(f"rejected: {result.problem}", "bold red")
        elif result.problem:
            terminal.say(f"incomplete: {result.problem}", "yellow")
        elif result.valid:
            terminal.say(f"valid: exactly {solutions}", "green")
        else:
            terminal.say(f"{solutions}; the certificate is in {output}")
    return Exit.WRONG if result.valid is False else exit_code(result.complete, interrupted)
