"""One propagator in each file: `post` lays out its cells, `propagate` is its kernel, and `refute` explains it.

A kernel gets the store and `own`, the place of its first cell. It may leave values that have no support, but it must
fail if all its variables are fixed and its constraint does not hold. One variable may stand in several places.

`engine/reasons.py` says what `refute` must do. A file without it is for the search without learning only. For those
constraints, `lcg/natives.py` has forms whose parts can be named in a learned clause.
"""
