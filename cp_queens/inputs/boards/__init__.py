"""Board files as people write them, with no format flag.

`reader` runs the steps. `scan` finds lines and brackets, `sections` groups them, `tables` applies column headings,
`rows` says what each line is, and `notations` passes the rows to `grids` or `lists`. `params`, `regions` and `values`
read CSPLib instances, coloured puzzles and variables. Text that no step understands is an error, unless `titles`
finds that it is not data.
"""
