"""A submission as the judge sees it: another process, whose answers are data that may be anything."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, cast

import msgspec

from cp_queens.modelling.arrays import Array
from cp_queens.modelling.board import Board
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import Constraint, Expression, Sum
from cp_queens.modelling.labels import Labels
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import nest
from cp_queens.runtime.processes.workers import pack
from cp_queens.teaching.mark import messages
from cp_queens.teaching.mark.forms import BY_NAME
from cp_queens.teaching.mark.messages import Built, Declared, Decomposed, Node, Reply, from_values
from cp_queens.teaching.mark.own_code import OwnCode, OwnPropagator


class Submission:
    """`ask` sends a question to an `Answering`, and returns its bytes."""

    def __init__(self, path: Path, ask: Callable[[Sequence[object]], bytes]) -> None:
        self.path, self._ask = path, ask
        self._needed: list[str] = []
        self._model, self._nodes = Model(), list[Expression]()

    def ask(self, kind: Any, *question: object) -> Any:
        """The answer has this type, or is None."""
        try:
            reply = _decoder(kind).decode(self._ask(question))
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise ModelError("its process sent something that does not describe a model") from None
        if (failure := reply.failure) is not None:
            raise (LimitError if failure.kind == "limit" else ModelError)(failure.message[: messages.MAX_TEXT])
        return reply.answer

    def load(self) -> None:
        self._needed = self.ask(list[str], "load", self.path)

    def build(
        self, n: int | None, has_sizes: bool, given: Mapping[str, object], defaults: Mapping[str, object]
    ) -> Model:
        """The submission learns only those of the reference's defaults that it needs."""
        needed = {name: value for name, value in defaults.items() if name in self._needed}
        return self.rebuilt(self.ask(Built, "build", n, has_sizes, pack((given, needed), "the data")))

    def rebuilt(self, built: Built) -> Model:
        """The model, made again with the calls that a user has."""
        model, nodes = self._model, self._nodes = Model(), list[Expression]()
        for each in built.declarations:
            _declare(model, each)
        self._add(built.nodes)
        for name, group in groupby(built.constraints, key=lambda each: each[1]):
            model.add([cast(Constraint, nodes[number]) for number, _ in group], name=name)  # `add` checks them
        match built.goals:
            case [(number, True)]:
                model.maximize(nodes[number])
            case [(number, False)]:
                model.minimize(nodes[number])
            case [_, *_]:
                model.minimize(*(Sum.weighted([(-1 if up else 1, nodes[number])]) for number, up in built.goals))
        for numbers, order, values in built.phases:
            model.branch([nodes[number] for number in numbers], order, values)
        if (board := built.board) is not None:
            cells = Array([nodes[number] for number in board.cells]).reshape(board.shape)
            if len(board.shape) == 1:
                model.board = Board.of_columns(cells, columns=board.columns)
            else:
                model.board = Board.of_squares(cells, built.glyphs)
        return model

    def decomposition(self, number: int) -> Expression | None:
        if (found := self.ask(Decomposed, "decompose", number)) is None:
            return None
        self._add(found.nodes)
        return self._nodes[found.root]  # type: ignore[no-any-return]

    def _add(self, nodes: Sequence[Node]) -> None:
        for each in nodes:
            self._nodes.append(self._node(each, [self._nodes[number] for number in each.terms]))

    def _node(self, node: Node, terms: list[Expression]) -> Expression:
        if node.kind == messages.VARIABLE:
            return self._model.variables[msgspec.convert(node.data, int)]
        if node.kind in (messages.OWN_CODE, messages.OWN_PROPAGATOR):
            return (OwnCode if node.kind == messages.OWN_CODE else OwnPropagator)(terms, self, len(self._nodes))
        form = BY_NAME[node.kind]
        made = form.make(terms, *msgspec.convert(node.data, form.types))
        if node.labels is not None:
            are_shared = any(isinstance(each, str) for each in node.labels)
            vars(made)["_labels"] = _labels(node.labels) if are_shared else list(map(_labels, node.labels))
        return made


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Reply[Any]]:
    return msgspec.json.Decoder(Reply[kind])


def _labels(names: Any) -> Labels | None:
    return None if names is None else Labels.of(names, "a constraint")


def _declare(model: Model, declared: Declared) -> None:
    name, shape, domains = declared.name, declared.axes or declared.shape, list(map(from_values, declared.domains))
    if declared.labels is not None:
        model.enum_vars(name, shape, declared.labels)
    elif declared.is_boolean:
        model.bool_vars(name, shape)
    else:
        model.int_vars(name, shape, domains[0] if len(domains) == 1 else nest(domains, declared.shape))
