"""Each unit gets the source unit in the same place."""

from __future__ import annotations

from typing import TYPE_CHECKING

from encogpy.formats.export.c.source import Source, loop
from encogpy.formats.export.operations import Feed

if TYPE_CHECKING:
    from encogpy.formats.export.onnx.graph import Graph


def c(source: Source, feed: Feed, sums: str, x: str) -> str:
    return loop(feed.size, f"{sums}[j] += {x}[j];")


def onnx(graph: Graph, feed: Feed, x: str) -> str:
    return x
