"""The finite-domain engine: domains, a trail, a queue and a search. Read `store.py` first."""
