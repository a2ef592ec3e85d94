"""A small SAT solver in plain Python. PySAT's engines cannot be watched, so a trace of `sat` shows this one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cdcl.search import Clause, ClauseLearning, Conflict, Decide, Event, Imply, Learn, Satisfied
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import variables_of
from cp_queens.solvers.found import Values
from cp_queens.solvers.options import validate
from cp_queens.solvers.sat.encoding import Encoding
from cp_queens.solvers.sat.integers import EncodingName
from cp_queens.solvers.sat.solver import Sat

COUNTERS: dict[type, str] = {Decide: "decisions", Imply: "propagations", Conflict: "conflicts", Learn: "learnt"}


@dataclass(frozen=True)
class Cdcl(Solver):
    """Conflict-driven clause learning in plain Python, for reading and watching."""

    name = "cdcl"
    needs_tables = True
    learning: bool = field(default=True, metadata={"help": "learn a clause from each conflict; false is plain DPLL"})
    encoding: EncodingName = field(default="auto", metadata={"help": "how integers become literals, as in sat"})
    simplify: bool = field(
        default=False, metadata={"help": "simplify the model first, which hides steps from a replay"}
    )

    def __post_init__(self) -> None:
        validate(self)

    def admit(self, model: Model) -> None:
        Sat(encoding=self.encoding).admit(model)

    def watch(
        self, model: Model, deadline: Deadline, names: Sequence[str] | None = None
    ) -> tuple[Encoding, Iterator[Event]]:
        """The model's clauses, and the steps of a search for all solutions that differ in the named declarations.

        With an objective, each solution must be better than the one before.
        """
        encoding = Sat(encoding=self.encoding, simplify=self.simplify).encode(model, deadline)
        shown = variables_of(model, list(model.declarations) if names is None else names)

        def block(literals: list[int]) -> Clause:
            row = encoding.decode(literals)
            return tuple(-literal for x in shown for literal in encoding.literals(x, row[x.index]))

        def events() -> Iterator[Event]:
            deadline.stats.tally(**dict.fromkeys(COUNTERS.values(), 0))
            while True:
                for event in ClauseLearning(
                    encoding.cnf.variables, encoding.cnf.clauses, block, self.learning
                ).events():
                    deadline.check()
                    if type(event) in COUNTERS:
                        deadline.stats[COUNTERS[type(event)]] += 1
                    yield event
                    if isinstance(event, Satisfied) and (cost := encoding.flat.cost) is not None:
                        encoding.require(cost < model.solution(encoding.decode(event.literals))[model.cost])
                        break  # start again, with the new clauses
                else:
                    return

        return encoding, events()

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        encoding, events = self.watch(model, deadline, names)
        return (encoding.decode(event.literals) for event in events if isinstance(event, Satisfied))

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self.project(model, list(model.declarations), deadline)

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self.solutions(model, deadline)
