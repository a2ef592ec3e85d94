"""An explanation as sentences, as a table of squares, as a picture and as JSON."""

from collections.abc import Sequence
from dataclasses import replace

from cp_queens.modelling.board import clue
from cp_queens.modelling.places import places_as_json, with_places
from cp_queens.modelling.squares import Position, file_name
from cp_queens.questions.explain.explaining import Explanation
from cp_queens.views.svg import board_svg

MAX_LISTED = 64
COLD, HOT, UNUSED = (255, 247, 222), (240, 140, 40), "#d5d5d5"


def sentences(explanation: Explanation) -> list[str]:
    """What was found, one line at a time. The members of a conflict are indented."""
    if explanation.satisfiable is None:
        return ["Incomplete: whether there is a solution is unknown."]
    return _about_solutions(explanation) if explanation.satisfiable else _about_conflict(explanation)


def _about_conflict(explanation: Explanation) -> list[str]:
    members = [f"  {with_places(member)}" for member in explanation.conflict]
    if not explanation.complete:
        caveat = "Incomplete: these conflict, but some of them may not be needed:"
        return ["There is no solution.", caveat if members else "Incomplete: no conflict was found yet.", *members]
    if reason := explanation.reason:
        return [f"There is no solution: {reason}."]
    given = " under the puzzle's rules" if explanation.model.rule_count and not explanation.rules_conflict else ""
    opening = "There is no solution."
    if explanation.rules_conflict:
        opening = "There is no solution: the puzzle's own rules conflict."
    if len(members) == 1:
        return [opening, f"This cannot hold{given}:", *members]
    return [
        opening,
        f"These {len(members)} cannot all hold{given}, but without any one of them the rest can:",
        *members,
    ]


def _about_solutions(explanation: Explanation) -> list[str]:
    noun = "best solution" if explanation.only_best else "solution"
    count = f"{explanation.count} {noun}{'' if explanation.count == 1 else 's'}"
    opening = f"There {'is' if explanation.count == 1 else 'are'} {count}."
    if not explanation.complete:
        opening = f"Incomplete: stopped after {count}. There may be more, so each count is a lower bound."
        if not explanation.settled:
            return [opening]
        opening += " What is forced and what is impossible is proved."
    if explanation.usage or (explanation.impossible and explanation.count > 1):
        return [opening, _listing("Forced", explanation.forced), _listing("Impossible", explanation.impossible)]
    return [opening, _listing("Forced", explanation.forced)]


def _listing(title: str, items: Sequence[str]) -> str:
    more = f" and {len(items) - MAX_LISTED} more" if len(items) > MAX_LISTED else ""
    return f"{title}: {', '.join(items[:MAX_LISTED]) or 'none'}{more}."


def counts(explanation: Explanation) -> list[str]:
    """How many solutions use each square, laid out as the board; without a board, each value of each variable."""
    if not explanation.usage:
        return [
            f"{name}: {', '.join(f'{value} in {times[value]}' for value in sorted(times))}"
            for name, times in explanation.values.items()
        ]
    board, blocked = explanation.model.board, explanation.model.position().blocked
    cells = {square: "#" if square in blocked else used for square, used in explanation.usage.items()}
    rows = [[board.rows - r, "|", *(cells[r, c] for c in range(board.columns))] for r in range(board.rows)]
    rows.append(["", "", *map(file_name, range(board.columns))])
    margin, width = len(str(board.rows)), max(len(str(cell)) for row in rows for cell in row[2:])
    return [f"{rank:>{margin}} {bar:1} " + " ".join(f"{cell:>{width}}" for cell in row) for rank, bar, *row in rows]


def conflict_position(explanation: Explanation) -> Position | None:
    """The board with only the clues of the conflict, if it has any."""
    constraints = [c for member in explanation.conflict for c in member.constraints if clue(c)]
    return explanation.model.keeping(constraints).position() if constraints and explanation.model.board else None


def picture(explanation: Explanation) -> str | None:
    """SVG of the conflict's clues, or a heat map of the solutions. None if there is nothing to draw on a board."""
    if not explanation.usage:
        if (position := conflict_position(explanation)) is None:
            return None
        return board_svg(position, lines=zip(position.squares, position.squares[1:]) if explanation.reason else ())
    position, most = explanation.model.position(), max(explanation.usage.values())
    forced = [square for square, used in explanation.usage.items() if used == explanation.count]
    if explanation.complete and len(position.glyphs) == 1:
        position = replace(position, pieces=tuple((square, min(position.glyphs)) for square in forced))
    taken = position.blocked | set(position.squares)
    return board_svg(
        position,
        fills={square: _heat(used / most) if used else UNUSED for square, used in explanation.usage.items()},
        labels={square: used for square, used in explanation.usage.items() if square not in taken},
    )


def _heat(share: float) -> str:
    return "#" + "".join(f"{round(cold + (hot - cold) * share):02x}" for cold, hot in zip(COLD, HOT))


def as_json(explanation: Explanation) -> dict[str, object]:
    board, usage = explanation.model.board, explanation.usage
    return {
        **{
            key: getattr(explanation, key)
            for key in ("solver", "satisfiable", "complete", "settled", "seconds", "reason")
        },
        "conflict": [member.text for member in explanation.conflict],
        **places_as_json(explanation.conflict),
        "count": explanation.count,
        "usage": [[usage[r, c] for c in range(board.columns)] for r in range(board.rows)] if usage else None,
        "forced": explanation.forced,
        "impossible": explanation.impossible,
        "values": explanation.values,
    }
