"""Lazy clause generation: the engine of `compiled`, with a search that learns a clause from each conflict.

Read `compiled/engine/atoms.py` and `reasons.py` first, and then `state.py`, `events.py`, `analysis.py` and `search.py`.
"""
