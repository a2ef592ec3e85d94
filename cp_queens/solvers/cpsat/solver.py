"""OR-Tools CP-SAT. The library is slow to import, so that waits until a model is solved."""

import copy
import random
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, cast

from cp_queens.flat.model import FlatModel
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.garbage import no_collections
from cp_queens.solvers.contract import Solver, spell
from cp_queens.solvers.cpsat.natives import NATIVES
from cp_queens.solvers.cubes import Prefix, ValueTuple, divide, variables_of
from cp_queens.solvers.found import Values
from cp_queens.solvers.improving import ever_better
from cp_queens.solvers.incremental import Incremental
from cp_queens.solvers.limits import require_short_all_different

if TYPE_CHECKING:
    from cp_queens.solvers.cpsat.translation import CpSatModel

MAX_VARIABLES = 250_000
MAX_ALL_DIFFERENT = 1000
"""CP-SAT expands a permutation into a boolean for each pair of a term and a value."""

# The presolve of OR-Tools 9.15 can give a false optimum, or abort the process, on any kind of model.
DEFAULTS = {"absolute_gap_limit": 0.0, "cp_model_presolve": False}
TUNED_FOR_ENUMERATION = {
    "search_branching": "FIXED_SEARCH",
    "linearization_level": 0,
    "symmetry_level": 0,
    "cp_model_probing_level": 0,
    "use_sat_inprocessing": False,
}
# With more than one worker, CP-SAT loses and repeats solutions and still reports success. So can presolve.
REQUIRED_FOR_ENUMERATION = {
    "enumerate_all_solutions": True,
    "num_workers": 1,
    "num_search_workers": 0,
    "cp_model_presolve": False,
}
# Each of these can make a cut-short or filtered search report success.
UNSAFE = (
    "absolute_gap_limit",
    "relative_gap_limit",
    "enumerate_all_solutions",
    "keep_all_feasible_solutions_in_presolve",
    "fix_variables_to_their_hinted_value",
    "stop_after_first_solution",
    "catch_sigint_signal",
)
# Each of these values loses solutions, gives a false optimum, or aborts the process on purpose.
WRONG = {
    "instantiate_all_variables": False,
    "use_exact_lp_reason": False,
    "use_optional_variables": True,
    "debug_crash_on_bad_hint": True,
    "debug_crash_if_presolve_breaks_hint": True,
}


@dataclass(frozen=True, init=False)
class CpSat(Solver):
    """OR-Tools CP-SAT. Its options are `simplify`, and CP-SAT's own parameters, such as num_workers=4."""

    name = "cpsat"
    needs_tables = True
    translation = "native"
    parameters: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def __init__(self, parameters: Mapping[str, Any] | None = None, **more: Any) -> None:
        chosen = vars(self)["parameters"] = {**(parameters or {}), **more}
        if unsafe := [name for name in chosen if name in UNSAFE]:
            raise InputError(f"cpsat: {unsafe[0]} cannot be set, because answers or Ctrl-C depend on it")
        if not isinstance(self.simplify, bool):
            raise InputError(f"cpsat: simplify must be one of true, false, not {self.simplify!r}")
        if self._own_parameters:
            from cp_queens.solvers.cpsat.runner import configured

            actual = configured(self._own_parameters).parameters
            if wrong := [name for name in chosen if name in WRONG and getattr(actual, name) == WRONG[name]]:
                raise InputError(f"cpsat: {wrong[0]}={spell(WRONG[wrong[0]])} cannot be set: it gives wrong answers")
        if chosen.get("cp_model_presolve"):
            warnings.warn(
                "with cp_model_presolve=true, CP-SAT can give a wrong answer or abort the process", stacklevel=1
            )

    @property
    def options(self) -> Mapping[str, Any]:
        return self.parameters

    @property
    def simplify(self) -> bool:
        return cast(bool, self.parameters.get("simplify", True))

    @property
    def _own_parameters(self) -> dict[str, Any]:
        """Those that CP-SAT itself has."""
        return {name: value for name, value in self.parameters.items() if name != "simplify"}

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        return cls(options)

    @classmethod
    def unchecked(cls, **parameters: object) -> Self:
        """With parameters that we chose ourselves. There is no warning, and the library is not imported."""
        return cls()._with(parameters)

    def _with(self, parameters: Mapping[str, Any]) -> Self:
        twin = copy.copy(self)  # a new one would repeat the warning about presolve
        vars(twin)["parameters"] = parameters
        return twin

    def with_seed(self, seed: int) -> Self:
        return self._with({**self.parameters, "random_seed": seed % 2**31})

    @property
    def threads(self) -> int:
        return int(self.parameters.get("num_search_workers") or self.parameters.get("num_workers", 1))

    def shortcuts(self, task: str, stats: Mapping[str, Any]) -> list[str]:
        # CP-SAT does not say whether it found any symmetry. Its detection is on by default, except when it enumerates.
        used = {
            "symmetry detection": {**stats, **self.parameters}.get("symmetry_level", task == "solve"),
            "presolve": self.parameters.get("cp_model_presolve") and task == "solve",
        }
        return [name for name, is_used in used.items() if is_used]

    def plain(self) -> Solver:
        threads = ("num_workers", "num_search_workers")
        kept = {name: value for name, value in self.parameters.items() if name not in threads}
        return self._with({**kept, "symmetry_level": 0})

    def admit(self, model: Model) -> None:
        if (size := len(model.variables)) > MAX_VARIABLES:
            raise LimitError(f"it has {size:,} variables, and the limit is {MAX_VARIABLES:,}")
        require_short_all_different(model, MAX_ALL_DIFFERENT)

    def translate(self, model: Model, deadline: Deadline, once: bool = True) -> "CpSatModel":
        """With `once`, the translation serves only to find one solution or the best."""
        with deadline.timing("loading"):
            from cp_queens.solvers.cpsat.translation import CpSatModel
        with deadline.timing("translation"), no_collections():
            flat = FlatModel(model, NATIVES.takes, deadline.check, simplify=self.simplify, once=once)
            translation = CpSatModel(flat, deadline)
            translation.steer(model.phases, model.hint)
        proto = translation.model.proto
        deadline.stats.update(variables=len(proto.variables), constraints=len(proto.constraints))
        return translation

    def run(
        self, native: Any, size: int, deadline: Deadline, defaults: Mapping[str, Any], **required: Any
    ) -> Generator[ValueTuple, None, None]:
        from cp_queens.solvers.cpsat.runner import run

        threads = {} if "num_search_workers" in self.parameters else {"num_workers": 1}
        parameters = {**DEFAULTS, **threads, **defaults, **self._own_parameters, **required}
        return run(native, size, parameters, deadline)

    def _search(self, translation: "CpSatModel", deadline: Deadline, **required: Any) -> Iterator[ValueTuple]:
        """One solution, or with an objective ever better ones."""
        tuning = {name: value for name, value in translation.tuning.items() if name not in self.parameters}
        deadline.stats.update(tuning)
        return self.run(translation.model, len(translation.flat.domains), deadline, tuning, **required)

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        translation, shown = self.translate(model, deadline, once=False), variables_of(model, names)
        defaults = {} if translation.has_wide_helpers else TUNED_FOR_ENUMERATION

        def within(prefix: Prefix, known: list[ValueTuple]) -> Generator[ValueTuple, None, None]:
            seen = {tuple(row[x.index] for x in shown) for row in known}
            forbidden: list[ValueTuple] = []
            while shown or not seen:
                native = translation.model.clone()
                columns = [native.get_int_var_from_proto_index(x.index) for x in shown]
                for column, values in zip(columns, prefix):
                    native.add_linear_constraint(column, values[0], values[-1])
                if forbidden:
                    native.add_forbidden_assignments(columns, forbidden)
                repeats = 0
                with closing(
                    self.run(native, len(model.variables), deadline, defaults, **REQUIRED_FOR_ENUMERATION)
                ) as rows:
                    for row in rows:
                        if (key := tuple(row[x.index] for x in shown)) not in seen:
                            seen.add(key)
                            yield row
                        elif (repeats := repeats + 1) > 20 + len(seen):
                            break  # the hidden variables are multiplying solutions: forbid them and start again
                    else:
                        return
                forbidden = sorted(seen)

        return divide(within, [(x.index, translation.flat.domains[x]) for x in shown], batch=2000)

    def solve(self, model: Model, deadline: Deadline) -> Values | None:
        rows = list(self._search(self.translate(model, deadline), deadline))
        return rows[0] if rows else None

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values | None:
        """`random_seed` alone changes little, so the search starts from a random hint."""
        translation, chance = self.translate(model, deadline), random.Random(seed)
        for x in chance.sample(list(model.variables), len(model.variables)):
            if x not in model.hint:
                translation.model.add_hint(translation.variable(x), chance.choice(translation.flat.domains[x]))
        settings = {"num_workers": 1, "num_search_workers": 0, "random_seed": chance.getrandbits(31)}
        settings |= {"cp_model_presolve": False, "symmetry_level": 0}
        rows = list(self._search(translation, deadline, **settings))
        return rows[0] if rows else None

    def incremental(self, model: Model) -> Incremental:
        from cp_queens.solvers.cpsat.incremental import CpSatSession

        return CpSatSession(self, model)

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return ever_better(model, self._search(self.translate(model, deadline), deadline))
