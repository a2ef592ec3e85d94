"""Runs the grid: size by size, with the repeats interleaved, reusing what the journal already holds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.puzzles.published import published_count
from cp_queens.questions.bench import machine
from cp_queens.questions.bench.agreement import disagreement
from cp_queens.questions.bench.configurations import Configuration
from cp_queens.questions.bench.fingerprint import digest, model_fingerprint
from cp_queens.questions.bench.grid import Instance
from cp_queens.questions.bench.journal import Journal
from cp_queens.questions.bench.measure import Question
from cp_queens.questions.bench.pool import RunWorkers, module_folders
from cp_queens.questions.bench.records import INSTANCE, Record, grouped, new_record
from cp_queens.questions.bench.worker import Job, pack
from cp_queens.questions.over import projection
from cp_queens.questions.session import require_choice

Progress = Callable[[Record, str | None], object]
"""Told of each record, and of the disagreement that it reveals, if any."""


class Benchmark(list[Record]):
    """A list with one record for each run, and the verdict on them."""

    complete = True
    """False if Ctrl-C stopped it. A run's own time-out is a result, and leaves the benchmark complete."""

    @property
    def disagreements(self) -> list[str]:
        return list(filter(None, map(disagreement, grouped(self, *INSTANCE).values())))

    @property
    def agree(self) -> bool | None:
        """False on any disagreement; otherwise None if a run did not finish."""
        if self.disagreements:
            return False
        return True if self.complete and all(record["status"] == "finished" for record in self) else None


@dataclass(frozen=True)
class Prepared:
    """An instance that has been built, so that every solver and every repeat gets the same model."""

    packed: bytes
    fingerprint: str
    published: int | None


def prepare(instance: Instance, question: Question) -> Prepared:
    model = instance.build()
    if question.task == "count":
        require_choice(model, question.optimal)
    _, over = projection(model, question.over)
    fingerprint = digest([model_fingerprint(model), over, question.optimal])
    return Prepared(pack(model, instance.model), fingerprint, published_count(model) if over is None else None)


@dataclass
class Schedule:
    instances: Sequence[Instance]
    configurations: Sequence[Configuration]
    question: Question
    repeats: int
    workers: int
    progress: Progress | None = None

    def __post_init__(self) -> None:
        self._runs: dict[tuple[Any, ...], list[Record]] = defaultdict(list)
        self._too_slow: set[tuple[str, str]] = set()
        """Each model and solver that timed out on every instance of a size."""
        self._prepared: dict[Instance, Prepared] = {}
        self._shared = {"hardware": machine.hardware(), "versions": machine.versions(), "workers": self.workers}
        # Bad input should show before the first run, and not an hour later: build one instance of each kind.
        kinds: dict[object, Instance] = {}
        for instance in sorted(self.instances, key=lambda instance: instance.n):
            kinds.setdefault((instance.model, instance.board, instance.params), instance)
        for instance in kinds.values():
            self._prepare(instance)
        self._path = module_folders()

    def run(self, journal: Journal) -> Benchmark:
        results = Benchmark()
        try:
            with closing(RunWorkers(self.workers)) as pool:
                for _, group in groupby(sorted(self.instances, key=lambda each: each.n), key=lambda each: each.n):
                    self._run_size(list(group), pool, journal)
        except KeyboardInterrupt:
            results.complete = False
        # In the grid's own order, which does not depend on which run happened to end first.
        places = {configuration.label: place for place, configuration in enumerate(self.configurations)}
        for instance in self.instances:
            results += sorted(self._runs[instance.key], key=lambda run: (places[run["solver"]], run["repeat"]))
        return results

    def _run_size(self, instances: list[Instance], pool: RunWorkers, journal: Journal) -> None:
        for repeat in range(self.repeats):
            for record, outcome in pool.run(self._jobs(instances, repeat, journal)):
                if "bad_input" in outcome:
                    raise InputError(outcome["bad_input"])
                journal.append(record | outcome)
                self._keep(record | outcome)
        records = [record for instance in instances for record in self._runs[instance.key]]
        for (model, solver), runs in grouped(records, "model", "solver").items():
            if all(run["status"] == "timeout" and run["parameter"] is None and run["n"] for run in runs):
                self._too_slow.add((model, solver))
        for instance in instances:
            self._prepared.pop(instance, None)

    def _jobs(self, instances: list[Instance], repeat: int, journal: Journal) -> Iterator[tuple[Record, str, Job]]:
        """One round over a size. The solvers take turns to go first, so that a drifting machine favours none."""
        for place, instance in enumerate(instances):
            turn = (repeat + place) % len(self.configurations)
            for configuration in (*self.configurations[turn:], *self.configurations[:turn]):
                earlier = [run for run in self._runs[instance.key] if run["solver"] == configuration.label]
                if earlier and all(run["status"] != "finished" for run in earlier):
                    continue  # a run that failed has no time to measure again
                record = self._blank(instance, configuration, repeat)
                skipped = (instance.model, configuration.label) in self._too_slow
                if not skipped:
                    prepared = self._prepare(instance)
                    record["fingerprint"] = digest([prepared.fingerprint, configuration.fingerprint])
                    record["published"] = prepared.published
                if (stored := journal.recall(record)) is not None:
                    self._keep(stored)
                elif skipped:
                    journal.append(record)
                    self._keep(record)
                else:
                    job = Job(prepared.packed, configuration.packed, self.question, self._path)
                    yield record, configuration.name, job

    def _prepare(self, instance: Instance) -> Prepared:
        if instance not in self._prepared:
            self._prepared[instance] = prepare(instance, self.question)
        return self._prepared[instance]

    def _blank(self, instance: Instance, configuration: Configuration, repeat: int) -> Record:
        """The record of a run that has not been made."""
        return new_record(
            task=self.question.task,
            **instance.fields,
            solver=configuration.label,
            repeat=repeat,
            status="skipped",
            time_limit=self.question.time_limit,
            memory_limit_mb=self.question.memory_limit_mb,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            **self._shared,
        )

    def _keep(self, record: Record) -> None:
        runs = self._runs[tuple(record[key] for key in INSTANCE)]
        known = disagreement(runs)
        runs.append(record)
        if self.progress is not None:
            self.progress(record, None if known else disagreement(runs))
