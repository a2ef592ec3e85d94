"""The SAT solver: a CNF encoding of the model, solved by PySAT."""

import math
import random
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.relay import Relay
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import Prefix, ValueTuple, divide, variables_of
from cp_queens.solvers.found import Values
from cp_queens.solvers.limits import require_short_all_different
from cp_queens.solvers.options import SIMPLIFY, validate
from cp_queens.solvers.sat.cnf import AmoFunction, AmoName
from cp_queens.solvers.sat.encoding import MAX_LITERALS, Encoding, require_few_literals
from cp_queens.solvers.sat.engine import EngineName, SatEngine
from cp_queens.solvers.sat.incremental import SatSession
from cp_queens.solvers.sat.integers import EncodingName, may_be_log

Start = Callable[[], AbstractContextManager[SatEngine]]
T = TypeVar("T")


@dataclass(frozen=True)
class Sat(Solver):
    """A CNF encoding, solved by PySAT."""

    name = "sat"
    needs_tables = True
    translation = "clauses"
    engine: EngineName = field(default="cadical195", metadata={"help": "the SAT solver"})
    amo: AmoName | AmoFunction = field(
        default="auto", metadata={"help": "at-most-one encoding; auto is pairwise up to 50, then sequential"}
    )
    implied: bool = field(default=True, metadata={"help": 'add "each value is taken" to a permutation'})
    order: Literal["any", "lex"] = field(default="any", metadata={"help": "the order of enumeration"})
    encoding: EncodingName = field(
        default="auto", metadata={"help": "how integers become literals; auto chooses for each variable"}
    )
    seed: int = field(default=0, metadata={"help": "shuffles the clauses, which changes the search; 0 does not"})
    simplify: bool = field(default=True, metadata=SIMPLIFY)

    def __post_init__(self) -> None:
        validate(self)

    def incremental(self, model: Model) -> SatSession:
        return SatSession(self, model)

    def with_seed(self, seed: int) -> "Sat":
        return replace(self, seed=abs(seed))

    def admit(self, model: Model) -> None:
        size = sum(
            sum(map(self._fewest_literals, d.domains))
            if d.domains
            else d.size * (1 if d.boolean else self._fewest_literals(d.domain))
            for d in model.declarations.values()
        )
        require_few_literals(size)
        require_short_all_different(model, math.isqrt(MAX_LITERALS))

    def _fewest_literals(self, domain: Sequence[int]) -> int:
        return len(domain).bit_length() if may_be_log(self.encoding, len(domain)) else len(domain)

    def encode(
        self, model: Model, deadline: Deadline, check: Callable[[], None] | None = None, once: bool = False
    ) -> Encoding:
        """The model's clauses, without solving them. With `once`, they serve only to find one solution or the best."""
        self.admit(model)
        with deadline.timing("translation"):
            encoding = Encoding(
                model, self.amo, self.implied, self.encoding, check or deadline.check, simplify=self.simplify, once=once
            )
        deadline.stats.update(variables=encoding.cnf.variables, clauses=len(encoding.cnf.clauses))
        return encoding

    def encode_as_lowered(self, model: Model, deadline: Deadline) -> Encoding:
        """For an export or a certificate. Its clauses state the model's own constraints, and trust no simplifying."""
        return replace(self, simplify=False).encode(model, deadline)

    def load(self, deadline: Deadline) -> None:
        with deadline.timing("loading"):
            import pysat.card
            import pysat.solvers  # noqa: F401

    def start(self, encoding: Encoding, check: Callable[[], None]) -> SatEngine:
        engine = SatEngine(self.engine, encoding, check)
        engine.add_new_clauses(self.seed)
        return engine

    def run(
        self, model: Model, deadline: Deadline, search: Callable[[Encoding, Start], Iterable[T]]
    ) -> Generator[T, None, None]:
        """Encode the model, and yield from a search that can `start()` engines loaded with it."""
        self.load(deadline)
        relay = Relay()

        def work() -> None:
            encoding = self.encode(model, deadline, relay.check)
            for result in search(encoding, lambda: self.start(encoding, relay.check).used_by(deadline)):
                relay.emit(result)

        return relay.run(work, deadline)

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        """Solve, forbid what was found with a blocking clause on the named variables, and solve again."""
        shown = variables_of(model, names)

        def search(encoding: Encoding, start: Start) -> Iterator[ValueTuple]:
            def within(prefix: Prefix, known: list[ValueTuple]) -> Generator[ValueTuple, None, None]:
                units = [[literal] for x, values in zip(shown, prefix) for literal in encoding.between(x, values)]
                with start() as engine:
                    engine.add(units)
                    engine.add(encoding.blocking(shown, row) for row in known)
                    while (row := engine.solve()) is not None:
                        yield row
                        engine.pysat.add_clause(encoding.blocking(shown, row))

            branches = [(x.index, encoding.flat.domains[x]) for x in shown]
            batch = 200 if self.order == "lex" else 2000 + len(encoding.cnf.clauses) // 100
            return divide(within, branches, batch, ordered=self.order == "lex")

        return self.run(model, deadline, search)

    def solve(self, model: Model, deadline: Deadline) -> Any:
        with closing(SatSession(self, model, once=True)) as session:
            return session.solve(deadline)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values | None:
        """Try random values for a few variables, and keep each one that still leaves a solution."""
        chance = random.Random(seed)

        def search(encoding: Encoding, start: Start) -> Iterator[ValueTuple | None]:
            domains, kept = encoding.flat.domains, list[int]()
            with start() as engine:
                row = engine.solve()
                for x in chance.sample(list(domains), min(len(domains), 16)) if row else ():
                    wish = encoding.literals(x, chance.choice(domains[x]))
                    if (other := engine.solve(kept + wish)) is not None:
                        row, kept = other, kept + wish
            yield row

        (row,) = self.run(model, deadline, search)
        return row

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        with closing(SatSession(self, model, once=True)) as session:
            yield from session.improve(deadline, model.cost)  # type: ignore[arg-type]
