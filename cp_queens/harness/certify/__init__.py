"""`certify`: evidence that a count is exact, and its check."""
