"""`bench`. A `schedule` runs the `grid`s of a `study` on `configurations`, and keeps `records` in a `journal`."""
