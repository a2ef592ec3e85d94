"""The `solvers` and `models` commands."""

from itertools import starmap
from typing import Any

from cp_queens.cli import options
from cp_queens.cli.output import Exit, print_json
from cp_queens.inputs.gallery import Definition, gallery
from cp_queens.solvers.options import describe
from cp_queens.solvers.registry import SOLVERS
from cp_queens.views import terminal


def solvers(as_json: options.Json = False) -> int:
    """List the solvers and their options."""
    described = [describe(kind) for kind in SOLVERS.values()]
    if as_json:
        print_json({"solvers": described})
        return Exit.ANSWERED
    for solver in described:
        terminal.say(f"{solver['name']}: {solver['about']}", "bold")
        for option in solver["options"]:
            values = "|".join(option["choices"]) or ("NUMBER" if option["default"].isdigit() else "TEXT")
            terminal.say(f"  {option['name']}={values}\n      {option['about']} (default: {option['default']})")
    terminal.say('\nOptions follow the name: --solver "sat:engine=glucose4,amo=ladder"')
    return Exit.ANSWERED


def models(as_json: options.Json = False) -> int:
    """List the gallery's models and their parameters."""
    rows: list[dict[str, Any]] = []
    for name, about in gallery().items():
        definition = Definition.load(name)
        defaults = {key: None if p.default is p.empty else p.default for key, p in definition.keys.items()}
        size = "none" if definition.size_parameter() is None else defaults.pop("n") or "needed"
        rows.append({"name": name, "about": about, "params": defaults, "n": size})
    if as_json:
        print_json({"models": rows})
    else:
        cells = [
            (row["name"], row["n"], row["about"], " ".join(starmap(_parameter, row["params"].items()))) for row in rows
        ]
        terminal.show_table(("model", "N", "about", "--param"), cells)
    return Exit.ANSWERED


def _parameter(key: str, default: object) -> str:
    """A parameter with its default, if that is short."""
    if isinstance(default, list | tuple):
        return f"{key}=[...]"
    return key if default is None else f"{key}={default if len(str(default)) <= 12 else '...'}"
