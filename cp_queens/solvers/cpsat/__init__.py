"""OR-Tools CP-SAT. The library is slow to import, so that waits until a model is solved."""
