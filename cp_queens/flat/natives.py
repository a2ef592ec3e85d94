"""How a back end declares the global constraints that it has a form of its own for."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from cp_queens.modelling.expressions import Expression, kind_of

Post = TypeVar("Post", bound=Callable[[Any, Any], Any])


class _Form(NamedTuple):
    post: Callable[[Any, Any], Any]
    when: Callable[[Any], object]


class Natives:
    """One back end's forms. It starts with those of `inherited`. Any other constraint is decomposed."""

    def __init__(self, inherited: "Natives | None" = None) -> None:
        self._forms: dict[type | None, _Form] = dict(inherited._forms) if inherited else {}

    def form(self, kind: type, when: Callable[[Any], object] = lambda constraint: True) -> Callable[[Post], Post]:
        """Marks a function `post(translation, constraint)`. `when` tells which constraints of the kind it takes."""

        def register(post: Post) -> Post:
            self._forms[kind] = _Form(post, when)
            return post

        return register

    def takes(self, constraint: Expression) -> bool:
        return constraint in self and bool(self._forms[kind_of(constraint)].when(constraint))

    def __contains__(self, constraint: Expression) -> bool:
        """A flat model holds a global constraint only if it was taken, so there this test is enough."""
        return kind_of(constraint) in self._forms

    def post(self, translation: Any, constraint: Expression) -> Any:
        return self._forms[kind_of(constraint)].post(translation, constraint)
