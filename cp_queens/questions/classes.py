"""The symmetries of a model's solutions, for `effect`: those of its board, and those that the user gives."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any

from cp_queens.inputs.user_code import describe_error
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.modelling.named_values import named_values
from cp_queens.modelling.oracle import fault
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import symmetries
from cp_queens.runtime.deadline import Deadline

Symmetry = Callable[[dict[str, Any]], Mapping[str, object]]
"""Maps the values of a solution, by name, to those of another."""


def board_images(model: Model, solution: Solution) -> Iterator[Solution]:
    """The solutions among its rotations and reflections. The board must show all the variables."""
    board = model.board
    pieces = board.position(solution).pieces
    for move in symmetries(board.rows, board.columns):
        values = board.values([(move(*square), kind) for square, kind in pieces])
        if len(values) == len(model.variables):
            image = model.solution([values[index] for index in range(len(values))])
            if fault(model, image) is None:
                yield image


def with_a_kept_twin(
    model: Model, found: Sequence[Solution], kept: Collection[int], given: Sequence[Symmetry], deadline: Deadline
) -> set[int]:
    """Of all the solutions, by their places: those from which symmetries lead to a kept one."""
    sources = defaultdict[int, list[int]](list)
    costs = [model.objective_in(each) for each in found]
    for images in [*_board_maps(model, found, costs, deadline), *_given_maps(model, found, costs, given, deadline)]:
        for place, image in enumerate(images):
            sources[image].append(place)
    reached, waiting = set(kept), list(kept)
    while waiting:
        waiting += (new := set(sources[waiting.pop()]) - reached)
        reached |= new
    return reached


def _board_maps(
    model: Model, found: Sequence[Solution], costs: Sequence[Objective | None], deadline: Deadline
) -> Iterator[list[int]]:
    """A rotation or reflection counts only if it maps every solution to one with the same objective."""
    if (board := model.board) is None or not board.names <= found[0].declarations.keys():
        return
    boards = [board.position(each).pieces for each in found]
    # Where a board does not decide the other variables, a symmetry must leave those as they are.
    others = [] if len(set(boards)) == len(boards) else [name for name in found[0] if name not in board.names]
    rests: list[Hashable] = [(cost, *map(each.part, others)) for each, cost in zip(found, costs)]
    places = {(frozenset(pieces), rest): place for place, (pieces, rest) in enumerate(zip(boards, rests))}
    for move in symmetries(board.rows, board.columns)[1:] if len(places) == len(found) else ():
        deadline.check()
        moved = {piece: (move(*piece[0]), piece[1]) for piece in set().union(*boards)}
        images = [places.get((frozenset(map(moved.get, pieces)), rest), -1) for pieces, rest in zip(boards, rests)]
        if -1 not in images:
            yield images


def _given_maps(
    model: Model,
    found: Sequence[Solution],
    costs: Sequence[Objective | None],
    given: Sequence[Symmetry],
    deadline: Deadline,
) -> Iterator[list[int]]:
    places = {each.flat: place for place, each in enumerate(found)} if given else {}
    shown = [x for x in model.variables if x.declaration.name in found[0].declarations]
    for number, symmetry in enumerate(given):
        images = []
        for solution, cost in zip(found, costs):
            deadline.check()
            try:
                values = dict(named_values(model, image := symmetry(dict(solution))))
            except (InputError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
                raise InputError(f"symmetries[{number}] fails on {solution}: {describe_error(error)}") from error
            place = places.get(tuple(map(values.get, shown)))  # type: ignore[arg-type]
            if place is None or costs[place] != cost:
                why = "is no solution" if place is None else "has another objective"
                raise InputError(f"symmetries[{number}] maps {solution} to {image!r:.400}, which {why}")
            images.append(place)
        yield images
