"""A plan is a solution as a table, with a column for each axis and for each array. This file writes and reads one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.files import read_text
from cp_queens.inputs.sheets import Row, Sheet, read_sheet, whole_number
from cp_queens.inputs.writing import csv_text, guarded_cell
from cp_queens.modelling.axes import Axis, is_empty, label_text, listed, place_text
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.frames import table_of
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.series import is_frame
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.variables import Declaration

MAX_BYTES = 50_000_000
NUMBER = "solution"
"""The column that tells several solutions in one table apart."""


def plans_as_csv(solutions: Iterable[Solution], is_listing: bool) -> Iterator[str]:
    """One table, piece by piece. In a listing, its first column numbers the solutions."""
    for number, solution in enumerate(solutions, 1):
        header, rows = table_of(solution, solution.declarations)
        if number == 1:
            yield csv_text([[NUMBER, *header] if is_listing else header])
        lead = [number] if is_listing else []
        yield csv_text([*lead, *_cells(row)] for row in rows)


def frame_as_csv(frame: Any) -> str:
    """An index that has a name is a column too."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    return csv_text(map(_cells, [frame.columns, *frame.astype(object).itertuples(index=False, name=None)]))


def _cells(row: Iterable[object]) -> list[object]:
    return ["" if is_empty(cell) else cell if type(cell) in (int, float) else label_text(cell) for cell in row]


class Plan:
    """The values that a table gives to the variables of a model. An empty cell gives none."""

    def __init__(self, line: int, arrays: Sequence[Declaration]) -> None:
        self.line, self.arrays = line, arrays
        self.values: dict[Variable, int] = {}
        self.lines: dict[int, int] = {}
        """The line of each place of the first array that has a row."""

    def whole(self) -> dict[str, object]:
        """The flat values of each array. Each variable must have one."""
        first = self.arrays[0]
        if missing := [position for position in range(first.size) if position not in self.lines]:
            more = f", nor for {len(missing) - 1:,} more" if len(missing) > 1 else ""
            raise BoardError(f"the table has no row for [{place_text(first.all_axes, missing[0])}]{more}")
        variables = {array.name: list(map(array.variable, range(array.size))) for array in self.arrays}
        for x in (x for each in variables.values() for x in each if x not in self.values):
            raise BoardError(f"the cell for {x} is empty")
        return {name: [self.values[x] for x in each] for name, each in variables.items()}


def read_plans(text: str, model: Model) -> list[Plan] | None:
    """The plans in the text of a CSV file. None if it has no header that fits the model."""
    arrays = model.declarations
    known = {*arrays, *(axis.name for each in arrays.values() for axis in each.all_axes), NUMBER}
    if (sheet := read_sheet(text, known, lambda names: bool(_arrays_in(names, arrays)))) is None:
        return None
    given = _arrays_in(set(sheet.header), arrays)
    _require_known_columns(sheet, given, arrays, model.hidden)
    is_numbered = NUMBER in sheet.header and NUMBER not in (*arrays, *(axis.name for axis in given[0].all_axes))
    reader, plans = _RowReader(sheet.header, given), dict[str, Plan]()
    for row in sheet.rows:
        number = row[1][sheet.header.index(NUMBER)].strip() if is_numbered else ""
        if number not in plans:
            plans[number] = Plan(row[0], given)
        reader.add(plans[number], row)
    return list(plans.values()) or [Plan(sheet.line, given)]


def hint_from(source: Any, model: Model) -> dict[Variable, int]:
    """The values in a data frame or in a CSV file, which can leave out rows and cells."""
    name = "the hint" if is_frame(source) else str(source)
    try:
        plans = read_plans(frame_as_csv(source) if is_frame(source) else read_text(source, MAX_BYTES), model)
    except BoardError as error:
        raise InputError(f"{name}, {error}") from None
    if plans is None:
        raise InputError(f"{name} must be a table with {columns_needed(model)}")
    if len(plans) > 1:
        raise InputError(f"{name} has {len(plans)} solutions, but a hint is one")
    return plans[0].values


def columns_needed(model: Model) -> str:
    arrays = [each for each in model.declarations.values() if each.shape] or list(model.declarations.values())
    example = [name for each in arrays[:1] for name in (*(axis.name for axis in each.all_axes), each.name)]
    return f"a header that has a column for each axis of an array, and one for the array, such as {listed(example)}"


def first_axis_length(text: str) -> int | None:
    """In the table of an array without named axes, how many positions the first axis has."""
    sheet = read_sheet(text, ["dim_0"], bool)
    return None if sheet is None else len({cells[sheet.header.index("dim_0")].strip() for _, cells in sheet.rows})


def _axis_names(array: Declaration) -> set[str]:
    return {axis.name for axis in array.all_axes}


def _arrays_in(header: set[str], arrays: Mapping[str, Declaration]) -> list[Declaration]:
    """The declarations that have a column, and a column for each axis. Of these, those with the most axes."""
    fitting = [each for name, each in arrays.items() if header >= {name, *_axis_names(each)}]
    if not fitting or (len(header) == 1 and len(arrays) > 1):
        return []
    widest = max(fitting, key=lambda each: len(each.shape))
    return [each for each in fitting if _axis_names(each) == _axis_names(widest)]


def _require_known_columns(
    sheet: Sheet, given: Sequence[Declaration], arrays: Mapping[str, Declaration], hidden: frozenset[str]
) -> None:
    """A table can have columns of the user's own, such as notes. But such a column must not be a misspelled array."""
    axes = _axis_names(given[0])
    unknown = [name for name in sheet.header if name and name not in {*axes, *(each.name for each in given), NUMBER}]
    for name in (name for name in unknown if name in arrays):
        raise BoardError(f"{name!r} has other axes than {given[0].name!r}, so one table cannot hold both", sheet.line)
    absent = [
        name for name, each in arrays.items() if _axis_names(each) == axes and name not in (*sheet.header, *hidden)
    ]
    if unknown and absent:
        raise BoardError(
            f"the model has no variable {unknown[0]!r:.40}, and the table has no column for {listed(absent)}",
            sheet.line,
        )


class _RowReader:
    def __init__(self, header: Sequence[str], arrays: Sequence[Declaration]) -> None:
        self._columns = {name: number for number, name in enumerate(header)}
        self._arrays = arrays
        self._places = {array: [_Spellings(axis) for axis in array.all_axes] for array in arrays}
        self._values = {array: _Spellings(Axis(array.name, array.labels)) for array in arrays if array.labels}

    def add(self, plan: Plan, row: Row) -> None:
        line, cells = row
        for array in self._arrays:
            position = 0
            for spellings in self._places[array]:
                along = spellings.position(cells[self._columns[spellings.axis.name]], line)
                position = position * len(spellings.axis) + along
            if array is self._arrays[0] and (earlier := plan.lines.setdefault(position, line)) != line:
                raise BoardError(f"[{place_text(array.all_axes, position)}] has a row already, in line {earlier}", line)
            if (cell := cells[self._columns[array.name]]).strip() or cell in (array.labels or ()):
                plan.values[array.variable(position)] = self._value(array, cell, line)

    def _value(self, array: Declaration, cell: str, line: int) -> int:
        if array.labels:
            return self._values[array].position(cell, line)
        if (number := whole_number(cell)) is None:
            raise BoardError(f"the column {array.name!r} needs a whole number, not {cell!r:.40}", line)
        return number


def _loose(text: str) -> str:
    """It begins with a line break, so that it equals no exact spelling in a CSV file of ours."""
    return "\n" + " ".join(text.split()).casefold()


class _Spellings:
    """The position of each label by its text: as in our CSV files, as it is, or with other spaces and capitals."""

    def __init__(self, axis: Axis) -> None:
        self.axis, texts = axis, list(map(label_text, axis.labels))
        self._positions: dict[str, int | None] = {}
        # A spelling that is later in this list wins. Two labels with one spelling cannot be told apart by it.
        for spell in (_loose, lambda text: _loose(guarded_cell(text)), str.strip, str, guarded_cell):
            found: dict[str, int | None] = {}
            for position, text in enumerate(texts):
                found[spell(text)] = None if spell(text) in found else position
            self._positions |= found

    def position(self, cell: str, line: int) -> int:
        spellings = (cell, cell.strip(), _loose(cell))
        found = next((self._positions[each] for each in spellings if each in self._positions), None)
        if found is None and (number := whole_number(cell)) is not None:
            found = self.axis.positions.get(number)
        if found is None:
            labels = listed(list(map(spelled, self.axis.labels)))
            raise BoardError(f"{cell!r:.60} is no label of {self.axis.name!r}, which has {labels}", line)
        return found
