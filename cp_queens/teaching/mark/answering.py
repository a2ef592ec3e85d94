"""The submission's own process. It runs the student's code, and answers the judge's questions about the model.

The student's code can change anything in this process, so the judge relies on nothing here.
"""

import operator
import os
import pickle
import tempfile
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, SupportsIndex

import msgspec

from cp_queens.flat.lowering import decomposition
from cp_queens.inputs.gallery import Definition
from cp_queens.inputs.user_code import describe_error
from cp_queens.modelling.axes import label_text
from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.errors import InputError, LimitError, ModelError
from cp_queens.modelling.expressions import Constraint, Expression, Variable, as_number
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.variables import Declaration
from cp_queens.propagators.on_domains import require_no_answer
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.confinement import Rights, confine
from cp_queens.runtime.processes.programs import TEMPORARY
from cp_queens.runtime.watchdog import enforced
from cp_queens.teaching.mark import messages
from cp_queens.teaching.mark.access import with_own_files
from cp_queens.teaching.mark.forms import FORMS, built_in_kind
from cp_queens.teaching.mark.messages import Built, Declared, Decomposed, Drawn, Failed, Node, Reply, Values, as_values

AHEAD_SECONDS = 0.25
"""How long it may take to try values that no solver has asked for yet."""


class Answering:
    """A question is the name of a method, and then its arguments."""

    def __init__(self) -> None:
        self._is_confined, self._looks_ahead = False, True
        self._nodes: list[Expression] = []
        self._numbers: dict[Expression, int] = {}

    def __call__(self, question: Sequence[Any]) -> bytes:
        name, *arguments = question
        try:
            return msgspec.json.encode(Reply(getattr(self, name)(*arguments)), enc_hook=_plain)
        except BaseException as error:
            failure = Failed(self._described(error), "limit" if isinstance(error, LimitError) else "error")
            return msgspec.json.encode(Reply(failure=failure))

    def _described(self, error: BaseException) -> str:
        text, cause = _printable(describe_error(error)), error
        while isinstance(cause, InputError) and cause.__context__:
            cause = cause.__context__
        if isinstance(cause, EOFError):
            return f"{text}; a submission cannot ask for input"
        if self._is_confined and isinstance(cause, PermissionError | ModuleNotFoundError):
            return f"{text}; a submission can use only its own files and the installed libraries"
        return text

    def settle(self, path: Path, folder: Path, rights: Rights | None, hidden: Collection[Path]) -> bool:
        """Take the temporary folder, and give up all other rights. No code of the student has run yet."""
        tempfile.tempdir = str(folder)
        os.environ.update(dict.fromkeys(TEMPORARY, str(folder)))
        if rights is not None:
            confine(with_own_files(rights, path, hidden))
            os.environ["HOME"], self._is_confined = str(folder), True
        return True

    def load(self, path: Path) -> list[str]:
        """Run the file. Returns the parameters of `build` that have no default."""
        self._definition = Definition.load(path)
        return [name for name, each in self._definition.keys.items() if each.default is each.empty]

    def build(self, n: int | None, has_sizes: bool, packed: bytes) -> Built:
        definition, (given, defaults) = self._definition, pickle.loads(packed)
        taken = {name: value for name, value in given.items() if name in definition.keys or definition.takes_any_key}
        arguments = {**defaults, **taken}
        if n is not None and definition.size_parameter(arguments) is None:
            if has_sizes:
                raise ModelError("build() must take the size as its first parameter, as in `def build(n):`")
            n = None
        return self.described(definition.model(n, arguments))

    def described(self, model: Model) -> Built:
        self._nodes, self._numbers = [], {}
        board, number = model.board, self._numbers.__getitem__
        cells = [] if board is None else list(map(as_number, board.cells.flat))
        aims, searched = [goal.expression for goal in model.goals], [x for each in model.phases for x in each.variables]
        return Built(
            list(map(_declared, model.declarations.values())),
            self._new_nodes([*model.constraints, *aims, *searched, *cells]),
            [(number(each), model.name_of(each)) for each in model.constraints],
            [(number(goal.expression), goal.maximizing) for goal in model.goals],
            [(list(map(number, each.variables)), each.order, each.values) for each in model.phases],
            Drawn(board.cells.shape, list(map(number, cells)), board.columns) if board else None,
            {} if board is None else {value: str(glyph) for value, glyph in board.glyphs.items()},
        )

    def _new_nodes(self, roots: Iterable[Expression]) -> list[Node]:
        """Number the nodes that were not sent before, each after its terms."""
        found = []
        for root in roots:
            for node in () if root in self._numbers else bottom_up(root, self._numbers.__contains__):
                found.append(_as_data(node, [self._numbers[term] for term in node.operands]))
                self._numbers[node] = len(self._nodes)
                self._nodes.append(node)
        return found

    # Questions about a constraint that has code of its own

    def text(self, number: int) -> str:
        return _printable(str(self._nodes[number]))

    def holds(self, number: int, values: Sequence[int], ahead: Sequence[Sequence[int]]) -> tuple[bool, str]:
        """Whether a node holds for the values. Then 0 or 1 for each row of `product(*ahead)`, or ? on an error."""
        value_given, truths = self._nodes[number].value_given, []
        answer = bool(value_given(list(values)))
        if ahead and self._looks_ahead:
            self._looks_ahead = False  # it stays so if the code is slow, or never ends for some values
            with suppress(TimeoutError), enforced(Deadline(AHEAD_SECONDS), within=None):
                for row in product(*ahead):
                    try:
                        truths.append("1" if value_given(list(row)) else "0")
                    except (Exception, SystemExit):
                        truths.append("?")
                self._looks_ahead = True
        return answer, "".join(truths)

    def decompose(self, number: int) -> Decomposed | None:
        if (whole := decomposition(self._nodes[number], lambda: None)) is None:
            return None
        return Decomposed(self._new_nodes([whole]), self._numbers[whole])

    def propagate(self, number: int, values: Sequence[Sequence[int]]) -> list[Values] | None:
        """The values that are left for each term, or None if the propagator fails."""
        node = self._nodes[number]
        domains = list(map(Domain, node.operands, values))
        try:
            require_no_answer(node, node.propagate(domains))  # type: ignore[func-returns-value]
        except Failure:
            return None
        return [as_values(each.values) for each in domains]


def _declared(array: Declaration) -> Declared:
    domains = list(map(as_values, array.domains or [array.domain]))
    axes = {str(axis.name): list(map(label_text, axis.labels)) for axis in array.axes}
    return Declared(array.name, array.shape, domains, array.boolean, _spelled(array.labels), axes)


def _as_data(node: Expression, terms: list[int]) -> Node:
    if isinstance(node, Variable):
        return Node(messages.VARIABLE, [], node.index, None)
    if kind := built_in_kind(type(node)):
        return Node(kind.__name__, terms, FORMS[kind].data(node), _spelled(getattr(node, "_labels", None)))
    if not isinstance(node, Constraint):
        raise ModelError(f"{type(node).__name__} has code of its own, so it must be a subclass of Constraint")
    has_propagator = type(node).propagate is not Constraint.propagate
    return Node(messages.OWN_PROPAGATOR if has_propagator else messages.OWN_CODE, terms, None, None)


def _spelled(labels: Any) -> Any:
    return None if labels is None else list(map(spelled, labels))


def _plain(value: SupportsIndex | str) -> int | str:
    """NumPy has its own integers and strings."""
    return "".join(value) if isinstance(value, str) else operator.index(value)


def _printable(text: str) -> str:
    return text[: messages.MAX_TEXT].encode(errors="backslashreplace").decode()
