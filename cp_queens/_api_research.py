from cp_queens.harness.certify import certify
from cp_queens.views.bench import bench

__all__ = ["bench", "certify"]
