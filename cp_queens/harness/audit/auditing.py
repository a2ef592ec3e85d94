"""`audit`: a constraint's propagator and its decomposition, against brute force on many sub-domains."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from typing import Literal

from cp_queens.flat.lowering import CORE, decomposition
from cp_queens.harness.audit.boxes import Box, every_box, is_small, random_boxes, smaller_boxes
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import Constraint, Variable, kind_of, shown
from cp_queens.modelling.notation import shorten
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.registry import conjuncts, own_propagator, propagators_for
from cp_queens.propagators.terms import TermDomains
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.backtrack.inference import Network
from cp_queens.solvers.backtrack.state import State

MAX_VARIABLES = 100
MAX_TRIES = 20_000
"""The search for a support within wide ranges ends after this many assignments, and then proves nothing."""
STRONGEST = Schedule(looks_ahead=True, repeats=True, matches=True)

Strength = Literal["domain", "bounds", "weaker"]
Point = tuple[int, ...]


@dataclass(frozen=True)
class Witness:
    """Domains on which a check fails. It passes once any one value is taken out of them."""

    domains: Mapping[str, tuple[int | str, ...]]
    problem: str

    def __str__(self) -> str:
        domains = ", ".join(f"{name} in {{{', '.join(map(str, values))}}}" for name, values in self.domains.items())
        return f"With {domains or 'no variables'}, {self.problem}."


@dataclass(frozen=True)
class Audit:
    """The result of `audit`."""

    sound: bool
    """False if the propagator or the decomposition loses a solution, or the decomposition admits a wrong one."""
    strength: Strength
    """`"domain"`, `"bounds"` or `"weaker"`."""
    witness: Witness | None
    """Why the propagator is not sound; or else why it is not stronger."""
    exhaustive: bool
    """Whether all sub-domains were tried. If only a sample was, a rare fault can be missed."""

    def __bool__(self) -> bool:
        return self.sound

    def __str__(self) -> str:
        strength = "is weaker than bounds" if self.strength == "weaker" else f"has {self.strength} strength"
        verdict = f"It is sound, and {strength}" if self.sound else "It is not sound"
        return f"{verdict}{'' if self.exhaustive else ' on a sample of sub-domains'}. {self.witness or ''}".rstrip()


def audit(constraint: Constraint, *, time_limit: float | None = None) -> Audit:
    """Whether the constraint's propagation is sound, and how strong it is. Raises `TimeoutError` at the time limit.

    A constraint without a propagator has the strength of its decomposition.
    """
    if not isinstance(constraint, Constraint):
        raise InputError(f"audit takes one constraint, such as Apart(x, y, 2), not {constraint!r:.60}")
    if len(constraint.scope) > MAX_VARIABLES:
        raise LimitError(f"audit takes a constraint on at most {MAX_VARIABLES} variables; try a smaller example")
    checks, domains = _Checks(constraint, Deadline(time_limit)), [x.domain for x in constraint.scope]
    in_order = checks.loses_solutions, checks.misses_bounds, checks.misses_values
    failing: dict[int, Box] = {}
    for box in every_box(domains) if is_small(domains) else random_boxes(domains, checks.solutions):
        failing.update({i: box for i, check in enumerate(in_order) if i not in failing and check(box)})
        if len(failing) == len(in_order):
            break
    strength: Strength = "weaker" if 1 in failing else "bounds" if 2 in failing else "domain"
    witness = checks.witness(in_order[min(failing)], failing[min(failing)]) if failing else None
    return Audit(0 not in failing, strength, witness, is_small(domains))


class _Checks:
    """Each check returns what is wrong on a box, or None."""

    def __init__(self, constraint: Constraint, deadline: Deadline) -> None:
        self.constraint, self.scope, self.deadline = constraint, constraint.scope, deadline
        self.decomposition = decomposition(constraint, deadline.check)
        self.solutions: list[Point] = []
        self.holds, self.fixed_point = cache(self._holds), cache(self._fixed_point)
        self.is_decomposed_right = cache(self._is_decomposed_right)

    def loses_solutions(self, box: Box) -> str | None:
        left = self.fixed_point(box)
        for point in product(*box):
            if not self.is_decomposed_right(point):
                verdict = "rejects the solution" if self.holds(point) else "accepts the wrong assignment"
                return f"the decomposition {verdict} {self._text(point)}"
            if self.holds(point) and not (left and all(value in values for value, values in zip(point, left))):
                return f"propagation loses the solution {self._text(point)}"
        return None

    def misses_values(self, box: Box) -> str | None:
        left = self.fixed_point(box) or ()
        return self._unsupported(left, left, lambda values: values)

    def misses_bounds(self, box: Box) -> str | None:
        left = self.fixed_point(box) or ()
        ranges = [range(values[0], values[-1] + 1) for values in left]
        return self._unsupported(left, ranges, lambda values: (values[0], values[-1]))

    def _unsupported(
        self, left: Box, others: Sequence[Sequence[int]], tested: Callable[[Sequence[int]], Iterable[int]]
    ) -> str | None:
        for i, variable in enumerate(self.scope if left else ()):
            for value in tested(left[i]):
                points = _lazy_product([*others[:i], [value], *others[i + 1 :]])
                if not any(map(self.holds, islice(points, MAX_TRIES))) and next(points, None) is None:
                    return f"propagation leaves {variable} = {shown(value, variable.labels)}, which is in no solution"
        return None

    def witness(self, check: Callable[[Box], str | None], box: Box) -> Witness:
        while smaller := next(filter(check, smaller_boxes(box)), None):
            box = smaller
        domains = {x.name: tuple(shown(value, x.labels) for value in values) for x, values in zip(self.scope, box)}
        return Witness(domains, str(check(box)))

    def _holds(self, point: Point) -> bool:
        self.deadline.check()
        if is_solution := bool(self.constraint.evaluate(dict(zip(self.scope, point)))):
            self.solutions += [point] if all(v in x.domain for v, x in zip(point, self.scope)) else []
        return is_solution

    def _is_decomposed_right(self, point: Point) -> bool:
        """Solvers see to undefined terms themselves, so a decomposition may say anything there."""
        assignment = dict(zip(self.scope, point))
        if self.decomposition is None or None in (term.evaluate(assignment) for term in self.constraint.operands):
            return True
        return bool(self.decomposition.evaluate(assignment)) == self.holds(point)

    def _fixed_point(self, box: Box) -> Box | None:
        """What propagation leaves of a box; None if it fails."""
        state = State(dict(zip(self.scope, box)), self.deadline.check)
        if not Network(state, list(self._propagators(TermDomains(state))), STRONGEST).start():
            return None
        return tuple(tuple(sorted(state.domains[x])) for x in self.scope)

    def _propagators(self, terms: TermDomains) -> Iterator[Propagator]:
        """Without the search for supports that backs them up, since that would hide how strong they are."""
        for part in conjuncts(self.constraint):
            if own := own_propagator(part, terms, STRONGEST):
                yield own
            elif part is self.constraint and self.decomposition is not None:
                yield from propagators_for(self.decomposition, terms, STRONGEST)
            elif kind_of(part) in CORE or isinstance(part, Variable):
                yield next(propagators_for(part, terms, STRONGEST))

    def _text(self, point: Point) -> str:
        return shorten(", ".join(f"{x} = {shown(value, x.labels)}" for x, value in zip(self.scope, point)), 400)


def _lazy_product(columns: list[Sequence[int]]) -> Iterator[Point]:
    """`itertools.product` lists each column first, and a range can be very long."""
    return product(*(column[: MAX_TRIES + 1] for column in columns))
