"""Names the variables of a MiniZinc model in its FlatZinc, which otherwise keeps only some names, and inner ones.

Each variable is passed to a predicate that has no definition, so the call stays in the FlatZinc. What is no plain
integer or boolean is passed in parts: a record by its fields, an optional value with a flag, and a set as booleans.
"""

from collections.abc import Collection, Iterator, Mapping

from cp_queens.inputs.minizinc.flatzinc import ONLY_INTEGERS
from cp_queens.inputs.minizinc.values import Kind, identifier, string
from cp_queens.modelling.errors import ModelError

PREDICATES = """
predicate cp_queens_ints(string: name, array[int] of int: shape, array[int] of var int: x);
predicate cp_queens_bools(string: name, array[int] of int: shape, array[int] of var bool: x);
predicate cp_queens_members(string: name, array[int] of int: members);
"""


class Listing:
    def __init__(self, variables: Mapping[str, Kind], taken: Collection[str]) -> None:
        self.owners: dict[str, str] = {}
        """For each of our names, the MiniZinc variable that it is a part of."""
        self.flags: dict[str, str] = {}
        """For each optional variable, the name of the booleans that say where it occurs."""
        self._taken = set(taken)
        lines = (self._calls(name, name, kind, identifier(name), [], []) for name, kind in variables.items())
        self.text = PREDICATES + "".join(line for each in lines for line in each)

    def _calls(self, owner: str, name: str, kind: Kind, term: str, loops: list[str], shape: list[str]) -> Iterator[str]:
        def each(value: str, *more: str) -> str:
            return f"[{value} | {', '.join([*loops, *more])}]" if loops or more else f"[{value}]"

        def call(name: str, type_name: str, elements: str, *axes: str) -> str:
            self.owners[name] = owner
            return f"constraint cp_queens_{type_name}s({string(name)}, [{', '.join([*shape, *axes])}], {elements});\n"

        if axes := kind.get("dim"):
            sets = ["index_set"] if axes == 1 else [f"index_set_{i + 1}of{axes}" for i in range(axes)]
            shape = [*shape, *(f"max([0] ++ {each(f'card({index_set}({term}))')})" for index_set in sets)]
            term, loops = f"cp_queens_{len(loops)}", [*loops, f"cp_queens_{len(loops)} in array1d({term})"]
        if fields := kind.get("field_types"):
            for key, inner in fields.items() if isinstance(fields, Mapping) else enumerate(fields, 1):
                access = f"{term}.{key if isinstance(key, int) else identifier(key)}"
                yield from self._calls(owner, self._new_name(f"{name}_{key}"), inner, f"({access})", loops, shape)
        elif kind["type"] not in ("int", "bool"):
            if name == owner:  # a field may be a parameter; if not, its float constraints are refused
                raise ModelError(f"{name!r} is a {kind['type']} variable; {ONLY_INTEGERS}")
        elif kind.get("set"):
            members = f"array_union({each(f'ub({term})')})"
            yield call(name, "bool", each(f"cp_queens_m in {term}", f"cp_queens_m in {members}"), f"card({members})")
            yield f"constraint cp_queens_members({string(name)}, set2array({members}));\n"
        elif kind.get("optional"):
            self.flags[name] = self._new_name(f"{name}_occurs")
            absent = "false" if kind["type"] == "bool" else "0"
            yield call(name, kind["type"], each(f"if occurs({term}) then deopt({term}) else {absent} endif"))
            yield call(self.flags[name], "bool", each(f"occurs({term})"))
        else:
            yield call(name, kind["type"], each(term))

    def _new_name(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name
