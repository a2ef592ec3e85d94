"""`verify`: solvers against brute force and against each other, on random models."""
