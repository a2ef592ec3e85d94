"""The `generate` command."""

import json
import random
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from cp_queens.cli import options
from cp_queens.cli.output import Exit, require_output, write_output
from cp_queens.modelling.errors import InputError
from cp_queens.questions import generate as question
from cp_queens.views import terminal
from cp_queens.views.draw import draw


def generate(
    n: Annotated[str, Argument(metavar="N", help="The size, such as 8.")],
    kind: Annotated[
        question.Kind, Option(help="Blocked squares, placed queens, or a puzzle with one solution.")
    ] = "blocked",
    seed: Annotated[int | None, Option(help="The same seed gives the same board.")] = None,
    param: Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="blocked=K or placed=K.")] = None,
    format: Annotated[Literal["board", "svg"], Option(help="A file for --board, or a worksheet.")] = "board",
    output: Annotated[Path | None, Option("--output", "-o", help="Write to this file.")] = None,
    time_limit: options.TimeLimit = None,
    as_json: options.Json = False,
) -> int:
    """Make a random board that --board reads."""
    params, chosen = options.parse_params(param or ()), random.randrange(10**6) if seed is None else seed
    if taken := sorted(params.keys() & {"n", "kind", "seed", "time_limit"}):
        raise InputError(f"{taken[0]} is not a --param; see --help")
    require_output(output)
    try:
        board = question.generate(options.parse_size(n) or 0, kind=kind, seed=chosen, time_limit=time_limit, **params)
    except TimeoutError:
        terminal.note("Incomplete: the time limit was reached before the board was ready.")
        return Exit.CUT_SHORT
    if as_json:
        text = json.dumps({"n": board.n, "kind": kind, "seed": chosen, "board": board.rows()})
    else:
        text = draw(board, "svg") if format == "svg" else str(board)
    write_output(output, text + "\n")
    if seed is None:
        terminal.note(f"To make this board again, add --seed {chosen}")
    return Exit.ANSWERED
