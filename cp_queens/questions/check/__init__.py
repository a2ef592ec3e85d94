"""`check`: whether the boards in a file are solutions, and whether they are all of them."""
