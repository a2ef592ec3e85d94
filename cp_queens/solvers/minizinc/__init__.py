"""MiniZinc: a model in its language."""
