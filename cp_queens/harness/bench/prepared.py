"""An instance is built once, so that every solver and every repeat gets the same model."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter

from cp_queens.harness.bench.fingerprint import digest, file_digests, model_fingerprint
from cp_queens.harness.bench.grid import Instance
from cp_queens.harness.bench.records import instance_name
from cp_queens.inputs.own_modules import loads
from cp_queens.inputs.published import published_count
from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.questions.over import projection
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.portable import portable, takes_tables

MAX_ERRORS = 20


class HasObjectiveError(ModelError):
    """A count was asked of a model with an objective, with no word on which solutions to count."""


@dataclass(frozen=True)
class Prepared:
    instance: Instance
    packed: bytes | None
    """The model as data, for another process; or None if the user's code in it could not become data."""
    with_code: Model | None
    """The model itself, if it has a user's code."""
    tabulating_seconds: float
    own_fingerprint: str
    fingerprint: str
    published: int | None
    maximizing: bool | tuple[bool, ...] | None
    """A tuple for ranked objectives. None unless the runs look for an optimum."""

    def packed_for(self, solver: Solver) -> bytes | None:
        """None if the run must stay in this process. A table is no fair test of a solver that would call the code."""
        return self.packed if self.with_code is None or takes_tables(solver) else None

    def for_this_process(self) -> Model:
        """To build another instance may have changed what the user's code reads. Then this one is built again."""
        assert self.with_code is not None
        return self.with_code if model_fingerprint(self.with_code) == self.own_fingerprint else self.instance.build()


def prepare(instance: Instance) -> Prepared:
    earlier = loads()
    model, question = instance.build(), instance.question
    modules = {file for name, load in loads().items() if name not in earlier for file in load.files()}
    if question.task == "count" and model.objective is not None and question.optimal is None:
        raise HasObjectiveError(
            "this model has an objective: say --task solve to find the best solution, "
            "or else --optimal or --no-optimal to count the best solutions or all"
        )
    _, over = projection(model, question.over)
    own, start = model_fingerprint(model), perf_counter()
    packed, has_code = portable(model, model, Deadline(question.time_limit))
    seconds = perf_counter() - start if has_code else 0.0
    # The tables show a change in anything that the code reads, such as a file.
    tables = [model_fingerprint(pickle.loads(packed))] if packed and has_code else []
    return Prepared(
        instance,
        packed,
        model if has_code else None,
        seconds,
        own,
        digest([own, over, question.optimal, *file_digests(modules), *tables]),
        published_count(model) if over is None else None,
        _senses(model) if question.task == "solve" and model.objective is not None else None,
    )


def prepare_each_kind(instances: Sequence[Instance]) -> dict[Instance, Prepared]:
    """Bad input should show before the first run, and not an hour later. So build the smallest of each kind now."""
    kinds: dict[object, Instance] = {}
    for instance in sorted(instances, key=lambda instance: instance.n):
        kinds.setdefault((instance.task, instance.model, instance.board, instance.params), instance)
    prepared, errors = {}, dict[str, tuple[Instance, InputError]]()
    for instance in kinds.values():
        try:
            prepared[instance] = prepare(instance)
        except InputError as error:
            errors.setdefault(str(error), (instance, error))
            if len(kinds) == 1:
                raise
            if len(errors) == MAX_ERRORS:
                break
    if errors:
        lines = [f"{instance_name(instance.fields)}: {error}" for instance, error in errors.values()]
        raise type(next(iter(errors.values()))[1])("\n".join(lines))
    return prepared


def _senses(model: Model) -> bool | tuple[bool, ...]:
    return tuple(goal.maximizing for goal in model.goals) if len(model.goals) > 1 else model.maximizing
