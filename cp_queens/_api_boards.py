from cp_queens.harness.explain import explain
from cp_queens.harness.generate import generate
from cp_queens.puzzles.boards.reader import read_board

__all__ = ["explain", "generate", "read_board"]
