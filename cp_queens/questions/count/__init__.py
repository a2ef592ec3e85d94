"""`count`, which is in `counting.py`. The other files split a count into cubes, and hand those out to workers."""
