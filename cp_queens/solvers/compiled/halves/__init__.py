r"""Counts permutations by meeting in the middle.

Think of a variable as a row, and of its value as a column. Each `AllDifferent(x[i] + k*i)` allows one piece on each
*line* of slope k. Choose the columns that the upper rows use. The lower rows then use the other columns, so an upper
and a lower half fit together exactly when they share no line:

    . Q . . . .
    . . . Q . .      an upper half on the columns 1, 3 and 5
    . . . . . Q
    -/--\-/--\-      the lines that it sends across the middle are its key
    Q . . . . .
    . . Q . . .      a lower half on the columns 0, 2 and 4, with a key of its own
    . . . . Q .

So the count for one set of columns is the number of pairs of keys that have no bit in common. Backtracking searches the
lower rows again for each upper half. Here each half is made once, and one step tests hundreds of pairs. If the number
of rows is odd, the middle row is fixed first.

    plan.py      splits a count into cubes, one for each orbit of the symmetries
    choice.py    says which models the engine takes, and where it is faster than shift registers
    layout.py    gives each line of a cube a bit in a word
    listing.py   lists the quarters, and joins two quarters into the halves on a set of columns
    pairing.py   counts the pairs of halves that have no line in common
    kernel.py    does the last two for each set of columns of a cube
    run.py       owns the memory, and runs the kernel in slices

Only the last four import Numba.
"""
