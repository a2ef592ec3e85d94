"""Benchmarks. `schedule` runs a `grid` of instances on `configurations`, and keeps `records` in a `journal`."""
