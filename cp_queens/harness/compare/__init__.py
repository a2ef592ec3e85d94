"""`compare`: the same model on several solvers, with every answer checked."""
