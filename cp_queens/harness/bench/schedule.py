"""Runs the grid: size by size, with the repeats interleaved, reusing what the journal already holds."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from itertools import groupby

from cp_queens.harness.bench import machine
from cp_queens.harness.bench.agreement import disagreement, judged
from cp_queens.harness.bench.configurations import Configuration
from cp_queens.harness.bench.fingerprint import digest
from cp_queens.harness.bench.grid import Instance
from cp_queens.harness.bench.journal import Journal
from cp_queens.harness.bench.prepared import Prepared, prepare, prepare_each_kind
from cp_queens.harness.bench.quality import contests, ranking
from cp_queens.harness.bench.records import INSTANCE, Record, grouped, new_record
from cp_queens.harness.bench.runs import fields_of, job, run_in_this_process
from cp_queens.modelling.display import displayed, view
from cp_queens.modelling.errors import InputError
from cp_queens.runtime.processes.jobs import Job, Jobs

Progress = Callable[[Record, str | None], object]
"""Told of each record, and of the disagreement that it reveals, if any."""


@displayed
class Benchmark(list[Record]):
    """A list with one record for each run, and the verdict on them."""

    complete = True
    """False if Ctrl-C stopped it. A run's own time-out is a result, and leaves the benchmark complete."""
    first_runs: Sequence[Record] = ()
    """If this benchmark repeats a study: the runs of the first time, whose answers it must match."""
    _repr_pretty_ = view("print_verdict")  # printed as a list, it would put every record into the notebook's file

    @property
    def _with_first_runs(self) -> list[Record]:
        return [*self, *(run | {"solver": f"{run['solver']} (the first time)"} for run in self.first_runs)]

    @property
    def judged(self) -> list[Record]:
        return judged(self._with_first_runs)[: len(self)]

    @property
    def quality(self) -> list[Record]:
        """For each run of an optimisation: its names, its best objective, its gap, and how soon its solutions came."""
        return [
            {key: run[key] for key in (*INSTANCE, "solver", "repeat", "best")} | contest.measures(run)
            for contest in contests(self.judged)
            for run in contest.runs
        ]

    @property
    def ranking(self) -> list[Record]:
        """For each solver, from the best to the worst: the quality of its solutions over all optimisations."""
        return [asdict(standing) for standing in ranking(contests(self.judged))]

    @property
    def disagreements(self) -> list[str]:
        """One message for each instance on which the answers differ."""
        return list(filter(None, map(disagreement, grouped(self._with_first_runs, *INSTANCE).values())))

    @property
    def agree(self) -> bool | None:
        """False on any disagreement; otherwise None if a run did not finish."""
        if self.disagreements:
            return False
        return True if self.complete and all(record["status"] == "finished" for record in self) else None


@dataclass
class Timetable:
    grids: Sequence[Sequence[Instance]]
    """The instances of each part of the study."""
    configurations: Sequence[Configuration]
    workers: int
    progress: Progress | None = None

    def __post_init__(self) -> None:
        self._instances = [instance for grid in self.grids for instance in grid]
        self._runs: dict[tuple[object, ...], list[Record]] = defaultdict(list)
        self._too_slow: dict[tuple[str, str], int] = {}
        """For a model and a solver, the size at which it timed out on every instance, with no solution to show."""
        self._hardware = machine.hardware()
        self._prepared = prepare_each_kind(self._instances)

    def run(self, journal: Journal) -> Benchmark:
        results = Benchmark()
        try:
            with closing(Jobs(self.workers)) as pool:
                for grid in self.grids:
                    self._too_slow.clear()
                    for _, group in groupby(sorted(grid, key=lambda each: each.n), key=lambda each: each.n):
                        self._run_size(list(group), pool, journal)
        except KeyboardInterrupt:
            results.complete = False
        # In the grid's own order, which does not depend on which run happened to end first.
        places = {configuration.label: place for place, configuration in enumerate(self.configurations)}
        for instance in self._instances:
            results += sorted(self._runs[instance.key], key=lambda run: (places[run["solver"]], run["repeat"]))
        return results

    def _run_size(self, instances: list[Instance], pool: Jobs, journal: Journal) -> None:
        for repeat in range(instances[0].repeats):
            for record, ended in pool.run(self._jobs(instances, repeat, journal)):
                self._store(record | fields_of(ended), journal)
        records = [record for instance in instances for record in self._runs[instance.key]]
        for (model, solver), runs in grouped(records, "model", "solver").items():
            if instances[0].grows_with_n and all(run["status"] == "timeout" and run["best"] is None for run in runs):
                self._too_slow[model, solver] = instances[0].n
        for instance in instances:
            self._prepared.pop(instance, None)

    def _jobs(self, instances: list[Instance], repeat: int, journal: Journal) -> Iterator[tuple[Record, Job]]:
        """One round over a size. The solvers take turns to go first, so that a drifting machine favours none."""
        for place, instance in enumerate(instances):
            turn = (repeat + place) % len(self.configurations)
            for configuration in (*self.configurations[turn:], *self.configurations[:turn]):
                if not self._is_worth_running(instance, configuration):
                    continue
                record = self._blank(instance, configuration, repeat)
                if too_slow := self._too_slow.get((instance.model, configuration.label)):
                    record["error"] = f"it timed out at N = {too_slow}"
                else:
                    prepared = self._prepare(instance)
                    record["fingerprint"] = digest([prepared.fingerprint, configuration.fingerprint])
                    record["solver_seed"] = configuration.seed(repeat)
                    record |= {"published": prepared.published, "maximizing": prepared.maximizing}
                if (stored := journal.recall(record)) is not None:
                    self._keep(stored)
                elif too_slow:
                    self._store(record, journal)
                elif (packed := prepared.packed_for(configuration.solver)) is None:
                    model, solver = prepared.for_this_process(), configuration.seeded(repeat)
                    self._store(record | run_in_this_process(model, solver, instance.question), journal)
                else:
                    packed_solver, name = configuration.packed(repeat), configuration.solver.name
                    yield record, job(packed, packed_solver, name, instance.question, prepared.tabulating_seconds)

    def _store(self, record: Record, journal: Journal) -> None:
        if "bad_input" in record:
            raise InputError(record["bad_input"])
        journal.append(record)
        self._keep(record)

    def _is_worth_running(self, instance: Instance, configuration: Configuration) -> bool:
        """A failed run would fail again, unless the seed changes. Then half of the repeats decide the median.

        A run that found a solution has a quality, and the median of that needs all the repeats.
        """
        earlier = [run for run in self._runs[instance.key] if run["solver"] == configuration.label]
        if not earlier or any(run["status"] == "finished" for run in earlier):
            return True
        unlucky = all(run["status"] in ("timeout", "gave up") and run["solver_seed"] is not None for run in earlier)
        is_undecided = 2 * len(earlier) < instance.repeats or any(run["best"] is not None for run in earlier)
        return configuration.is_reseeded and unlucky and is_undecided

    def _prepare(self, instance: Instance) -> Prepared:
        if instance not in self._prepared:
            self._prepared[instance] = prepare(instance)
        return self._prepared[instance]

    def _blank(self, instance: Instance, configuration: Configuration, repeat: int) -> Record:
        """The record of a run that has not been made."""
        return new_record(
            **instance.fields,
            solver=configuration.label,
            repeat=repeat,
            status="skipped",
            time_limit=instance.question.time_limit,
            memory_limit_mb=instance.question.memory_limit_mb,
            workers=self.workers,
            date=datetime.now(UTC).isoformat(timespec="seconds"),
            hardware=self._hardware,
            versions=machine.versions(configuration.solver.name),
        )

    def _keep(self, record: Record) -> None:
        runs = self._runs[tuple(record[key] for key in INSTANCE)]
        known = disagreement(runs)
        runs.append(record)
        if self.progress is not None:
            self.progress(record, None if known else disagreement(runs))
