"""The passes that simplify a model. Each keeps the solutions over the declared variables."""
