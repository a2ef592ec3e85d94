"""The tuned backtracker. Numba is slow to import, so that waits until a model is solved."""
