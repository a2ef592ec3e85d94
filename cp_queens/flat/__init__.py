"""What every back end reads: narrowed domains, and constraints over definitions with known bounds."""
