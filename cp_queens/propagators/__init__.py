"""The propagators of the reference backtracker. They use the plain meaning of constraints, and no decomposition."""
