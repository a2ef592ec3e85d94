"""What every solver needs while it runs: a deadline, threads, Ctrl-C, and the loading of kernels."""
