"""MiniZinc models in: `flattening` makes FlatZinc, `flatzinc` parses it, and `translation` builds a `Model`."""
