"""`mark`: a verdict for each model in a folder."""
