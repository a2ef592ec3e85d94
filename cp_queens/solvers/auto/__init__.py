"""The default solver, which runs our other solvers as its members.

`table.py` says who runs for which kind of model and question, and `scheduler.py` runs them. Read those two first.
"""
