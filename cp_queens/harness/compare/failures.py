"""In `compare`, a solver's crash or refusal is a result. Only an error in the model reaches the caller."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cp_queens.inputs.user_code import describe_error, raised_by_constraint
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.questions.session import Session
from cp_queens.runtime.processes import tree


@dataclass
class Failure:
    error: str | None = None
    refused: bool = False


@contextmanager
def failure_of(session: Session) -> Iterator[Failure]:
    """Catch what the solver raises in this block. If it raises nothing, the failure has no `error`."""
    failure, programs = Failure(), tree.owned_children()
    try:
        yield failure
    except (Exception, SystemExit) as error:
        failure.refused = isinstance(error, LimitError)
        if raised_by_constraint(error) or (isinstance(error, InputError) and not failure.refused):
            raise
        failure.error, session.complete = describe_error(error), False
    if not session.complete:  # what the solver left running would slow the next one
        tree.kill(tree.owned_children() - programs)
