"""The `solvers` and `models` commands."""

from cp_queens.cli import options
from cp_queens.cli.output import Exit, print_json
from cp_queens.puzzles.gallery import builder, gallery, parameters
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
            values = "|".join(option["choices"]) or "NUMBER"
            terminal.say(f"  {option['name']}={values}\n      {option['about']} (default: {option['default']})")
    terminal.say('\nOptions follow the name: --solver "sat:engine=glucose4,amo=ladder"')
    return Exit.ANSWERED


def models(as_json: options.Json = False) -> int:
    """List the gallery's models and their parameters."""
    rows = []
    for name, about in gallery().items():
        defaults = {p.name: None if p.default is p.empty else p.default for p in parameters(builder(name))}
        rows.append((name, about, defaults))
    if as_json:
        print_json({"models": [dict(zip(("name", "about", "params"), row)) for row in rows]})
    else:
        cells = [
            (
                name,
                about,
                " ".join(key if value is None else f"{key}={value}" for key, value in defaults.items()),
            )
            for name, about, defaults in rows
        ]
        terminal.show_table(("model", "about", "--param"), cells)
    return Exit.ANSWERED
