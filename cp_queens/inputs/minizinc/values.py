"""Python and JSON values as the text of a .dzn file.

MiniZinc's own JSON reader is not used: it cuts integers to 32 bits, and reshapes an array without a check.
"""

import math
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from cp_queens.inputs.minizinc.source import Source
from cp_queens.modelling.errors import InputError

Kind = Mapping[str, Any]
"""A type as `minizinc` reports it, such as {"type": "int", "dim": 2, "set": true}."""


def assignment(name: str, value: object, kind: Kind, source: Source) -> str:
    if source.kinds.get(name) == "enum":
        kind = {**kind, "enum_type": name}
    try:
        return f"{identifier(name)} = {_written(value, kind, name, source.index_sets(name))};\n"
    except InputError as error:
        raise InputError(f"the value of {name!r}: {error}") from None


def identifier(name: object) -> str:
    if not isinstance(name, str) or not name.isprintable() or "'" in name or "\\" in name or not name:
        raise InputError(f"{name!r:.40} cannot be a name in MiniZinc")
    return f"'{name}'"


def string(text: str) -> str:
    for plain, escaped in {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\x0d", "\0": ""}.items():
        text = text.replace(plain, escaped)
    return f'"{text}"'


def _written(value: object, kind: Kind, name: str, index_sets: Sequence[str] = ()) -> str:
    value = value.name if isinstance(value, Enum) else value.tolist() if hasattr(value, "tolist") else value
    if kind.get("dim"):
        return _array(value, kind, name, index_sets)
    if value is None:
        return "<>"
    if kind.get("set"):
        return _set(value, {**kind, "set": False}, name)
    if fields := kind.get("field_types"):
        return _fields(value, fields, name)
    match value:
        case {"c": constructor, "e": inner}:
            return f"{identifier(constructor)}({_written(inner, {} if isinstance(inner, int) else kind, name)})"
        case {"e": enum, "i": int(number)}:
            return f"to_enum({identifier(enum)}, {number})"
        case {"e": member}:
            return identifier(member)
        case bool():
            return str(value).lower()
        case int() if kind.get("enum_type") not in (None, name):
            return f"to_enum({identifier(kind['enum_type'])}, {value})"
        case int() | float() if isinstance(value, int) or math.isfinite(value):
            return repr(value)
        case str():
            return identifier(value) if kind.get("enum_type") else string(value)
    raise InputError(f"expected one {kind.get('enum_type') or kind.get('type')}, not {value!r:.40}")


def _items(value: object) -> list[object]:
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple | range):
        raise InputError(f"expected a list, not {value!r:.40}")
    return list(value)


def _array(value: object, kind: Kind, name: str, index_sets: Sequence[str]) -> str:
    """MiniZinc works out the declared index sets, so the text asks it to compare their sizes with the shape."""
    level, shape = [value], []
    for _ in range(kind["dim"]):
        rows = list(map(_items, level))
        if len(lengths := sorted(set(map(len, rows)))) > 1:
            raise InputError(f"its rows must have one length, but have {lengths[0]} and {lengths[-1]} items")
        level = [item for row in rows for item in row]
        shape += lengths
    declared = [*index_sets, *["int"] * kind["dim"]][: kind["dim"]]
    axes = [f"1..{n}" if text in ("int", "_") else f"({text})" for text, n in zip(declared, [*shape, *[0] * 6])]
    element = {**kind, "dim": 0}
    items = ", ".join(_written(item, element, name) for item in level)
    sizes = f"[{', '.join(f'card({axis})' for axis in axes[: len(shape)])}]"
    cause = f'{string(f"{name} is declared with the shape ")} ++ show({sizes}) ++ ", but its data has {shape}"'
    checked = f"if assert({sizes} = {shape}, {cause}) then {axes[0]} else {axes[0]} endif"
    return f"array{len(axes)}d({', '.join([checked, *axes[1:]])}, [{items}])"


def _set(value: object, kind: Kind, name: str) -> str:
    """A set is a list of members. MiniZinc's JSON also has {"set": [1, [3, 5]]}, where a pair is a range."""
    if isinstance(value, Mapping) and list(value) == ["set"]:
        value = value["set"]
    members = sorted(value, key=repr) if isinstance(value, set | frozenset) else _items(value)
    spans = [each for each in members if isinstance(each, list | tuple) and len(each) == 2]
    singles = ", ".join(_written(each, kind, name) for each in members if each not in spans)
    ranges = [f"({_written(low, kind, name)}..{_written(high, kind, name)})" for low, high in spans]
    if singles or not ranges:
        ranges.insert(0, f"{{{singles}}}")
    return " union ".join(ranges)


def _fields(value: Any, kinds: Any, name: str) -> str:
    """A record, or a tuple."""
    if isinstance(kinds, Mapping):
        if not isinstance(value, Mapping) or value.keys() != kinds.keys():
            raise InputError(f"expected an object with the keys {', '.join(kinds)}, not {value!r:.40}")
        return f"({', '.join(f'{identifier(key)}: {_written(value[key], kinds[key], name)}' for key in kinds)})"
    if len(items := _items(value)) != len(kinds):
        raise InputError(f"expected {len(kinds)} items, not {value!r:.40}")
    return f"({''.join(f'{_written(item, kind, name)}, ' for item, kind in zip(items, kinds))})"
