import gzip
import tracemalloc

import pytest

from cp_queens import InputError, load_model, read_board
from cp_queens.inputs.data import parse_param, read_data
from cp_queens.inputs.files import ENCODINGS, decode, read_uncompressed
from cp_queens.inputs.json_text import parse_json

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


@pytest.mark.parametrize("name", ["Zoë", "É", "£5", "Œuvre", "½°", "São Paulo", "ферзи", "八皇后", "♛", "😀"])
def test_names_in_a_data_file_arrive_whole(tmp_path, name):
    text = f'{{"names": ["{name}"]}}'
    for encoding in ENCODINGS:
        if encoding != "cp1252" or name.encode(encoding, "ignore"):
            (path := tmp_path / "data.json").write_bytes(text.encode(encoding))
            assert read_data(path) == {"names": [name]}, encoding


@pytest.mark.parametrize(
    "text", ["", "b4", "é", "×·", "# coding: cp1252\né", "+AGE-", "1 3 0 2\n" * 40_000 + "é"], ids=len
)
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text


def test_a_board_saved_with_its_colours(tmp_path):
    (path := tmp_path / "board").write_text(GRID.replace("Q", "\x1b[31mQ\x1b[0m"))
    assert read_board(path).queens == FOUR


@pytest.mark.parametrize("depth", [101, 100_000])
def test_deep_json_is_refused(tmp_path, depth):
    deep = "[" * depth + "]" * depth
    (path := tmp_path / "data.json").write_text(f'{{"x": {deep}}}')
    for read in (lambda: read_data(path), lambda: parse_param(deep)):
        with pytest.raises(InputError, match="nest too deeply: the limit is 100"):
            read()


def test_brackets_in_a_string_do_not_nest():
    assert parse_json('["\\"' + "[" * 200 + '"]') == ['"' + "[" * 200]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_takes_memory_by_its_size_and_not_by_its_limit(tmp_path, pack):
    (path := tmp_path / "data").write_bytes(pack(data := b"0123456789" * 20_000))
    assert read_uncompressed(path, len(data)) == data
    with pytest.raises(InputError, match="larger than the limit"):
        read_uncompressed(path, len(data) - 1)
    tracemalloc.start()
    try:
        assert read_uncompressed(path, 10**9) == data and tracemalloc.get_traced_memory()[1] < 10**7
    finally:
        tracemalloc.stop()
