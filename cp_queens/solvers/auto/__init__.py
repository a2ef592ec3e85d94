"""The default solver: it lets our other solvers take turns. This file says which ones enter for each question."""
