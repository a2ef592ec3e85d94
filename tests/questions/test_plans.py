"""Tables that go out and come back, and the labels in all that a person reads."""

import csv
import io
import json
import shutil
import xml.etree.ElementTree as ElementTree

import pandas as pd
import pytest

from cp_queens import (
    AllDifferent,
    InputError,
    Model,
    ModelError,
    NoOverlap,
    certify,
    check,
    count,
    draw,
    effect,
    explain,
    export,
    load_model,
    mark,
    repair,
    solve,
    what_if,
)
from cp_queens.inputs.gallery import GALLERY
from cp_queens.runtime.processes.confinement import obstacle
from cp_queens.views import changes, explanation

PLAN = """course,slot,room
Algebra,Mon 09:00,Hall
Geometry,Tue 09:00,Hall
Statistics,Tue 11:00,Hall
Physics,Mon 11:00,Lab
Chemistry,Mon 09:00,Lab
History,Mon 13:00,Hall
Music,Tue 09:00,Studio
Drama,Mon 11:00,Studio
"""
ODD = ["=1+1", "<b>&</b>", 'say "a, b"; -x', " a", "a", "two\nlines", "Zoë 名", "-3", "$x$"]


@pytest.fixture(scope="module")
def timetable():
    return load_model("timetable")


def ward():
    model = Model()
    works = model.bool_vars("works", {"nurse": ["Ann", "Bob"], "day": range(1, 6), "shift": ["E", "N"]})
    model.add(works.sum("shift") <= 1, name="one shift a day")
    model.add(works.sum("nurse") == 1, name="cover")
    model.add(works.sel(nurse="Bob", shift="N") == 0, name="Bob dislikes nights", weight=2)
    return model, works


def faults(plan, model):
    return check(plan, model).boards[0].faults


def test_frame_has_a_column_for_each_axis_and_array():
    model, works = ward()
    solution = solve(model, solver="sat").solution
    frame = solution.frame(works)
    assert list(frame.columns) == ["nurse", "day", "shift", "works"] and frame.equals(solution.frame())
    assert frame.query("works == 1 and day == 2").values.tolist() == [["Ann", 2, "N", 1], ["Bob", 2, "E", 1]]
    nights = works.sel(shift="N", nurse=["Bob", "Ann"]).sum("day")
    both = solution.frame(shifts=works.sum(["day", "shift"]), nights=nights)
    assert both.values.tolist() == [["Ann", 5, 5], ["Bob", 5, 0]]
    with pytest.raises(ModelError, match="axes differ"):
        solution.frame(works, nights)
    assert check(frame, model).ok and check(frame.set_index(["nurse", "day", "shift"])[::-1], model).ok


def test_a_plan_goes_out_is_edited_and_comes_back(cli, tmp_path):
    out = cli("solve", "--model", "timetable", "--format", "csv", "--solver", "sat").out
    assert out.startswith("course,slot,room\nAlgebra,")
    path = tmp_path / "plan.csv"
    path.write_text(out.replace(",", ";"), encoding="utf-8-sig")
    assert cli("check", str(path), "--model", "timetable").code == 0
    path.write_text(PLAN.replace("Drama,Mon 11:00", "Drama,Mon 13:00").replace(",", ";"), encoding="utf-8-sig")
    outcome = cli("check", str(path), "--model", "timetable")
    assert outcome.code != 0
    assert "one course for a teacher [T3]: slot[History] = Mon 13:00, slot[Drama] = Mon 13:00" in outcome.out


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace(",", "\t").replace("\n", "\r\n"),
        lambda text: "sep=;\nSpring term;;\n;;\n" + text.replace(",", ";") + ";;\n",
        lambda text: text.replace(",", " , ").replace("course", "Course").replace("Mon ", "MON\xa0"),
        lambda text: text.replace("room\n", "room,notes\n").replace("Hall\n", "Hall,ask\n"),
        lambda text: pd.read_csv(io.StringIO(text))[::-1].iloc[:, ::-1].to_csv(quoting=csv.QUOTE_ALL),
    ],
)
def test_a_plan_as_spreadsheets_save_it(timetable, edit):
    assert check(edit(PLAN), timetable).boards[0].shown == check(PLAN, timetable).boards[0].shown
    assert check(edit(PLAN), timetable).ok


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Music,Tue 09:00,Studio\n", "", r"no row for \[Music\]"),
        ("Music,", "Dance,", "line 8: 'Dance' is no label of 'course'"),
        ("Music,", "Physics,", r"line 8: \[Physics\] has a row already, in line 5"),
        ("Tue 09:00,Studio", "Tue 9:00,Studio", "line 8: 'Tue 9:00' is no label of 'slot'"),
        ("Tue 09:00,Studio", "Tue 09:00,", r"the cell for room\[Music\] is empty"),
        ("Tue 09:00,Studio", "Tue 09:00,Studio,Lab", "line 8: this row has 4 cells"),
        (",room", ",rooom", "no variable 'rooom', and the table has no column for 'room'"),
        (",room", ",slot", "the column 'slot' twice"),
    ],
)
def test_a_table_that_is_not_understood_is_refused(timetable, old, new, message):
    with pytest.raises(InputError, match=message):
        check(PLAN.replace(old, new), timetable)


def test_each_broken_rule_is_named_with_its_place_and_values(timetable):
    assert faults(PLAN.replace("Mon 09:00,Hall", "Mon 09:00,Lab"), timetable) == (
        "it breaks the room is large enough [Algebra]: room[Algebra] = Lab",
        "it breaks one course in a room: slot[Algebra] = Mon 09:00, room[Algebra] = Lab, slot[Chemistry] = Mon 09:00, "
        "room[Chemistry] = Lab",
    )
    model, _ = ward()
    frame = solve(model, solver="sat").solution.frame().set_index(["nurse", "day", "shift"])
    frame.loc[("Ann", 3, "E"), "works"] = 1
    assert faults(frame, model)[0] == "it breaks one shift a day [Ann, 3]: works[Ann, 3, E] = 1, works[Ann, 3, N] = 1"
    frame.loc[("Ann", 3, "E"), "works"] = 7
    assert faults(frame, model) == ("it gives works[Ann, 3, E] the value 7, which is outside its domain",)


def test_a_solver_finds_the_arrays_that_a_table_leaves_out(timetable):
    slots = pd.read_csv(io.StringIO(PLAN))[["course", "slot"]]
    assert check(slots, timetable).ok and check(slots, timetable).boards[0].left_out == ("room",)
    slots.loc[slots.course == "Physics", "slot"] = "Mon 09:00"
    assert "one course for a teacher [T2]" in faults(slots, timetable)[0]
    with pytest.raises(InputError, match="it lacks 'room'"):
        check(slots, timetable, all=True, optimal=False)


def test_a_table_is_a_hint(timetable, tmp_path, cli):
    frame, plain = pd.read_csv(io.StringIO(PLAN)), timetable.without_objective()
    (path := tmp_path / "plan.csv").write_text(PLAN.replace(",", ";"), encoding="utf-8-sig")
    whole = solve(plain, solver="backtrack", hint=frame[::-1]).solution
    assert whole.frame().values.tolist() == frame.values.tolist()
    by_course = frame.set_index("course")[::-1]
    for hint in (path, whole, whole.as_json(), {"slot": by_course.slot, "room": by_course.room}):
        assert solve(plain, solver="backtrack", hint=hint).solution == whole
    part = pd.DataFrame({"course": ["Algebra"], "slot": ["Tue 11:00"], "room": [None]})
    assert solve(plain, solver="backtrack", hint=part).solution.as_json()["slot"]["Algebra"] == "Tue 11:00"
    with pytest.raises(InputError, match="'Dance' is no label"):
        solve(plain, hint=frame.replace("Music", "Dance"))
    assert cli("solve", "--model", "timetable", "--hint", str(path), "--solver", "sat").code == 0


def test_csv_of_several_solutions_and_of_arrays_by_position(cli, tmp_path):
    out = cli("solve", "4", "--all", "--format", "csv").out
    assert out.splitlines()[:2] in (["solution,dim_0,q", f"1,0,{column}"] for column in (1, 2))
    (path := tmp_path / "all.csv").write_text(out)
    assert "2 of 2 solutions" in cli("check", str(path), "--all").out


def test_over_chooses_among_arrays_whose_axes_differ(cli, tmp_path):
    (path := tmp_path / "m.py").write_text(
        "from cp_queens import Model\ndef build():\n    m = Model()\n"
        "    m.int_vars('x', {'a': [2, 1]}, [5]), m.int_vars('y', {'b': ['p']}, [7])\n    return m\n"
    )
    assert "--over x" in cli("solve", "--model", str(path), "--format", "csv").err
    assert cli("solve", "--model", str(path), "--format", "csv", "--over", "x").out == "a,x\n2,5\n1,5\n"
    assert "positions or labels" in cli("solve", "--model", str(path), "--where", "x[2] == 5").err


def odd_model():
    model = Model()
    kind = model.enum_vars("kind", {"=item": ODD}, ODD[::-1])
    model.add(kind == ODD[1:] + ODD[:1], name="chosen")
    return model


def test_labels_stay_text(tmp_path):
    model = odd_model()
    solution = solve(model, solver="sat").solution
    text = draw(solution, "csv")
    assert not any(cell.strip()[:1] in "=+-@" for row in csv.reader(io.StringIO(text)) for cell in row)
    for form in (text, solution.frame(), solution, json.dumps(solution.as_json()) + "\n", draw(solution) + "\n"):
        assert check(form, model).boards[0].shown == solution
    assert "<b>&" not in solution._repr_html_() + model._repr_html_()
    assert count(model, over=[model["kind"][2], "kind[=1+1]"], solver="sat").count == 1
    assert certify(model, output=tmp_path / "proof") and certify(model, check=tmp_path / "proof")


@pytest.mark.parametrize("format", ["dimacs", "minizinc", "lp", "smtlib", "asp", "dot"])
def test_no_label_starts_a_line_of_an_export(format):
    assert not any(line.startswith("lines") for line in export(odd_model(), to=format).splitlines())


def test_pictures_have_the_labels():
    model = Model()
    model.bool_vars("x", {"who": ODD, "day": ["Mon", "Tue"]})
    assert {"<b>&</b>", "Mon", "x[who, day]"} <= set(
        ElementTree.fromstring(draw(solve(model, solver="sat").solution, "svg")).itertext()
    )
    model.add(NoOverlap(model.int_vars("start", {"task": ["mix well", "bake"]}, range(9)), 4))
    assert "mix well" in ElementTree.fromstring(draw(solve(model, solver="sat").solution, "svg")).itertext()


def test_results_keep_plain_names_and_print_places():
    model, works = ward()
    model.add(works.sel(nurse="Ann", day=3) == 1, name="Ann works twice")
    found = explain(model)
    assert found.conflict == ("one shift a day", "Ann works twice")
    assert "  one shift a day [Ann, 3]" in explanation.sentences(found)
    assert explanation.as_json(found)["places"]["one shift a day"] == ("Ann, 3",)
    with what_if(model) as session:
        assert "  one shift a day [Ann, 3]" in changes.about_answer(session.solve())
    fix = repair(model, keep="Ann works twice")
    assert fix.dropped == ("one shift a day",) and "  one shift a day [Ann, 3]" in changes.about_repair(fix)
    result = solve(model.without("Ann works twice").given(works.sel(nurse="Ann", day=4, shift="E")))
    assert result.broken == {"Bob dislikes nights": 2}
    assert "  Bob dislikes nights [4] (costs 2)" in changes.about_answer(result)


def test_a_long_sum_is_never_printed_term_by_term():
    model, works = ward()
    model.add(works.sel(nurse="Ann").sum() + 1 <= 0)
    assert explain(model).conflict == ("Sum(10 terms in works[Ann, :, :]) + 1 <= 0",)
    plain = Model()
    plain.add(plain.bool_vars("x", (2, 5, 5))[1].sum() == 26)
    assert explain(plain).conflict == ("Sum(25 terms in x[1, :, :]) == 26",)


def test_a_constraint_that_is_added_alone_is_placed_by_its_variables():
    model, works = ward()
    model.add(rule := AllDifferent(works.sel(day=2, shift="N")), name="alone")
    assert model.describe(rule).startswith("alone [2, N]: ")
    assert "Ann" in effect(model, works.sel(nurse="Ann", day=1, shift="E")).witness._repr_html_()


def test_where_takes_labels(cli):
    for where in ('slot.sel(course="Music") == "Mon 13:00"', 'slot[Music] == "Mon 13:00"'):
        out = cli("solve", "--model", "timetable", "--where", where, "--json", "--solver", "sat").out
        assert json.loads(out)["solution"]["slot"]["Music"] == "Mon 13:00"
        assert check(out, "timetable").ok


def test_mark_matches_a_submission_by_its_labels(tmp_path):
    program = (
        "from cp_queens import *\ndef build():\n    m = Model()\n    x = m.int_vars('x', {0}, range(3))\n"
        "    m.add(x.sel(who='Ann') < x.sel(who='Bob'), x.sel(day=1, who='Ann') == 0)\n    return m\n"
    )
    (tmp_path / "key.py").write_text(program.format({"who": ["Ann", "Bob"], "day": [1, 2]}))
    (folder := tmp_path / "class").mkdir()
    (folder / "right.py").write_text(program.format({"day": [2, 1], "who": ["Bob", "Ann"]}))
    (folder / "wrong.py").write_text(program.format({"who": ["Bob", "Ann"], "day": [1, 2]}).replace(" < ", " > "))
    marks = mark(folder, against=tmp_path / "key.py", confined=not obstacle(), workers=1)
    assert [each.verdict == "correct" for each in marks] == [True, False]


def test_a_conflict_of_a_model_file_names_its_own_rules_too(cli):
    where = 'slot.sel(course=["Algebra", "Geometry", "Statistics"]).isin(["Mon 09:00", "Tue 09:00"])'
    assert "  one course for a teacher [T1]\n" in cli("explain", "--model", "timetable", "--where", where).out


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("courses", "Drama", "Music", "courses.csv, line 9: the course 'Music' is there twice"),
        ("rooms", "30", "thirty", "rooms.csv, line 2: the cap 'thirty' must be a whole number"),
        ("wishes", "T2", "T9", "wishes.csv, line 3: the teacher 'T9' is not in courses.csv"),
        ("slots", "day", "week", "slots.csv needs a header with the columns slot, day"),
    ],
)
def test_the_files_of_a_school_are_checked(tmp_path, file, old, new, message):
    folder = shutil.copytree(GALLERY / "school", tmp_path / "school")
    (path := folder / f"{file}.csv").write_text(path.read_text().replace(",", ";").replace("False", "FALSE"))
    assert solve(load_model("timetable", data=folder), solver="sat").objective == 2
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_model("timetable", data=folder)
