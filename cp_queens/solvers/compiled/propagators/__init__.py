"""One propagator in each file: `post` lays out its cells, and `propagate` is its kernel.

A kernel gets the store and `own`, the place of its first cell. It may leave values that have no support, but it must
fail if all its variables are fixed and its constraint does not hold. One variable may stand in several places.
"""
