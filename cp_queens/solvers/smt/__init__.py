"""Satisfiability modulo theories, with Z3."""
