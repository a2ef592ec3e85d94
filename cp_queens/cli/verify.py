"""The `verify` command."""

from dataclasses import asdict
from typing import Annotated

from typer import Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, even_if_interrupted, exit_code, print_json
from cp_queens.harness.verify import verification as question
from cp_queens.views import terminal


def verify(
    seed: Annotated[int, Option(help="The same seed gives the same models.")] = 0,
    models: Annotated[int, Option(min=1, metavar="K", help="How many models to try.")] = 200,
    solver: options.SolverNames = None,
    time_limit: options.TimeLimit = None,
    as_json: options.Json = False,
    vary_options: Annotated[bool, Option("--vary-options", help="Give each model random solver options.")] = False,
) -> int:
    """Test solvers against brute force and each other on random models, and shrink a failure."""
    solvers = [options.parse_solver(name) for name in solver or question.COMPLETE_SOLVERS]
    result, interrupted = even_if_interrupted(
        lambda: question.verify(
            seed=seed, models=models, solvers=solvers, time_limit=time_limit, vary_options=vary_options
        )
    )
    if as_json:
        print_json(asdict(result))
    elif failure := result.failure:
        heading = f"{failure.solver} fails on model {result.models}: {failure.message}"
        typed = dict(zip(result.solvers, solver or ())).get(failure.solver, failure.solver)
        other = "sat" if typed.startswith("backtrack") else "backtrack"
        command = f"cp-queens compare --model failure.py --solver {terminal.shell_word(typed)} --solver {other}"
        comments = f"{heading}\nSave this as failure.py, and run: {command}".splitlines()
        terminal.say("".join(f"# {line}\n" for line in comments) + failure.source.rstrip())
    else:
        tested = ", ".join(result.solvers) + (", with random options" if vary_options else "")
        terminal.say(f"No difference from brute force on {result.models} models: {tested}.")
        if result.checked_in_full or result.checked_on_sample:
            in_full, sampled = result.checked_in_full, result.checked_on_sample
            terminal.say(
                f"Explanations that were checked: {in_full:,} on every assignment, and {sampled:,} on a sample."
            )
        if not result.complete:
            terminal.say(f"Incomplete: {'interrupted' if interrupted else f'{result.unanswered} runs gave no answer'}.")
    return Exit.WRONG if result.failure else exit_code(result.complete, interrupted)
