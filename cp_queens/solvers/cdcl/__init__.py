"""A small SAT solver in plain Python. PySAT's engines cannot be watched, so a trace of `sat` shows this one."""
