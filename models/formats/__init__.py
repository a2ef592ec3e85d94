"""Readers of the files in which researchers publish instances. Each gives the arguments of a gallery model."""
