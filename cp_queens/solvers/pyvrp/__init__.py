"""Local search for tours and routes: the PyVRP library, and our own Or-opt for a single tour."""
