"""What all checks share. A check raises `Mistake` at the first thing that is wrong, and `checking` shows it."""

import copy
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any

from IPython.display import display

from cp_queens import InputError
from marking import verdict


class Mistake(Exception):
    """Ends a check. `checking` shows the message, and then the picture if there is one."""

    def __init__(self, message: str, picture: object = None) -> None:
        super().__init__(message)
        self.picture = picture


def require(condition: object, otherwise: str, picture: object = None) -> None:
    if not condition:
        raise Mistake(otherwise, picture)


def code(text: object) -> str:
    return f"`` {' '.join(str(text).split())} ``"


def _block(text: object) -> str:
    """Text of several lines keeps its layout."""
    return f"\n\n```\n{text}\n```" if "\n" in str(text) else code(text)


def spell(assignment: Mapping[Any, Any]) -> str:
    return code(", ".join(f"{variable} = {value}" for variable, value in assignment.items()))


def is_whole(answer: Any) -> bool:
    return isinstance(answer, Real) and not isinstance(answer, bool) and answer % 1 == 0


def line_between(one: tuple[int, int], other: tuple[int, int]) -> str | None:
    """The line on which two queens of different rows attack each other."""
    if one[1] == other[1]:
        return "column"
    return "diagonal" if abs(one[0] - other[0]) == abs(one[1] - other[1]) else None


@contextmanager
def checking() -> Iterator[None]:
    """A `Mistake` becomes a verdict. So does an error in the student's code, with the line that led to it."""
    try:
        yield
    except Mistake as mistake:
        verdict(False, str(mistake))
        if mistake.picture is not None:
            display(mistake.picture)
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        own = [(frame, line) for frame, line in frames if _is_students(frame)]
        place = f" at {code(traceback.StackSummary.extract(own)[-1].line)}" if own else ""
        case = "".join(f"{note} " for note in getattr(error, "__notes__", ()))
        if isinstance(error, KeyError) and error.args and hasattr(error.args[0], "domain"):
            verdict(False, f"Your code needs the value of {code(error.args[0])}{place}, but it has no value yet.")
        elif isinstance(error, InputError):
            verdict(False, f"{case}The toolkit refuses your answer{place}: {_block(error)}")
        else:
            verdict(False, f"{case}Your code raises an error{place}: {_block(f'{type(error).__name__}: {error}')}")


def _is_students(frame: Any) -> bool:
    """Whether this is a named function of the notebook. The check's own code has names such as `<module>`."""
    return frame.f_globals.get("__name__") == "__main__" and not frame.f_code.co_qualname.startswith("<")


def call(function: Callable, *arguments: Any) -> tuple[Any, str]:
    """The result of the student's function, and a text that says what was called and what it gave."""
    text = f"`{function.__name__}({', '.join(map(repr, arguments))})`"
    try:
        result = function(*copy.deepcopy(arguments))
    except Exception as error:
        error.add_note(f"The check calls {text}.")
        raise
    return result, f"{text} gives `{result if isinstance(result, Real) else repr(result)}`"


def same_numbers(function: Callable, cases: Sequence[tuple], mistakes: Mapping[str, Callable], advice: str) -> None:
    """Each case is the arguments of the student's function, and then the number that it must return.

    `mistakes` has a message for each of some wrong functions. The message is shown only if the student's function
    agrees with that one on every case. Otherwise `advice` is shown.
    """
    calls = [call(function, *case[:-1]) for case in cases]
    for case, (answer, gives) in zip(cases, calls):
        require(isinstance(answer, Real), f"{gives}. It must return a number.")
        if answer != case[-1]:
            answers = [answer for answer, _ in calls]
            fitting = (why for why, wrong in mistakes.items() if [wrong(*each[:-1]) for each in cases] == answers)
            raise Mistake(f"{gives}, but the right number is {case[-1]}. {next(fitting, advice)}")
    verdict(True, "")
