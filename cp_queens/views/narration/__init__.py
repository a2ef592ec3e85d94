"""A recorded search in words: one sentence for each step, with notes that name what it removes, and why."""
