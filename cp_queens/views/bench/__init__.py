"""The tables, figures and report of a benchmark."""
