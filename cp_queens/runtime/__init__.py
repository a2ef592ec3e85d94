"""What a run needs beside its solver: a deadline, records of its progress, threads, Ctrl-C and other processes."""
