"""A position among knots, as the sum of a ramp from 0 to 1 across each gap between them."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from encogpy.base.terms import X, apply
from encogpy.formats.export.c.source import Source, loop
from encogpy.formats.export.operations import Feed

if TYPE_CHECKING:
    from encogpy.formats.export.onnx.graph import Graph


def c(source: Source, feed: Feed, sums: str, x: str) -> str:
    ramps = [feed.operation.ramps(unit, source.dtype) for unit in range(feed.size)]
    starts = source.table(np.cumsum([0, *(len(feet) for feet, _ in ramps)]))
    spare = np.zeros(1, source.dtype)  # since C has no empty arrays
    feet, slopes = (
        source.table(np.concatenate([*each, spare])) for each in zip(*ramps, strict=True)
    )
    return loop(
        feed.size,
        f"{source.real} x = {x}[{source.table(np.array(feed.operation.units))}[j]];",
        f"if ({starts}[j] == {starts}[j + 1]) {sums}[j] += x;",
        f"for (long k = {starts}[j]; k < {starts}[j + 1]; k++) {{",
        f"    {source.real} rise = (x - {feet}[k]) * {slopes}[k];",
        f"    {sums}[j] += rise < 0 ? 0 : rise > 1 ? 1 : rise;",
        "}",
    )


def onnx(graph: Graph, feed: Feed, x: str) -> str:
    """Every unit gets as many ramps as the one with most. The spare ones have no height."""
    node, locate, dtype = graph.node, feed.operation, feed.dtype
    counts = np.array([len(knots) for knots in locate.knots])
    feet, slopes, heights = np.zeros((3, feed.size, max(counts.max() - 1, 1)), dtype)
    slopes[:] = 1
    for unit in np.flatnonzero(counts):
        used = unit, slice(counts[unit] - 1)
        (feet[used], slopes[used]), heights[used] = locate.ramps(unit, dtype), 1
    values, last = graph.columns(x, list(locate.units)), graph.whole([2])
    ramps = apply("clip", (X - feet) * slopes, 0, 1) * heights
    ramps_of_values = graph.term(ramps, node("Unsqueeze", values, last), dtype)
    positions = node("ReduceSum", ramps_of_values, last, keepdims=0)
    has_none = graph.term(apply("equal", X, 0), graph.constant(counts.astype(dtype)), dtype)
    return node("Where", has_none, values, positions)
