"""A school's timetable, from four CSV files: each course gets a slot and a room, and teachers have wishes."""

from pathlib import Path

from formats.school import read_school

from cp_queens import AllDifferent, AllDifferentRows, Model, Solution

EXAMPLE = Path(__file__).parent / "school"


def build(*, folder: str | None = None) -> Model:
    """The folder has courses.csv, rooms.csv, slots.csv and wishes.csv. A wish is a day that a teacher wants free."""
    courses, rooms, slots, wishes = read_school(EXAMPLE if folder is None else Path(folder))
    model = Model("timetable")
    slot = model.enum_vars("slot", {"course": courses.index}, slots.index)
    room = model.enum_vars("room", {"course": courses.index}, rooms.index)
    model.add(room.map(rooms["cap"]) >= courses["size"], name="the room is large enough")
    model.add(room.sel(course=courses["lab"]).isin(rooms.index[rooms["lab"]]), name="the room is a laboratory")
    model.add(AllDifferentRows(zip(slot, room)), name="one course in a room")
    model.add(slot.groupby(courses["teacher"]).reduce(AllDifferent), name="one course for a teacher")
    model.add(slot.groupby(courses["group"]).reduce(AllDifferent), name="one course for a group")
    for teacher, day, weight in wishes.itertuples(index=False):
        on_that_day = slot.sel(course=courses["teacher"] == teacher).isin(slots.index[slots["day"] == day])
        model.add(~on_that_day, name=f"{teacher} wants {day} free", weight=weight)
    return model


def show(solution: Solution) -> str:
    plan = solution.frame()
    in_slot = {slot: plan[plan["slot"] == slot] for slot in solution.declarations["slot"].labels or ()}
    return "\n".join(
        f"{slot}: {', '.join(rows['course'] + ' in ' + rows['room']) or 'free'}" for slot, rows in in_slot.items()
    )


def read(path: Path) -> dict[str, object]:
    return {"folder": str(path)}
