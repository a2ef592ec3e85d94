"""Solutions of a .mzn file in MiniZinc's own notation: sets, absent values, `true` and `false`."""

import re
from collections.abc import Iterator

from cp_queens.inputs.boards.brackets import Atom, Items, Record, Value
from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.boards.params import whole_number
from cp_queens.inputs.boards.values import Values, read_values
from cp_queens.inputs.minizinc.mzn_model import MznModel

_RANGE = r"(-?\d+)[ \t]*\.\.[ \t]*(-?\d+)"
_SET = r"\{[^{}]*\}"
_TRUTHS = {"false": "0", "true": "1"}


def with_sets_as_json(text: str, model: MznModel) -> str:
    """Each set as MiniZinc's JSON has it, as in `{"set": [1, [3, 5]]}`, so that it differs from a list of booleans.

    A single value gets brackets, because the scanner takes `o = <>` or `x = 1; y = 2` for a title.
    """

    def set_as_json(found: re.Match[str]) -> str:
        if '"' in found[0]:
            return found[0]
        return '{"set": [' + re.sub(_RANGE, r"[\1, \2]", found[0].strip("{}")) + "]}"

    for name in model.notation.members:
        pieces = re.split(
            rf"((?<!\w){re.escape(name)}[ \t]*=)(.*?)(?=\w+[ \t]*=|^\s*[-=%#]{{2}}|\Z)", text, flags=re.S | re.M
        )
        pieces[2::3] = [re.sub(f"{_SET}|{_RANGE}", set_as_json, value) for value in pieces[2::3]]
        text = "".join(pieces)
    names = "|".join(re.escape(name) for name in model.declarations if not model.is_helper(name))
    return re.sub(rf"(?<!\w)((?:{names})[ \t]*=[ \t]*)(<>|true|false|-?\d+)(?![\w.])", r"\1[\2]", text)


def read_mzn_values(record: Record, model: MznModel) -> Values:
    """The values of the model's own variables: a set as its booleans, and an optional value with its flag."""
    fields, faults = dict(record.fields), []
    for name in record.fields.keys() & model.declarations:
        line, given = record.fields[name].line, list(_elements(record.fields[name]))
        if (members := model.notation.members.get(name)) is not None and any(type(x) is Record for x in given):
            sets = [_spans(each) for each in given]
            given = [_number(line, any(m in span for span in spans)) for spans in sets for m in members]
            strangers = (m for spans in sets for span in spans for m in span if m not in members)
            if (stranger := next(strangers, None)) is not None:
                faults.append(f"it puts {stranger} in {name}, which the model does not allow")
            if len(given) != model.declarations[name].size:
                raise BoardError(f"{name!r} has {len(sets)} sets, which is not as many as the model's has", line)
        if (flag := model.notation.flags.get(name)) is not None:
            absent = [isinstance(each, Atom) and each.text in ("<>", "null") for each in given]
            if any(absent) or flag not in fields:
                fields[flag] = Items(line, [_number(line, not each) for each in absent])
            given = [_number(line, 0) if is_absent else each for each, is_absent in zip(given, absent)]
        if model.declarations[name].boolean:
            given = [x._replace(text=_TRUTHS.get(x.text, x.text)) if isinstance(x, Atom) else x for x in given]
        fields[name] = Items(line, given)
    return read_values(Record(record.line, fields), model.declarations)._replace(faults=tuple(sorted(faults)))


def _elements(value: Value) -> Iterator[Value]:
    if isinstance(value, Items):
        for item in value.items:
            yield from _elements(item)
    else:
        yield value


def _spans(value: Value) -> list[range]:
    """The members of a set. A pair is a range."""
    if not (isinstance(value, Record) and list(value.fields) == ["set"] and isinstance(value.fields["set"], Items)):
        raise BoardError("expected a set, such as {1, 3}", value.line)
    ends = [each.items if isinstance(each, Items) else [each, each] for each in value.fields["set"].items]
    if any(len(pair) != 2 for pair in ends):
        raise BoardError("expected a set, such as {1, 3}", value.line)
    return [range(whole_number(low), whole_number(high) + 1) for low, high in ends]


def _number(line: int, value: int) -> Value:
    return Atom(line, str(int(value)))
