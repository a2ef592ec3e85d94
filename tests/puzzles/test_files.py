import pytest

from cp_queens import InputError, load_model, read_board

GRID = ". Q . .\n. . . Q\nQ . . .\n. . Q .\n"
FOUR = ((0, 1), (1, 3), (2, 0), (3, 2))
BUILD = "from cp_queens import Model\r\ndef build(n):\r\n    return Model('{name}')\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["2413\n", GRID.replace("Q", "♛"), "八皇后\n" + GRID, ".Q..\n…Q\nQ…\n..Q.\n"])
def test_a_short_board_in_unicode(tmp_path, text, encoding):
    (path := tmp_path / "board").write_bytes(text.encode(encoding))
    assert read_board(path).queens == FOUR


@pytest.mark.parametrize("text", ["Lösung für 4×4 – Müller\n" + GRID, GRID.replace(".", "·"), ".Q..\n…Q\nQ…\n..Q.\n"])
def test_a_short_board_in_windows_1252(tmp_path, text):
    (path := tmp_path / "board").write_bytes(text.encode("cp1252"))
    assert read_board(path).queens == FOUR


@pytest.mark.parametrize(("first", "encoding"), [("", "utf-8"), ("", "utf-8-sig"), ("# coding: koi8-r\n", "koi8-r")])
def test_a_model_file_is_read_as_python_reads_it(tmp_path, first, encoding):
    (path := tmp_path / "my model.py").write_bytes((first + BUILD.format(name="ферзи")).encode(encoding))
    assert load_model(path, 4).name == "ферзи"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_model_file_that_python_cannot_decode(tmp_path, encoding):
    (path := tmp_path / "mine.py").write_bytes(BUILD.format(name="café").encode(encoding))
    with pytest.raises(InputError, match=r"mine\.py.*save it as UTF-8"):
        load_model(path, 4)
