"""What Python and NumPy are told when they ask a term for a value that it does not have yet."""

import sys
from typing import NoReturn

from cp_queens.modelling.errors import ModelError, OperandError
from cp_queens.modelling.notation import NO_TRUTH_VALUE

NO_TRUTH_IN_PANDAS = (
    "pandas needs True or False here, but a term has no value yet. For df.slot == 0, write "
    "df.slot.map(lambda v: v == 0); for df.a < df.b, write df.a.combine(df.b, lambda p, q: p < q)"
)


class Unknown:
    """A term, or an array of terms."""

    __pandas_priority__ = 5000  # so that a Series on the left leaves the operator to us, and we see its labels

    def __bool__(self) -> NoReturn:
        if sys._getframe(1).f_globals.get("__name__", "").startswith("pandas."):
            raise ModelError(NO_TRUTH_IN_PANDAS)  # pandas would take a TypeError for "not equal"
        raise TypeError(NO_TRUTH_VALUE)

    def __index__(self) -> NoReturn:
        vars(self)["_indexed_at"] = _calling_instruction()
        raise self._not_an_index()

    @property
    def __array_interface__(self) -> NoReturn:
        """In `weights[0, x]`, NumPy hides the error of `__index__`, and then asks for this. It shows this error."""
        if vars(self).pop("_indexed_at", None) == _calling_instruction():
            raise self._not_an_index()
        raise AttributeError("__array_interface__")

    def _not_an_index(self) -> OperandError:
        return OperandError(
            f"{self!s:.60} has no value yet. To index a list or a NumPy array with it, "
            "write Element(items, index) or Element(matrix, (row, column))"
        )


def _calling_instruction() -> tuple[int, int]:
    frame = sys._getframe(2)
    return id(frame.f_code), frame.f_lasti
