"""Cross-checks the answers that runs gave for one instance."""

from collections.abc import Sequence

from cp_queens.questions.bench.records import Record, instance_name


def answer(record: Record) -> str:
    """What a finished run found, in a few words."""
    if record["count"] is not None:
        return f"{record['count']:,}"
    if record["objective"] is not None:
        return f"optimum {record['objective']}"
    return "solved" if record["satisfiable"] else "unsatisfiable"


def disagreement(runs: Sequence[Record]) -> str | None:
    """What is wrong, unless all these runs can be right. A run that was cut short may still have counted too many."""
    finished = [run for run in runs if run["status"] == "finished"]
    claims = {f"{run['solver']} says {answer(run)}": None for run in finished}
    published = next((run["published"] for run in runs if run["published"] is not None), None)
    upper_bounds = [run["count"] or 0 for run in finished if run["count"] is not None or not run["satisfiable"]]
    upper_bounds += [] if published is None else [published]
    too_many = [run for run in runs if upper_bounds and (run["at_least"] or 0) > min(upper_bounds)]
    against_published = published is not None and any(
        run["count"] not in (None, published) or run["satisfiable"] != (published > 0) for run in finished
    )
    faults = {f"{run['solver']} is wrong: {run['error']}": None for run in runs if run["status"] == "wrong"}
    if too_many or against_published or len(set(map(answer, finished))) > 1:
        faults |= claims | {f"{run['solver']} found at least {run['at_least']:,}": None for run in too_many}
        faults |= {} if published is None else {f"the published count is {published:,}": None}
    return f"{instance_name(runs[0])}: {'; '.join(faults)}" if faults else None
