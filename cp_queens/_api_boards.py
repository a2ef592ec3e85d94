from cp_queens.harness.check import check
from cp_queens.harness.explain import explain
from cp_queens.harness.export import export
from cp_queens.harness.generate import generate
from cp_queens.puzzles.boards.reader import read_board

__all__ = ["check", "explain", "export", "generate", "read_board"]
