"""The ONNX nodes that compute a network."""

from __future__ import annotations

from typing import Any

import numpy as np

from encogpy.base.terms import X, apply
from encogpy.formats.export.onnx.graph import Graph
from encogpy.formats.export.stages import Stage


def layer(graph: Graph, stage: Stage, values: list[str], dtype: np.dtype[Any]) -> str:
    node, constant = graph.node, graph.constant
    across = graph.whole([1])
    parts = [
        feed.writer("onnx")(graph, feed, *(values[source.node] for source in feed.sources))
        for feed in stage.feeds
    ]
    z, *others = parts + ([] if stage.thresholds is None else [constant(stage.thresholds)])
    for other in others:
        z = node("Add", z, other)
    if stage.term is not None:
        return graph.term(stage.term, z, dtype)
    if stage.winners is None:
        return node("Softmax", z, axis=1)
    top = node("TopK", z, graph.whole([stage.winners]), axis=1, more=["places"])
    pot = node("ReduceSum", top, across)
    tied = graph.term(apply("equal", X, 0), pot, dtype)
    shares = node(
        "Where", tied, constant(np.array(1 / stage.winners, dtype)), node("Div", top, pot)
    )
    zeros = graph.term(X * 0, z, dtype)
    return node("ScatterElements", zeros, f"{top}_places", shares, axis=1)
