"""Long counts: cubes on several cores or a cluster, and checkpoints."""
