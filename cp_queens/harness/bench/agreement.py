"""Cross-checks the answers that runs gave for one instance."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from cp_queens.harness.bench.records import INSTANCE, Record, grouped, instance_name
from cp_queens.harness.judge import Knowledge, contradiction


class Fault(NamedTuple):
    run: Record
    claim: str
    evidence: str
    """What the claim contradicts."""
    is_proved: bool
    """Whether the evidence is a published count or a solution that passed the oracle, and not just another claim."""


def answer(record: Record) -> str:
    """What a finished run found, in a few words."""
    if record["count"] is not None:
        return f"{record['count']:,}"
    if record["objective"] is not None:
        return f"optimum {record['objective']}"
    return "solved" if record["satisfiable"] else "unsatisfiable"


def disagreement(runs: Sequence[Record]) -> str | None:
    """What is wrong, unless all these runs can be right."""
    faults = list(_faults(runs))
    if not faults:
        return None
    claims = [f"{run['solver']} says {answer(run)}" for run in runs if run["status"] == "finished"]
    texts = [*claims, *(fault.claim for fault in faults), *(fault.evidence for fault in faults)]
    return f"{instance_name(runs[0])}: {'; '.join(filter(None, dict.fromkeys(texts)))}"


def judged(records: Sequence[Record]) -> list[Record]:
    """The records, where a run that is proved wrong has the status "wrong", and one that may be has "disputed"."""
    faults = {id(fault.run): fault for runs in grouped(records, *INSTANCE).values() for fault in _faults(runs)}
    return [
        run | {"status": "wrong" if fault.is_proved else "disputed"} if (fault := faults.get(id(run))) else run
        for run in records
    ]


def _faults(runs: Sequence[Record]) -> Iterator[Fault]:
    """At most one for each run."""
    published = next((run["published"] for run in runs if run["published"] is not None), None)
    witness, others = _best_solution(runs), []
    for run in runs:
        if run["status"] == "wrong":
            yield Fault(run, f"{run['solver']} is wrong: {run['error']}", "", True)
        elif published is not None and contradiction(_knowledge(run), Knowledge.counted(published)):
            yield Fault(run, _claim(run), f"the published count is {published:,}", True)
        elif witness is not None and contradiction(_knowledge(run), replace(_knowledge(witness), at_least=1)):
            found = "a solution" if witness["best"] is None else f"a solution with objective {witness['best']}"
            evidence = "" if witness["status"] == "finished" else f"{witness['solver']} found {found}"
            yield Fault(run, _claim(run), evidence, True)
        else:
            others.append(run)
    finished = [run for run in others if run["status"] == "finished"]
    counts = [run["count"] or 0 for run in finished if run["count"] is not None or not run["satisfiable"]]
    too_many = [run for run in others if counts and (run["at_least"] or 0) > min(counts)]
    if too_many or len(set(map(answer, finished))) > 1:
        yield from (Fault(run, _claim(run), "", False) for run in [*finished, *too_many])


def _best_solution(runs: Sequence[Record]) -> Record | None:
    """The run with the best checked solution. A count is no such evidence, because the oracle does not see it."""
    solved = [run for run in runs if run["task"] == "solve" and run["status"] != "wrong"]
    if valued := [run for run in solved if run["best"] is not None and run["maximizing"] is not None]:
        return min(valued, key=lambda run: (cost(run["best"], run["maximizing"]), run["status"] != "finished"))
    return next((run for run in solved if run["satisfiable"] or run["at_least"]), None)


def cost(objective: int | Sequence[int], maximizing: bool | Sequence[bool]) -> int:
    """The objective with the sign that makes less better. Ranked objectives become one number with the same order."""
    if isinstance(objective, Sequence):
        assert isinstance(maximizing, Sequence)
        return reduce(lambda earlier, later: (earlier << 1024) + later, map(cost, objective, maximizing))
    return int(-objective if maximizing else objective)


def _knowledge(run: Record) -> Knowledge:
    """What a run says. The bound of a finished run is its optimum."""
    known = Knowledge(run["at_least"] or 0)
    if run["status"] == "finished":
        total = run["count"] if run["satisfiable"] else 0
        known = Knowledge(1) if total is None else Knowledge.counted(total)
    costs = (key for key in ("best", "bound") if run[key] is not None and run["maximizing"] is not None)
    return replace(known, **{key: cost(run[key], run["maximizing"]) for key in costs})


def _claim(run: Record) -> str:
    if run["status"] == "finished":
        return f"{run['solver']} says {answer(run)}"
    if run["bound"] is not None:
        return f"{run['solver']} says that nothing is better than {run['bound']}"
    return f"{run['solver']} found at least {run['at_least']:,}"
