"""Squared distances from the centres, by differences, which cannot cancel."""

from __future__ import annotations

from typing import TYPE_CHECKING

from encogpy.formats.export.c.source import Source, loop
from encogpy.formats.export.operations import Feed

if TYPE_CHECKING:
    from encogpy.formats.export.onnx.graph import Graph


def c(source: Source, feed: Feed, sums: str, x: str) -> str:
    gap = f"{source.real} gap = {x}[i] - {source.table(feed.matrix)}[i * {feed.size} + j];"
    return loop(feed.source_size, loop(feed.size, gap, f"{sums}[j] += gap * gap;"), index="i")


def onnx(graph: Graph, feed: Feed, x: str) -> str:
    node = graph.node
    gaps = node("Sub", node("Unsqueeze", x, graph.whole([1])), graph.constant(feed.matrix.T))
    return node("ReduceSum", node("Mul", gaps, gaps), graph.whole([2]), keepdims=0)
