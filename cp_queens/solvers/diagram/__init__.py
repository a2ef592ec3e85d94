"""Counts without listing: dynamic programming over layers of states, which is a decision diagram.

The variables are taken one at a time. A state holds what the constraints must remember of the values so far. Partial
assignments with the same state have the same ways to go on, so they are merged. Read `sweep.py` first.
"""
