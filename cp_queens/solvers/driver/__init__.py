"""What `mip`, `asp` and `smt` share: a driver, a process for the library, and the walk over a flat model."""
