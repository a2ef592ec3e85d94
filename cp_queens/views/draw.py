"""`draw`: a solution, a position or an unsolved model, as text in any format."""

from typing import get_args

from cp_queens.inputs.boards.instance import Instance
from cp_queens.inputs.plans import plans_as_csv
from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import Position
from cp_queens.teaching.trace.propagation import Domains
from cp_queens.views.formats import Format, document, own_text, require_drawable, variables
from cp_queens.views.pictures.solution import NEEDS, constraints_picture, own_picture


def draw(subject: Solution | Position | Model | Instance | Domains, format: Format = "board") -> str:
    """A solution or a board as text, in one of the formats of `solve --format`. It prints nothing itself.

    A model is drawn unsolved, with its placed and blocked squares. The result of `propagate` is drawn with the
    squares that it has ruled out.

    - `"board"`: a grid of letters. Without a board, the text of the model file's `show`, or else the variables.
    - `"svg"`: a picture of the board, schedule, routes, rectangles or grid. Save it in a file that ends in `.svg`.
    - `"csv"`: the arrays of a solution as a table, as in `Solution.frame`.
    - `"matrix"`, `"pairs"`, `"squares"`, `"fen"`, `"leetcode"` and `"mermaid"`: other notations for a board.
    """
    if format not in get_args(Format):
        raise InputError(f"unknown format {format!r}; choose from {', '.join(get_args(Format))}")
    if format == "csv":
        if not isinstance(subject, Solution):
            raise InputError(f"the csv format takes a solution, not {subject!r:.60}")
        return "".join(plans_as_csv([subject.without_hidden()], is_listing=False))
    if isinstance(subject, Instance):
        subject = subject.position
    if isinstance(subject, Solution):
        if format == "board" and (text := own_text(subject)) is not None:
            return text
        if format == "svg" and (text := own_picture(subject)) is not None:
            return text
        if subject.board is None and format == "svg":
            if (text := constraints_picture(subject)) is None:
                raise ModelError(f"the svg format needs {NEEDS}")
            return text
        if subject.board is None:
            if format != "board":
                raise ModelError(f"the {format} format needs a model with a board")
            return variables(subject)
        subject = subject.board.position(subject)
    if not isinstance(subject, Position | Model | Domains):
        raise InputError(f"draw takes a solution, a board or a model, not {subject!r:.60}")
    position = subject if isinstance(subject, Position) else subject.position()
    require_drawable(position.rows, position.columns, format)
    return "".join(document([position], format)).rstrip("\n")
