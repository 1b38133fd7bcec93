"""The kernels in plain numpy: the fallback, the tests' reference, and the interface's definition.

A module with an `__all__` has a compiled twin for each instruction set, with those same names.
"""
