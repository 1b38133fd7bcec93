"""The kernels in plain numpy: the fallback, the tests' reference, and the interface's definition.

Each module has a compiled twin of the same name, with the same functions, for each instruction set.
"""
