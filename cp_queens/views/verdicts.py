"""The result of `check`, for people and as JSON."""

from cp_queens.modelling.places import places_as_json
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import Position, Square
from cp_queens.questions.check.checking import MAX_MISSING, CheckResult
from cp_queens.views import formats, terminal
from cp_queens.views.changes import about_broken

MAX_DRAWINGS = 10
"""Wrong boards after these get one line each."""
MAX_FAULTS_SHOWN = 12


def show(result: CheckResult) -> None:
    many, drawn, noun = len(result.boards) > 1, 0, noun_for(result)
    for number, verdict in enumerate(result.boards, 1):
        name = f"{noun.title()} {number} (line {verdict.line})" if many else f"The {noun}"
        if verdict.repeats is not None:
            earlier = f"{noun} {verdict.repeats + 1} (line {result.boards[verdict.repeats].line})"
            also = ", and no solution" if verdict.faults else ""
            terminal.say(f"{name} is a duplicate of {earlier}{also}.", "yellow")
        elif verdict.faults and drawn == MAX_DRAWINGS:
            terminal.say(f"{name} is not a solution: {verdict.faults[0]}.", "red")
        elif verdict.faults:
            drawn += 1
            terminal.say(f"{name} is not a solution:", "bold red")
            if noun == "board":  # the faults of a plan name its places and values
                _draw(verdict.shown, verdict.culprits)
            more = ["and more"] if len(verdict.faults) > MAX_FAULTS_SHOWN else []
            terminal.say("".join(f"  {fault}\n" for fault in [*verdict.faults[:MAX_FAULTS_SHOWN], *more]))
        elif verdict.broken:
            terminal.say("\n".join([f"{name} is a solution.", *about_broken(verdict.broken)]))
    if result.missing is not None:
        terminal.say("This solution is missing:", "bold red")
        _draw(result.missing, frozenset())
        terminal.say()
    terminal.say("\n".join(summary(result)), {True: "green", False: "bold red", None: "yellow"}[result.ok])


def noun_for(result: CheckResult) -> str:
    """Values with named axes are a plan."""
    shown = [verdict.shown for verdict in result.boards[:1] if isinstance(verdict.shown, Solution)]
    is_plan = any(each.board is None and any(array.axes for array in each.declarations.values()) for each in shown)
    return "plan" if is_plan else "board"


def _draw(shown: Position | Solution, marked: frozenset[Square]) -> None:
    if isinstance(shown, Solution) and shown.board is None:
        terminal.say(formats.solution_text(shown))
        return
    position = shown.board.position(shown) if isinstance(shown, Solution) else shown
    if max(position.rows, position.columns) <= formats.MAX_DRAWN:
        terminal.show_board(position, marked)


def summary(result: CheckResult) -> list[str]:
    count, duplicates, noun = len(result.boards), result.duplicates, noun_for(result)
    repeated = ""
    if duplicates:
        repeated = f"; {duplicates} {'is a duplicate' if duplicates == 1 else 'are duplicates'}"
    lines = [f"{result.correct} of {count} {noun}{' is a solution' if count == 1 else 's are solutions'}{repeated}."]
    if left_out := next((verdict.left_out for verdict in result.boards if verdict.left_out), ()):
        lines.append(f"The table has no column for {', '.join(left_out)}, so a solver found values that fit.")
    if not result.complete:
        return [*lines, "Incomplete: the check was cut short."]
    if result.total is not None:
        lacking = result.total - result.distinct
        ending = f"{lacking or 'none'} {'are' if lacking > 1 else 'is'} missing"
        lines.append(f"The file has {result.distinct} of {result.total} solutions: {ending}.")
    elif result.missing is not None:
        lines.append(f"More than {MAX_MISSING} solutions are missing.")
    return lines


def as_json(result: CheckResult) -> dict[str, object]:
    missing = result.missing
    return {
        **{key: getattr(result, key) for key in ("ok", "complete", "correct", "duplicates", "total")},
        "boards": [
            {"line": each.line, "faults": each.faults, "repeats": each.repeats}
            | ({"left_out": each.left_out} if each.left_out else {})
            | ({"broken": each.broken, **places_as_json(each.broken)} if each.broken else {})
            for each in result.boards
        ],
        "missing": list(map(missing.name, missing.squares))
        if isinstance(missing, Position)
        else missing and missing.as_json(),
    }
