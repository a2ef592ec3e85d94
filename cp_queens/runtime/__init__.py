"""Deadlines, threads, Ctrl-C and other processes."""
