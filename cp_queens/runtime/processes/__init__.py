"""The one way to start, watch and stop another process. Nothing that we start outlives its use, or our own process.

`programs` runs any program in a temporary folder. `workers` builds on it, and runs one of our functions in another
Python. `jobs` builds on that, and gives each job a fresh process with limits on its time and memory. `keeper`
pauses or stops a program when our own process is stopped or killed.
"""
