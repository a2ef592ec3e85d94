"""Min-conflicts local search. `search.py` takes any model, and `kernel.py` is a fast form for AllDifferent models."""
