"""The reference backtracker. Read `search.py` first."""
