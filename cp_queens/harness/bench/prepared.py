"""An instance is built once, so that every solver and every repeat gets the same model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cp_queens.harness.bench.fingerprint import digest, file_digests, model_fingerprint
from cp_queens.harness.bench.grid import Instance
from cp_queens.harness.bench.records import instance_name
from cp_queens.inputs.own_modules import loads
from cp_queens.inputs.published import published_count
from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.questions.over import projection
from cp_queens.runtime.processes.workers import pack

MAX_ERRORS = 20


class HasObjectiveError(ModelError):
    """A count was asked of a model with an objective, with no word on which solutions to count."""


@dataclass(frozen=True)
class Prepared:
    packed: bytes
    fingerprint: str
    published: int | None
    maximizing: bool | None
    """None unless the runs look for an optimum."""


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
    return Prepared(
        pack(model, instance.model),
        digest([model_fingerprint(model), over, question.optimal, *file_digests(modules)]),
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


def _senses(model: Model) -> Any:
    return tuple(goal.maximizing for goal in model.goals) if len(model.goals) > 1 else model.maximizing
