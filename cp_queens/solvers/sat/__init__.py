"""The SAT solver: a CNF encoding of the model, solved by PySAT."""
