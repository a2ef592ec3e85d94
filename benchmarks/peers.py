"""Counts N-Queens with another toolkit, and prints the count and the seconds: `python peers.py NAME N`.

It does not import cp_queens, so it can run in an environment of its own (NuCS pins its own Numba).
"""

import sys
import time

NOT_INSTALLED = 77


def cpmpy(n: int) -> int:
    import cpmpy as cp

    q = cp.intvar(0, n - 1, shape=n)
    return int(cp.Model([cp.AllDifferent([q[i] + k * i for i in range(n)]) for k in (0, 1, -1)]).solveAll())


def python_constraint(n: int) -> int:
    """Its AllDifferent takes no offsets, so the diagonals are stated in pairs."""
    import constraint

    problem = constraint.Problem()
    problem.addVariables(range(n), range(n))
    problem.addConstraint(constraint.AllDifferentConstraint())
    for j in range(n):
        for i in range(j):
            problem.addConstraint(lambda a, b, gap=j - i: abs(a - b) != gap, (i, j))
    return len(problem.getSolutions())


def nucs(n: int) -> int:
    from nucs.examples.queens.queens_problem import QueensProblem
    from nucs.solvers.backtrack_solver import BacktrackSolver

    return sum(1 for _ in BacktrackSolver(QueensProblem(n), log_level="ERROR").solve())


if __name__ == "__main__":
    peer = {"cpmpy": cpmpy, "python-constraint2": python_constraint, "nucs": nucs}[sys.argv[1]]
    try:
        peer(6)  # imports and JIT compilation are not timed
    except ImportError:
        sys.exit(NOT_INSTALLED)
    start = time.perf_counter()
    print(peer(int(sys.argv[2])), time.perf_counter() - start)
