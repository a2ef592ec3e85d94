"""Any solver that MiniZinc knows. The model goes to the `minizinc` program as the text that `export` writes."""
