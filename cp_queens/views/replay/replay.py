"""A trace as text, and as a page."""

from os import PathLike
from pathlib import Path

from cp_queens.inputs.writing import write_file
from cp_queens.modelling.display import displayed
from cp_queens.teaching.trace.tracing import Trace
from cp_queens.views.narration.story import Narrator, narrator, verdict
from cp_queens.views.replay.page import page


@displayed
class Replay(Trace):
    """`str` gives the steps of each search, and a notebook plays them."""

    @property
    def narrators(self) -> list[Narrator]:
        return [narrator(self.model, run) for run in self.runs]

    @property
    def verdict(self) -> str:
        """Which run wins, if there are several."""
        return verdict(self.narrators)

    def html(self) -> str:
        """The page, which works offline."""
        return page(self.model, self.narrators)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page to a file."""
        write_file(Path(path), self.html())

    def text(self, revisions: bool = False) -> str:
        """With `revisions`, each revision or unit propagation has a line."""
        runs = (
            [each.title, each.about, *(line for _, line in each.lines(revisions)), each.summary()]
            for each in self.narrators
        )
        return "\n\n".join("\n".join(filter(None, lines)) for lines in [*runs, [self.verdict]] if any(lines))

    def __str__(self) -> str:
        return self.text()
