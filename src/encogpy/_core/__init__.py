"""The compiled kernels: a thread pool, a CPU check, and a folder for each instruction set."""
