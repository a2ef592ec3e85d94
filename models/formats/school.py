"""The four CSV files of a timetable."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from cp_queens import InputError
from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.data import MAX_BYTES
from cp_queens.inputs.files import read_text
from cp_queens.inputs.sheets import read_sheet, whole_number


def read_school(folder: Path) -> tuple[Any, Any, Any, Any]:
    """The courses, the rooms, the slots and the wishes, as data frames. The first three have their names as index."""
    if not folder.is_dir():
        raise InputError(f"{folder} must be a folder with courses.csv, rooms.csv, slots.csv and wishes.csv")
    courses = _table(folder / "courses.csv", course=_new_name(), teacher=_name, group=_name, size=_amount, lab=_truth)
    rooms = _table(folder / "rooms.csv", room=_new_name(), cap=_amount, lab=_truth)
    slots = _table(folder / "slots.csv", slot=_new_name(), day=_name)
    teacher, day = _one_of(set(courses["teacher"]), "courses.csv"), _one_of(set(slots["day"]), "slots.csv")
    wishes = _table(folder / "wishes.csv", teacher=teacher, day=day, weight=_amount)
    return courses.set_index("course"), rooms.set_index("room"), slots.set_index("slot"), wishes


def _table(path: Path, /, **readers: Callable[[str], object]) -> Any:
    """The columns that have a reader. A reader gives the value of a cell, or raises a `ValueError` with the cause."""
    import pandas

    try:
        sheet = read_sheet(read_text(path, MAX_BYTES), readers, lambda names: names == set(readers))
    except BoardError as error:
        raise InputError(f"{path}, {error}") from None
    if sheet is None:
        raise InputError(f"{path} needs a header with the columns {', '.join(readers)}")
    if not sheet.rows and "weight" not in readers:
        raise InputError(f"{path} has no rows")
    columns: dict[str, list[object]] = {name: [] for name in readers}
    for line, cells in sheet.rows:
        for name, read in readers.items():
            cell = cells[sheet.header.index(name)].strip()
            try:
                columns[name].append(read(cell))
            except ValueError as error:
                raise InputError(f"{path}, line {line}: the {name} {cell!r:.40} {error}") from None
    return pandas.DataFrame(columns)


def _name(cell: str) -> str:
    if not cell:
        raise ValueError("is empty")
    return cell


def _new_name() -> Callable[[str], str]:
    seen = set[str]()

    def read(cell: str) -> str:
        if cell in seen:
            raise ValueError("is there twice")
        seen.add(cell)
        return _name(cell)

    return read


def _one_of(names: set[str], source: str) -> Callable[[str], str]:
    def read(cell: str) -> str:
        if cell not in names:
            raise ValueError(f"is not in {source}")
        return cell

    return read


def _amount(cell: str) -> int:
    if cell.isalpha() or (number := whole_number(cell)) is None or not 0 <= number <= 10**9:
        raise ValueError("must be a whole number from 0 to 1,000,000,000")
    return number


def _truth(cell: str) -> bool:
    if (number := whole_number(cell)) not in (0, 1):
        raise ValueError("must be True or False")
    return bool(number)
