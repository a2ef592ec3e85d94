"""`trace`: backtracking, min-conflicts or clause learning at work, step by step."""
