"""The ONNX nodes that stand around a model's network: its features and its target."""

from __future__ import annotations

import numpy as np

from encogpy.formats.export.onnx.graph import Graph
from encogpy.formats.export.program import Categories, decoding, encoding
from encogpy.formats.export.spellings import forms_of, pattern_of, usual_spellings
from encogpy.model.features.targets import Classes
from encogpy.model.model import Model


def encode(graph: Graph, model: Model) -> str:
    """The network's inputs, from a table of raw numbers and one of labels."""
    numbers, categories = encoding(model)
    ranks: dict[int, int] = {}
    for name, is_text in ("inputs", False), ("categories", True):
        columns = [i for i, f in enumerate(model.features) if (f.kind == "category") == is_text]
        if columns:
            graph.input(name, np.str_ if is_text else np.float64, len(columns))
            graph.notes[name] = [model.features[column].name for column in columns]
            ranks |= {column: rank for rank, column in enumerate(columns)}
    parts, places = [], []
    for group in numbers:
        raw = graph.columns("inputs", [ranks[column] for column in group.columns])
        parts.append(graph.term(group.term, raw))
        places += group.places
    for each in categories:
        number = _category_number(graph, each, graph.columns("categories", ranks[each.column]))
        parts.append(graph.node("Gather", graph.constant(each.codes), number))
        places += range(each.place, each.place + each.codes.shape[1])
    return graph.columns(graph.node("Concat", *parts, axis=1), np.argsort(places).tolist())


def _category_number(graph: Graph, categories: Categories, texts: str) -> str:
    """Each text's row of the codes, which is -1, the last, for an unknown one."""
    node, usual = graph.node, usual_spellings(categories.feature)
    graph.notes.setdefault("spellings", {})[categories.feature.name] = list(usual)
    listed = node(
        "LabelEncoder",
        texts,
        domain="ai.onnx.ml",
        keys_strings=list(usual),
        values_int64s=list(usual.values()),
        default_int64=-1,
    )

    def by_patterns() -> str:
        distinct = node("Unique", texts, more=("firsts", "places"))
        number = node("Mul", f"{distinct}_firsts", graph.whole(0))
        number = node("Sub", number, graph.whole(1))
        for form in reversed(forms_of(categories.feature)):
            fits = node("RegexFullMatch", distinct, pattern=pattern_of(form))
            number = node("Where", fits, graph.whole(form.row), number)
        return node("Gather", number, f"{distinct}_places")

    misses = node("ReduceSum", graph.cast(node("Less", listed, graph.whole(0)), np.int64))
    return graph.choice(node("Equal", misses, graph.whole(0)), lambda: listed, by_patterns)


def decode(graph: Graph, model: Model, outputs: str) -> None:
    dtype, width = model.network.dtype, model.network.engine.plan.output_count
    if isinstance(model.target, Classes):
        labels = model.target.labels
        best = graph.node("ArgMax", outputs, axis=1, keepdims=0)
        graph.output("label", graph.node("Gather", graph.constant(labels), best), labels.dtype)
        graph.output("probabilities", outputs, dtype, width)
        graph.notes["labels"] = labels.tolist()
    else:
        unscaled = graph.term(decoding(model.target.scaler), graph.cast(outputs, np.float64))
        graph.output("outputs", unscaled, np.float64, width)
        graph.notes["outputs"] = model.target.names
