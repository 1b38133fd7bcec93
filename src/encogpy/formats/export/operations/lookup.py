"""Each source unit's value is a position in its table, between a lower and an upper row.

The rows come from the position once it is clipped to the table, which takes NaN to 0. The lower
row's share comes from the position as it is, so it fades beyond the ends, and keeps NaN.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from encogpy.base.terms import X, apply, where
from encogpy.formats.export.c.source import Source, loop
from encogpy.formats.export.operations import Feed

if TYPE_CHECKING:
    from encogpy.formats.export.onnx.graph import Graph


def c(source: Source, feed: Feed, sums: str, x: str) -> str:
    real, size, table = source.real, feed.size, source.table(feed.matrix)
    starts = source.table(np.append(feed.operation.starts, len(feed.matrix)))
    return loop(
        feed.source_size,
        f"{real} x = {x}[i], last = ({real})({starts}[i + 1] - {starts}[i] - 1);",
        f"{real} inside = x > 0 ? (x < last ? x : last) : 0, row = ({real})(long)inside;",
        f"{real} gap = x < row ? row - x : x - row;",
        f"{real} lower_share = gap > 1 ? 0 : 1 - gap, upper_share = inside - row;",
        f"const {real} *lower = {table} + ({starts}[i] + (long)row) * {size};",
        f"const {real} *upper = upper_share > 0 ? lower + {size} : lower;",
        loop(size, f"{sums}[j] += lower_share * lower[j] + upper_share * upper[j];"),
        index="i",
    )


def onnx(graph: Graph, feed: Feed, x: str) -> str:
    node, dtype, axis = graph.node, feed.dtype, graph.whole([1])
    last = np.array(feed.operation.table_sizes) - 1
    is_positive = apply("less", 0, X)
    inside = graph.term(where(is_positive, where(apply("less", X, last), X, last), 0), x, dtype)
    whole = graph.cast(inside, np.int64)
    row = graph.cast(whole, dtype)
    gap = apply("abs", X)
    fading = where(apply("less", 1, gap), 0, apply("subtract", 1, gap))
    lower_share = graph.term(fading, node("Sub", x, row), dtype)
    upper_share = node("Sub", inside, row)
    lower = node("Add", whole, graph.whole(feed.operation.starts.tolist()))
    upper = node("Add", lower, graph.cast(graph.term(is_positive, upper_share, dtype), np.int64))
    rows = node("Gather", graph.constant(feed.matrix), node("Concat", lower, upper, axis=1))
    shares = node("Unsqueeze", node("Concat", lower_share, upper_share, axis=1), axis)
    return node("Squeeze", node("MatMul", shares, rows), axis)
