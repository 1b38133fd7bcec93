"""Two sources, multiplied unit by unit."""

from __future__ import annotations

from typing import TYPE_CHECKING

from encogpy.formats.export.c.source import Source, loop
from encogpy.formats.export.operations import Feed

if TYPE_CHECKING:
    from encogpy.formats.export.onnx.graph import Graph


def c(source: Source, feed: Feed, sums: str, left: str, right: str) -> str:
    return loop(feed.size, f"{sums}[j] += {left}[j] * {right}[j];")


def onnx(graph: Graph, feed: Feed, left: str, right: str) -> str:
    return graph.node("Mul", left, right)
