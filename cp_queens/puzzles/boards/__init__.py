"""Board files as people write them, with no format flag.

`scan` finds lines and brackets, `sections` groups them, `rows` says what each line is, and `notations` hands the
rows to `grids` or `lists`. `params` and `regions` read CSPLib instances and coloured puzzles. `reader` is the way in.
"""
