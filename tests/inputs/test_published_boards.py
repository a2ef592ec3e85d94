import csv
import json

from cp_queens import count, read_board, solve


def answers(folder):
    rows = list(csv.DictReader((folder / "answers.csv").read_text().splitlines()))
    assert rows
    return [
        (read_board(folder / row["file"]), row, "solved" if row["satisfiable"] == "1" else "unsatisfiable")
        for row in rows
    ]


def test_blocked_queens(published_data):
    for board, row, status in answers(published_data / "blocked"):
        assert solve(board.model()).status == status, row


def test_excluded_diagonals(published_data):
    for board, row, status in answers(published_data / "diagonals"):
        assert solve(board.model(diagonals=int(row["first_diagonals"]))).status == status, row


def test_regions(published_data):
    levels = json.loads((published_data / "regions.json").read_text())
    counts = [count(read_board("\n".join(level["rows"])).model("regions")).count for level in levels]
    assert counts == [level["solutions"] for level in levels] != []
