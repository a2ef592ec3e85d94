"""MiniZinc models in: `flattening` makes FlatZinc, `flatzinc` parses it, and `translation` builds a `Model`."""

from collections.abc import Mapping
from functools import cached_property
from inspect import Parameter
from typing import Any

from cp_queens.inputs.minizinc.dzn import Assigned
from cp_queens.inputs.minizinc.values import Kind
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model

SUFFIXES = (".mzn", ".fzn")


class MiniZincFile:
    """A .mzn or .fzn file. A call builds its model."""

    def __init__(self, source: str) -> None:
        from cp_queens.inputs.minizinc.flattening import MznFile  # most commands read no MiniZinc

        self.source, self._mzn = source, MznFile(source) if source.lower().endswith(".mzn") else None

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        """The parameters that the file leaves without a value, in the form that a Python model's `build` has them."""
        inputs = self._mzn.interface["input"] if self._mzn else {}
        return {name: _parameter(name, kind) for name, kind in inputs.items()}

    def __call__(self, params: Mapping[str, object], data: Mapping[str, object]) -> Model:
        from cp_queens.inputs.minizinc.instance import MznInstance, read_flatzinc

        self._require_parameters(given := {**data, **params})
        return MznInstance(self._mzn, self._mzn.data_files(given)).model() if self._mzn else read_flatzinc(self.source)

    def _require_parameters(self, given: Mapping[str, object]) -> None:
        """MiniZinc passes over an unknown name in JSON data. A decision variable may be given a value too."""
        variables = self._mzn.interface["output"] if self._mzn else {}
        takes = f"its parameters are: {', '.join(self.parameters) or 'none'}"
        plain = [key for key, value in given.items() if not (self._mzn and isinstance(value, Assigned))]
        if unknown := [key for key in plain if key not in self.parameters and key not in variables]:
            raise InputError(f"{self.source} has no parameter {unknown[0]!r:.40} that still needs a value; {takes}")
        if missing := [key for key, each in self.parameters.items() if key not in given and each.default is each.empty]:
            names = ", ".join(map(repr, missing))
            raise InputError(f"{self.source} needs a value for {names} (in --data or with --param); {takes}")


def _parameter(name: str, kind: Kind) -> Parameter:
    """Python refuses some of MiniZinc's names, such as `lambda`, and only the size is looked up by its name."""
    single = not (kind.get("dim") or kind.get("set"))
    return Parameter(
        name if name in ("n", "N") else "other",
        Parameter.KEYWORD_ONLY,
        default=None if kind.get("optional") else Parameter.empty,
        annotation={"int": int, "string": str}.get(kind["type"], Any) if single else Any,
    )
