"""Folders, patterns, and which data goes with which model."""

import json
import shutil

import pytest

from cp_queens import InputError
from cp_queens.harness.bench.inputs import find_boards, find_data, find_models, included_files
from cp_queens.harness.bench.prepared import prepare_each_kind
from cp_queens.harness.bench.study import GRID_OPTIONS, Study

BOARD = "....\n" * 4
MODEL = (
    "from cp_queens import Model\ndef build(*, top):\n    m = Model()\n    m.int_var('x', range(top))\n    return m\n"
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write_all(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text))

    return write_all


def names(inputs):
    return [each.name for each in inputs]


def instances(parts=None, **given):
    blank = dict.fromkeys(GRID_OPTIONS) | dict.fromkeys(
        ["sizes", "models", "boards", "place", "block", "where", "without", "data"], ()
    )
    study = Study.of(parts, "backtrack", 1, 1, 1, None, **blank | {"task": "solve"} | given)
    return [instance for grid in study.instances() for instance in grid]


def pairs(**given):
    return [(instance.model, instance.board) for instance in instances(**given)]


def test_a_folder_of_boards_is_read_in_natural_order_and_says_what_it_leaves_out(write):
    write({"set/10.txt": BOARD, "set/9.txt": BOARD, "set/more/1.txt": BOARD, "set/answers.csv": "name,verdict\n"})
    write({"set/.hidden.txt": BOARD, "set/out/results.jsonl": "", "set/out/copy.txt": BOARD})
    with pytest.warns(UserWarning, match="left out: set/answers.csv$"):
        assert names(find_boards(["set"])) == ["set/9.txt", "set/10.txt", "set/more/1.txt"]
    assert names(find_boards(["set/[0-9].txt", "set/**/1.txt"])) == ["set/9.txt", "set/more/1.txt"]


def test_a_damaged_board_among_its_like_is_an_error(write):
    write({"set/a.txt": "no board here", "set/b.txt": BOARD})
    with pytest.raises(InputError, match=r"a\.txt"):
        instances(boards="set")


def test_a_name_or_a_board_with_brackets_is_no_pattern(write):
    write({"a[1].txt": BOARD, "a1.txt": BOARD})
    assert names(find_boards(["a[1].txt", "[1, 3, 0, 2]"])) == ["a[1].txt", "[1, 3, 0, 2]"]


@pytest.mark.parametrize(
    ("find", "given", "message"),
    [
        (find_boards, "*.nothing", "no file matches"),
        (find_boards, "empty", "holds no file"),
        (find_data, "notes", "no .json or .dzn file"),
        (lambda given: find_models(given, True), "notes", "holds no model"),
    ],
)
def test_finding_nothing_is_an_error(write, find, given, message):
    write({"notes/a.txt": "", "empty/.keep": ""})
    with pytest.raises(InputError, match=message):
        list(find([given]))


def test_each_model_of_a_folder_takes_the_data_beside_it(write):
    write({"a/a.mzn": 'include "part.mzn"; % include "b.mzn";', "a/part.mzn": "", "a/1.dzn": "", "a/big/2.dzn": ""})
    write({"a/inner/c.mzn": "", "a/inner/3.dzn": "", "b/b.py": MODEL, "b/4.json": {}, "b/5.dzn": "", "z/z.fzn": ""})
    write({"answers.json": [], "b/helper.py": "x = 1"})
    with pytest.warns(UserWarning, match="helper.py"):
        found = {model.name: names(model.data) for model in find_models(["."], with_data=True)}
    assert found == {"a": ["a/1.dzn", "a/big/2.dzn"], "c": ["a/inner/3.dzn"], "b": ["b/4.json"], "z": []}


def test_includes_are_followed_to_the_end(write, tmp_path):
    write({"a.mzn": 'include "globals.mzn"; include "lib/b.mzn";', "lib/b.mzn": 'include "c.mzn";'})
    write({"lib/c.mzn": 'include "b.mzn";'})
    assert included_files(tmp_path / "a.mzn") == {tmp_path / "lib/b.mzn", tmp_path / "lib/c.mzn"}


def test_a_gallery_name_wins_over_a_folder(write):
    write({"queens/mine.py": MODEL})
    assert names(find_models(["queens", "./queens"], with_data=True)) == ["queens", "mine"]


def test_data_goes_to_the_models_that_it_suits(write):
    write({"d/bag.json": {"values": [1], "weights": [1], "capacity": 1}, "d/top.json": {"top": 2}})
    write({"one.py": MODEL, "two.py": MODEL})
    assert pairs(models=["knapsack", "one.py", "two.py"], data="d") == [
        ("knapsack", "d/bag.json"),
        ("one", "d/top.json"),
        ("two", "d/top.json"),
    ]


def test_every_instance_that_cannot_be_built_is_named_at_once(write):
    write({"d/a.json": {"tip": 2}, "d/b.json": {"top": 2}, "d/c.json": {"tap": 2}, "one.py": MODEL})
    with pytest.raises(InputError, match=r"one, d/a.json: .*'tip'.*\none, d/c.json: .*'tap'"):
        prepare_each_kind(instances(models="one.py", data="d"))


@pytest.mark.skipif(not shutil.which("minizinc"), reason="needs MiniZinc")
def test_a_dzn_file_goes_to_the_model_in_its_folder(write):
    for name in "ab":
        write({f"{name}/{name}.mzn": "int: k; var 1..k: x; solve satisfy;", f"{name}/1.dzn": "k = 2;"})
    assert pairs(models="*/*.mzn", data="*/*.dzn") == pairs(models=".") == [("a", "a/1.dzn"), ("b", "b/1.dzn")]


def test_parts_differ_from_the_shared_arguments():
    found = instances([{"task": "count"}, {"sizes": 5, "repeats": 1}], sizes=4)
    assert [(each.task, each.n, each.repeats) for each in found] == [("count", 4, 3), ("solve", 5, 1)]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([], "list of dicts"),
        ({"sizes": 4}, "list of dicts"),
        ([{"size": 4}], "no option 'size'"),
        ([{}, {}], "same name"),
    ],
)
def test_bad_parts(parts, message):
    with pytest.raises(InputError, match=message):
        instances(parts, sizes=4)
