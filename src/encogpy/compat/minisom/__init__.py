"""MiniSom's class, on encogpy's kernels. docs/minisom.md lists the differences."""

from encogpy.compat.minisom.som import MiniSom

__all__ = ["MiniSom"]
