"""A trace as text, and as a page."""

from os import PathLike
from pathlib import Path

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.model import Model
from cp_queens.questions.trace import Trace
from cp_queens.views.narration import Narrator
from cp_queens.views.replay.page import page


class Replay(Trace):
    """`str` gives the steps of each search, and a notebook plays them."""

    @property
    def narrators(self) -> list[Narrator]:
        return [Narrator(self.model, run) for run in self.runs]

    def html(self) -> str:
        """The page, which works offline."""
        require_board(self.model)
        return page(self.model, self.runs)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(self.html(), encoding="utf-8")

    def __str__(self) -> str:
        return "\n\n".join(
            "\n".join([narrator.title, *(line for _, line in narrator.lines()), narrator.summary()])
            for narrator in self.narrators
        )


def require_board(model: Model) -> None:
    if model.board is None:
        raise ModelError(
            f"a replay page needs a board, and the model {model.name!r} has none; its steps can be printed"
        )
