"""The order of the passes that rewrite a form."""

from collections.abc import Callable

from cp_queens.flat.form import Check, Form
from cp_queens.flat.simplify.merging import merge
from cp_queens.flat.simplify.narrowing import narrow
from cp_queens.flat.simplify.normal_form import NormalForm

MAX_ROUNDS = 3
"""A pass can give the others more to do. Later rounds find little, and each takes as long as the first."""

Listener = Callable[[str, Form], object]
"""It is told the name of each pass, and the form after it."""


def simplified(form: Form, check: Check, listener: Listener) -> tuple[Form, NormalForm]:
    """The form that is left, and what rewrites a later expression so that it shares the nodes of that form."""
    for rounds_left in reversed(range(MAX_ROUNDS + 1)):
        normal = NormalForm(form, check)
        listener("normal form", before := normal.rewritten())
        if not rounds_left:
            break
        listener("narrowing", form := narrow(before, check))
        listener("merging", form := merge(form, check))
        if form is before:
            break
    return before, normal
