"""Local search for schedules: tabu search for machines, and serial schedules for projects."""
