"""The questions that people ask of a model, and the checks on the answers."""
