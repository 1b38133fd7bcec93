"""The source times a matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from encogpy.formats.export.c.source import Source, loop
from encogpy.formats.export.operations import Feed

if TYPE_CHECKING:
    from encogpy.formats.export.onnx.graph import Graph


def c(source: Source, feed: Feed, sums: str, x: str) -> str:
    # Row by row, so that a compiler can use vectors without changing the order of any sum.
    weight = f"{source.table(feed.matrix)}[i * {feed.size} + j]"
    return loop(feed.source_size, loop(feed.size, f"{sums}[j] += {x}[i] * {weight};"), index="i")


def onnx(graph: Graph, feed: Feed, x: str) -> str:
    return graph.node("MatMul", x, graph.constant(feed.matrix))
