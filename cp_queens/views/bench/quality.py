"""The quality of solutions as tables and sentences, for the terminal, the page and LaTeX."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cp_queens.harness.bench.quality import Contest, Standing, contests, ranking
from cp_queens.harness.bench.records import Record
from cp_queens.harness.bench.summary import Cell
from cp_queens.modelling.notation import shorten
from cp_queens.views.bench import names
from cp_queens.views.bench.overview import Entry, Matrix
from cp_queens.views.durations import duration

GLOSSARY = {
    "rank": "by the most instances with a solution, then the least mean gap, then the least primal integral. "
    "The mean gap and the first solution are of the instances where the solver has a solution.",
    "gap": "how much worse the objective is than the reference, as a share of the reference.",
    "primal integral": "the area under the primal gap, from the start to the time limit. The primal gap is 100% "
    "without a solution, and 0 at the best value. Less is better: good solutions came sooner.",
}


def percent(share: float) -> str:
    """A small gap keeps a digit, so that only the reference itself shows as 0%."""
    if share == 0:
        return "0%"
    decimals = max(1, -math.floor(math.log10(abs(100 * share))))
    return f"{share:,.{decimals}%}"


@dataclass(frozen=True)
class Measure:
    name: str
    about: str
    of: Callable[[Standing], float | None]
    text: Callable[[float], str]

    def shown(self, standing: Standing) -> str:
        return "" if (value := self.of(standing)) is None else self.text(value)


GAP = Measure("gap", "The gap to the reference", lambda each: each.mean_gap, percent)
FIRST = Measure("first solution", "The time to the first solution", lambda each: each.mean_first_seconds, duration)
INTEGRAL = Measure("primal integral", "The primal integral", lambda each: each.mean_primal_integral, duration)
MEASURES = (GAP, FIRST, INTEGRAL)


def named_rows(records: Sequence[Record]) -> list[tuple[str, list[Contest]]]:
    """Each row has one instance, or a set of random boards."""
    naming = names.RowNames(records)
    return [(naming.text(runs[0]), found) for runs in names.rows(records) if (found := contests(runs))]


def ranking_rows(records: Sequence[Record]) -> list[dict[str, str]]:
    return [
        {
            "rank": str(place) if each.with_solution else "",
            "solver": each.solver,
            "with a solution": f"{each.with_solution} of {each.instances}",
            "best on": str(each.best_on),
            "mean gap": GAP.shown(each),
            "first solution": FIRST.shown(each),
            "primal integral": INTEGRAL.shown(each),
        }
        for place, each in enumerate(ranking(contests(records)), 1)
    ]


def instance_rows(records: Sequence[Record]) -> list[dict[str, str]]:
    """All measures in one narrow table, with a row for each solver on each instance. The best solver comes first."""
    rows = []
    for name, instances in named_rows(records):
        solvers = [each.solver for each in ranking(instances)]
        columns = {measure.name: _entries(instances, solvers, measure) for measure in MEASURES}
        for place, solver in enumerate(solvers):
            row = {"instance": name, "reference": _reference(instances).text, "solver": solver}
            row["best"] = columns[GAP.name][place].below
            rows.append(row | {heading: entries[place].text for heading, entries in columns.items()})
    return rows


def matrix(records: Sequence[Record], measure: Measure) -> Matrix:
    """One measure of each solver on each instance. The solvers stand in the order of their ranks."""
    standings = ranking(contests(records))
    solvers = [each.solver for each in standings]
    rows = [(name, _entries(instances, solvers, measure)) for name, instances in named_rows(records)]
    totals = [("mean", [Entry(measure.shown(each)) for each in standings])]
    caption = f"{measure.about}, as the median of the repeats."
    if measure is not GAP:
        return Matrix(solvers, rows, totals, caption)
    rows = [(name, [_reference(instances), *row]) for (name, row), (_, instances) in zip(rows, named_rows(records))]
    totals.append(("with a solution", [Entry(f"{each.with_solution} of {each.instances}") for each in standings]))
    totals = [(name, [Entry(""), *row]) for name, row in totals]
    return Matrix(["reference", *solvers], rows, totals, f"{caption} Below it is the best objective of any repeat.")


def _reference(instances: Sequence[Contest]) -> Entry:
    if len(instances) > 1 or instances[0].reference is None:
        return Entry("")
    return Entry(str(instances[0].reference), "best found" if instances[0].known is None else "best known")


def _entries(instances: Sequence[Contest], solvers: Sequence[str], measure: Measure) -> list[Entry]:
    standings = {each.solver: each for each in ranking(instances)}
    values = {solver: measure.of(each) for solver, each in standings.items() if each.with_solution == each.instances}
    least = min((value for value in values.values() if value is not None), default=None)

    def entry(solver: str) -> Entry:
        cell = Cell([run for each in instances for run in each.solvers[solver].runs])
        standing, below = standings[solver], ""
        if 0 < standing.with_solution < standing.instances:
            below = f"{standing.with_solution} of {standing.instances}"
        elif measure is GAP and cell.best is not None:
            below = str(cell.best)
        absence = "no solution" if cell.failure in ("timeout", "gave up") else str(cell.failure)
        is_winner = len(solvers) > 1 and solver in values and values[solver] == least
        return Entry(measure.shown(standing) or absence, below, is_winner=is_winner, is_wrong=cell.is_doubted)

    return [entry(solver) if solver in standings else Entry("") for solver in solvers]


def remarks(records: Sequence[Record]) -> list[str]:
    """Where the references come from, and where the runs are at odds with them."""
    named = [(name, each) for name, instances in named_rows(records) for each in instances]
    unknown = dict.fromkeys(name for name, each in named if each.known is None)
    if all(each.known is None for _, each in named):
        texts = ["No instance has a best known value from --best, so each reference is the best value of any run."]
    elif unknown:
        listed = shorten("; ".join(unknown), 300)
        texts = [f"No best known value was given for {listed}. There the reference is the best value of any run."]
    else:
        texts = ["Each reference is the best known value."]
    for name, each in named:
        if each.known is None or each.found is None:
            continue
        if each.gap_of(each.found) < 0:
            solvers = dict.fromkeys(run["solver"] for run in each.runs if each.gap(run) == each.gap_of(each.found))
            texts.append(f"On {name}, {', '.join(solvers)} found {each.found}, which beats the known {each.known}.")
        elif each.gap_of(each.found) > 0 and Cell(each.runs).finished:
            texts.append(
                f"On {name}, the proved optimum {each.found} is worse than the known {each.known}. "
                "Check that this value is for the same model."
            )
    if any(each.reference == 0 for _, each in named):
        texts.append("Where the reference is 0, each unit of the objective is a gap of 100%.")
    if any(isinstance(run["maximizing"], tuple) for run in records):
        texts.append("Of ranked objectives, only the first rank is measured.")
    return texts
