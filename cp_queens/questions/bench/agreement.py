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
    """What is wrong, unless all these runs can be right. Even one that was cut short can refute another."""
    finished = [run for run in runs if run["status"] == "finished"]
    claims = {f"{run['solver']} says {answer(run)}": None for run in finished}
    published = next((run["published"] for run in runs if run["published"] is not None), None)
    ceilings = [run["count"] or 0 for run in finished if run["count"] is not None or not run["satisfiable"]]
    ceilings += [] if published is None else [published]
    beyond = [run for run in runs if ceilings and (run["at_least"] or 0) > min(ceilings)]
    off = published is not None and any(
        run["count"] not in (None, published) or run["satisfiable"] != (published > 0) for run in finished
    )
    faults = {f"{run['solver']} is wrong: {run['error']}": None for run in runs if run["status"] == "wrong"}
    if beyond or off or len(set(map(answer, finished))) > 1:
        faults |= claims | {f"{run['solver']} found at least {run['at_least']:,}": None for run in beyond}
        faults |= {} if published is None else {f"the published count is {published:,}": None}
    return f"{instance_name(runs[0])}: {'; '.join(faults)}" if faults else None
