"""What is kept of one run. Records are flat dicts with the same keys, so they load straight into a data frame."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from cp_queens.inputs.home import split_at_home
from cp_queens.modelling.goals import Objective

FORMAT = 4
"""From format 3, ranked objectives have a tuple wherever one objective has a single value."""

Status = Literal[
    "finished", "timeout", "out of memory", "gave up", "refused", "not installed", "crashed", "wrong", "skipped"
]
Record = dict[str, Any]

INSTANCE = ("task", "model", "n", "board", "params", "seed")
"""The keys that name an instance."""


@dataclass(kw_only=True)
class Fields:
    """A record's keys. The answer and the times are None unless the run finished."""

    format: int = FORMAT
    task: str
    model: str
    n: int
    """0 if the model has no N."""
    board: str | None = None
    """A board file, the kind of random board, or else a data file."""
    params: str | None = None
    parameter: str | None = None
    """The parameter that is swept."""
    value: bool | int | float | str | None = None
    seed: int | None = None
    """The random board's seed."""
    solver: str
    repeat: int
    status: Status
    count: int | None = None
    satisfiable: bool | None = None
    objective: Objective | None = None
    at_least: int | None = None
    """The solutions counted before a run was cut short."""
    seconds: float | None = None
    translation_seconds: float | None = None
    search_seconds: float | None = None
    peak_memory_mb: float | None = None
    variables: int | None = None
    clauses: int | None = None
    constraints: int | None = None
    nodes: int | None = None
    conflicts: int | None = None
    shortcuts: str | None = None
    error: str | None = None
    published: int | None = None
    time_limit: float
    memory_limit_mb: float
    workers: int
    date: str
    hardware: str
    versions: str
    fingerprint: str | None = None
    """Changes with the model's constraints, and with a user's own solver code."""

    # Format 1 ends here.
    solver_seed: int | None = None
    """The seed of the solver's random choices, if it makes any."""
    maximizing: bool | tuple[bool, ...] | None = None
    """None unless the run looks for an optimum."""
    best: Objective | None = None
    """The objective of the best solution found, whether or not the run finished."""
    bound: Objective | None = None
    """The solver proved that no solution has a better objective."""
    history: list[tuple[float, Objective]] | None = None
    """The seconds and the objective, for each improvement."""

    # Formats 2 and 3 end here.
    data: str | None = None
    """The data file."""
    best_known: int | float | None = None
    """The best known objective of the data file, as the user gave it."""


def new_record(**values: Any) -> Record:
    return asdict(Fields(**values))


def grouped(records: Iterable[Record], *keys: str) -> dict[tuple[Any, ...], list[Record]]:
    """The records by their values under these keys, in order of first appearance."""
    groups = defaultdict(list)
    for record in records:
        groups[tuple(record[key] for key in keys)].append(record)
    return dict(groups)


def size_name(n: int) -> str:
    return f"N = {n}" if n else ""


def instance_name(record: Record) -> str:
    seed = None if record["seed"] is None else f"seed {record['seed']}"
    return ", ".join(filter(None, (record["model"], size_name(record["n"]), record["board"], record["params"], seed)))


def without_home(record: Record) -> Record:
    """With `~` for the home folder."""
    return {key: "~".join(split_at_home(value)) if isinstance(value, str) else value for key, value in record.items()}
