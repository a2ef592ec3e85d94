"""The solver contract, and one module or folder for each solver."""
