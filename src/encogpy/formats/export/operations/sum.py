"""Every unit gets the sum of all the source's units."""

from __future__ import annotations

from typing import TYPE_CHECKING

from encogpy.formats.export.c.source import Source, loop
from encogpy.formats.export.operations import Feed

if TYPE_CHECKING:
    from encogpy.formats.export.onnx.graph import Graph


def c(source: Source, feed: Feed, sums: str, x: str) -> str:
    return loop(feed.source_size, loop(feed.size, f"{sums}[j] += {x}[i];"), index="i")


def onnx(graph: Graph, feed: Feed, x: str) -> str:
    total = graph.node("ReduceSum", x, graph.whole([1]))
    return graph.node("Expand", total, graph.whole([1, feed.size]))
