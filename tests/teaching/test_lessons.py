import pytest

from cp_queens import InputError, lessons
from cp_queens.teaching.lessons import NOTEBOOKS
from tests.system import needs_symlinks


def test_the_lessons_are_copied_with_the_files_that_mark_them(tmp_path):
    copies = lessons(course := tmp_path / "new" / "course")
    assert {"1-modelling.ipynb", "marking.py", "common.py"} <= {path.name for path in copies.copied} and not copies.kept
    assert all(path.read_bytes() == (NOTEBOOKS / path.relative_to(course)).read_bytes() for path in copies.copied)


def test_the_lessons_come_in_the_order_of_their_numbers(tmp_path):
    numbers = [int(path.name.split("-")[0]) for path in lessons(tmp_path).copied if path.suffix == ".ipynb"]
    assert numbers == list(range(1, len(numbers) + 1))


def test_nothing_is_overwritten(tmp_path, cli):
    (tmp_path / "1-modelling.ipynb").write_text("my answers")
    (tmp_path / "marking.py").touch()
    outcome = cli("lessons", tmp_path)
    assert outcome.code == 0 and "left unchanged: 1-modelling.ipynb, marking.py." in outcome.out
    assert (tmp_path / "1-modelling.ipynb").read_text() == "my answers"
    assert (tmp_path / "2-search.ipynb").exists() and cli("lessons", tmp_path, "--json").json["copied"] == []


@needs_symlinks
def test_a_link_to_a_missing_file_is_not_followed(tmp_path):
    (link := tmp_path / "marking.py").symlink_to(tmp_path / "elsewhere")
    assert link in lessons(tmp_path).kept and not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize(("name", "message"), [("file", "is a file"), ("file/course", "cannot write")])
def test_a_file_is_no_folder(tmp_path, name, message):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=message):
        lessons(tmp_path / name)
