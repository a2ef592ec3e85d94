"""The words for a wrong model: one solution that shows the fault, and the constraint that it breaks."""

from collections.abc import Mapping

from cp_queens.harness.compare.against import OUTSIDE, constraints_needed
from cp_queens.modelling.expressions import Constraint, Expression, shown
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.solution import Solution, nest
from cp_queens.modelling.squares import Position
from cp_queens.questions.explain.faults import faults
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.key import Answer, Key
from cp_queens.teaching.mark.trial import Trial

MAX_VALUES_TEXT = 400
MAX_DOMAIN = 1000


def added(trial: Trial) -> str:
    key = trial.key
    answer = min(trial.extra, key=lambda each: _outside(key, each) is not None)
    solution = trial.asker.one(trial.view.given(trial.pins(answer)))
    assert solution is not None
    if (outside := _outside(key, answer)) is not None:
        cell, term = outside, trial.reading.terms[outside]
        values = _listing({x.name: shown(solution[x], x.labels) for x in term.scope})
        if len(term.scope) > 1:
            chosen = [x.name for x in term.scope if solution[x]]
            values = f"{' and '.join(chosen)} together" if chosen else f"none of {term.scope[0]} to {term.scope[-1]}"
            return f"your model allows a solution with {shorten(values, 200)}, but {_place(key, cell)} needs one value"
        return f"your model allows {_own_values(trial, solution)}, but {values} is not a possible value"
    position = _position(key, answer)
    clash = None if position is None else next(faults(key.model, position.pieces), None)
    why = clash.text if clash else f"that {_why_not(key.model, trial.key_pins(answer), trial.asker)}"
    return f"your model allows {_values(trial, answer, solution)}, but {why}"


def lost(trial: Trial) -> str:
    answer = trial.lost[0]
    pins = [trial.reading.terms[cell] == value for cell, value in zip(trial.key.cells, answer)]
    why = _why_not(trial.model, pins, trial.asker)
    # A model that has only the pins and the submission's domains shows the answer in the submission's own terms.
    solution = trial.asker.one(trial.model.without_objective().keeping(pins))
    return f"{_values(trial, answer, solution)} is a solution, but in your model it {why}"


def mispriced(trial: Trial) -> str:
    answer, key = trial.mispriced[0], trial.key
    pins = [trial.reading.terms[cell] == value for cell, value in zip(key.cells, answer)]
    mine, theirs = trial.asker.one(trial.model.given(pins)), trial.asker.one(key.model.given(trial.key_pins(answer)))
    assert mine is not None and theirs is not None
    return (
        f"the objective is wrong: for {_values(trial, answer, mine)}, your model {_aim(trial.model, mine)}, "
        f"and the right model {_aim(key.model, theirs)}"
    )


def _why_not(model: Model, pins: list[Constraint], asker: Asker) -> str:
    """The first constraint that rules out the pins; for `AllDifferent`, with two terms that are equal."""
    plain = model.without_objective()
    if not (needed := constraints_needed(plain, pins, asker.one)):
        return next((f"lies outside the domain of {pin.scope[0]}" for pin in pins if _is_impossible(pin)), OUTSIDE)
    *earlier, broken = plain.constraints[:needed]
    if type(broken) is AllDifferent and broken.except_ is None:
        solution, first = asker.one(plain.keeping([*pins, *earlier])), dict[int, Expression]()
        for term in broken.operands if solution is not None else ():
            if (other := first.setdefault(solution[term], term)) is not term:  # type: ignore[index]
                return f"breaks {plain.describe(broken)}, because {other} equals {term}"
    return f"breaks {plain.describe(broken)}"


def _is_impossible(pin: Constraint) -> bool:
    """Whether the constraint is about one variable, and holds for none of its values."""
    if len(pin.scope) != 1 or len((x := pin.scope[0]).domain) > MAX_DOMAIN:
        return False
    return not any(pin.evaluate({x: value}) for value in x.domain)


def _aim(model: Model, solution: Solution) -> str:
    return f"{'maximises' if model.maximizing else 'minimises'} a value of {solution[model.objective]}"


def _outside(key: Key, answer: Answer) -> Expression | None:
    """The first cell with a value that the reference has nowhere in that part."""
    values = iter(answer)
    cells = ((cell, next(values), part) for part in key.parts for cell in part.cells)
    return next((cell for cell, value, part in cells if value not in part.values), None)


def _place(key: Key, cell: Expression) -> str:
    if not key.parts[0].is_board:
        return str(cell)
    board, i = key.model.board, next(i for i, each in enumerate(key.cells) if each is cell)
    return f"the {board.piece} of rank {board.rows - i}" if board.by_row else board.name(divmod(i, board.columns))


def _position(key: Key, answer: Answer) -> Position | None:
    if not key.parts[0].is_board:
        return None
    board = key.model.board
    if board.by_row:
        pieces = [((row, column), 1) for row, column in enumerate(answer) if 0 <= column < board.columns]
    else:
        pieces = [(divmod(i, board.columns), kind) for i, kind in enumerate(answer) if kind]
    return Position(board.rows, board.columns, tuple(pieces), glyphs=board.glyphs)


def _values(trial: Trial, answer: Answer, solution: Solution | None) -> str:
    """An answer in the submission's variables where those are short; else in the reference's, or as a board."""
    key, position = trial.key, _position(trial.key, answer)
    own = None if solution is None else _own_values(trial, solution)
    is_short = sum(trial.model.declarations[name].size for name in trial.reading.names) <= len(answer) + 1
    if position is not None:
        kinds = position.glyphs if len(position.glyphs) > 1 else {}
        squares = ", ".join(kinds.get(kind, "") + position.name(square) for square, kind in position.pieces)
        board = f"{key.model.board.piece}s on {squares}" if squares else "the empty board"
        return f"{own} ({board})" if own and is_short and len(answer) <= position.rows else f"the board with {board}"
    if own and is_short:
        return own
    labelled = iter(shown(value, getattr(cell, "labels", None)) for cell, value in zip(key.cells, answer))
    parts = {part: [next(labelled) for _ in part.cells] for part in key.parts}
    return _listing({part.name: nest(flat, part.shape) if part.shape else flat[0] for part, flat in parts.items()})


def _own_values(trial: Trial, solution: Solution) -> str:
    return _listing(solution.project(trial.reading.names).as_json())


def _listing(values: Mapping[str, object]) -> str:
    return shorten(", ".join(f"{name} = {value}" for name, value in values.items()), MAX_VALUES_TEXT)
