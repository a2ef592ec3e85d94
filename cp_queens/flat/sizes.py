"""What a back end tells the estimate: its limit, and how large each kind of piece is at least in its translation."""

from collections.abc import Sequence

from cp_queens.modelling.errors import LimitError


class Sizes:
    """A length is the number of values in a variable's domain. Too small a size is safe, and too large a one is not."""

    limit: int
    gate: int
    """A literal for the conjunction of two others."""
    translates_unused_terms = False
    """Whether a conjunction is translated even where a sum gives it the weight 0."""

    def comparisons(self, count: int, overlap: int, longest: int) -> int:
        """Comparisons of two variables, each of which must hold when a literal does.

        For `overlap` values of either variable, the other variable decides whether a comparison holds.
        """
        raise NotImplementedError

    def addition(self, lengths: Sequence[int], span: int) -> int:
        """A bound on a weighted sum of three or more variables, whose least and largest values differ by `span`."""
        return 0

    def product(self, lengths: Sequence[int]) -> int:
        """The product of two variables."""
        return 0

    def row(self, columns: int) -> int:
        """A row of a table that must hold."""
        return int(columns > 2)

    def refusal(self) -> LimitError:
        raise NotImplementedError
