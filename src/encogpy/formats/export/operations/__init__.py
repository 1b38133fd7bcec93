"""A file for each operation, with a function for each language that networks are exported to.

c(source, feed, sums, *values)
    A statement that adds to the array `sums`, given the names of the sources' arrays.
onnx(graph, feed, *values)
    The name of what the link brings, given those of its sources. Each has a row for each row.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from encogpy.plan.plan import Source


class Feed(NamedTuple):
    """A link, with all that an export needs to know of it."""

    operation: Any
    sources: tuple[Source, ...]
    matrix: Any  # None if it has none
    source_size: int
    size: int  # the target's units
    dtype: np.dtype[Any]

    def writer(self, language: str) -> Callable[..., str]:
        return getattr(import_module(f"{__name__}.{self.operation.name}"), language)
