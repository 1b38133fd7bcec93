"""The ONNX nodes that stand around a model's network: its features and its target."""

from __future__ import annotations

import numpy as np

from encogpy.formats.export.onnx.graph import Graph
from encogpy.formats.export.spellings import forms_of, pattern_of, usual_spellings
from encogpy.model.features.inputs import Preprocessor
from encogpy.model.features.readings import Labels
from encogpy.model.features.targets import Choice
from encogpy.model.model import Model


def encode(graph: Graph, model: Model) -> str:
    """The network's inputs, from a table of raw numbers and one of labels."""
    preprocessor, names = Preprocessor(model.features), [each.name for each in model.features]
    labelled = [each.column for each in preprocessor.lookups]
    tables = ("inputs", np.float64, preprocessor.numeric), ("categories", np.str_, labelled)
    for table, dtype, columns in tables:
        if columns:
            graph.input(table, dtype, len(columns))
            graph.notes[table] = [names[column] for column in columns]
    parts, places = [], []
    for group in preprocessor.formulas.groups:
        parts.append(graph.term(group.clipped, graph.columns("inputs", group.sources)))
        places += group.places
    for source, (column, span, labels, codes) in enumerate(preprocessor.lookups):
        if len(codes):
            index = _label_index(graph, names[column], labels, graph.columns("categories", source))
            if codes.pool is not None:
                index = graph.node("Min", index, graph.whole(codes.pool))
            parts.append(graph.node("Gather", graph.constant(codes.table), index))
            places += range(span.start, span.stop)
    return graph.columns(graph.node("Concat", *parts, axis=1), np.argsort(places).tolist())


def _label_index(graph: Graph, name: str, labels: Labels, texts: str) -> str:
    """Each text's row of the codes, which is -1, the last, for an unknown one."""
    node, usual = graph.node, usual_spellings(labels)
    graph.notes.setdefault("spellings", {})[name] = list(usual)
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
        for form in reversed(forms_of(labels)):
            fits = node("RegexFullMatch", distinct, pattern=pattern_of(form))
            number = node("Where", fits, graph.whole(form.row), number)
        return node("Gather", number, f"{distinct}_places")

    misses = node("ReduceSum", graph.cast(node("Less", listed, graph.whole(0)), np.int64))
    return graph.choice(node("Equal", misses, graph.whole(0)), lambda: listed, by_patterns)


def decode(graph: Graph, model: Model, outputs: str) -> None:
    """Give the graph its outputs, from those of the network."""
    dtype, decoding = model.network.dtype, model.target.decoding
    if isinstance(decoding, Choice):
        labels = decoding.labels
        best = graph.node("ArgMax", outputs, axis=1, keepdims=0)
        graph.output("label", graph.node("Gather", graph.constant(labels), best), labels.dtype)
        graph.output("probabilities", outputs, dtype, decoding.width)
        graph.notes["labels"] = labels.tolist()
    else:
        unscaled = graph.term(decoding.term, graph.cast(outputs, np.float64))
        graph.output("outputs", unscaled, np.float64, decoding.width)
        graph.notes["outputs"] = model.target.names
