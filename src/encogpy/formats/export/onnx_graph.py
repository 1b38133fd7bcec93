"""Export to ONNX."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from itertools import count
from typing import IO, Any

import numpy as np

from encogpy import __version__
from encogpy.base import checks, extras
from encogpy.base.arrays import Array
from encogpy.formats.base import Saved, network_of
from encogpy.formats.export.formulas import Operand, Term, X, apply, where
from encogpy.formats.export.program import Categories, Stage, decoding, encoding, stages
from encogpy.formats.export.spellings import forms_of, pattern_of, usual_spellings
from encogpy.model.features.targets import Classes
from encogpy.model.model import Model
from encogpy.plan.plan import LinkKind

extras.require("onnx", "the ONNX export")

from onnx import helper, numpy_helper  # noqa: E402

MAX_WEIGHT_BYTES = 2**31 - 2**27  # an ONNX file holds 2 GiB

# As old as will do, so that more runtimes open the file.
_OPSET, _OPSET_WITH_PATTERNS, _ML_OPSET = 17, 20, 2
_OPERATORS = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "less": "Less",
    "at_most": "LessOrEqual",
    "equal": "Equal",
    "is_nan": "IsNaN",
    "where": "Where",
    **{name: name.title() for name in ("abs", "clip", "exp", "log", "relu", "sigmoid")},
    **{name: name.title() for name in ("sin", "sqrt", "tanh")},
}


def write(model: Saved, file: IO[bytes], name: str) -> None:
    network = network_of(model)
    plan, layers = stages(network, "ONNX")
    if plan.memories:
        raise ValueError("the ONNX export cannot express a ContextLayer; the C export can")
    checks.whole_number(network.weights.nbytes, "the weights' size in bytes", 0, MAX_WEIGHT_BYTES)
    graph, dtype = _Graph(), network.dtype
    if isinstance(model, Model):
        values = [graph.cast(_encode(graph, model), dtype)]
    else:
        values = [graph.input("inputs", dtype, plan.input_count)]
    for stage in layers.values():
        values.append(_layer(graph, stage, values, dtype))
    outputs, width = values[plan.output], plan.output_count
    if not isinstance(model, Model):
        graph.output("outputs", outputs, dtype, width)
    elif isinstance(model.target, Classes):
        labels = model.target.labels
        best = graph.node("ArgMax", outputs, axis=1, keepdims=0)
        graph.output("label", graph.node("Gather", graph.constant(labels), best), labels.dtype)
        graph.output("probabilities", outputs, dtype, width)
        graph.notes["labels"] = labels.tolist()
    else:
        unscaled = graph.term(decoding(model.target.scaler), graph.cast(outputs, np.float64))
        graph.output("outputs", unscaled, np.float64, width)
        graph.notes["outputs"] = model.target.names
    file.write(graph.serialized(name))


def _encode(graph: _Graph, model: Model) -> str:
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


def _category_number(graph: _Graph, categories: Categories, texts: str) -> str:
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


def _layer(graph: _Graph, stage: Stage, values: list[str], dtype: np.dtype[Any]) -> str:
    node, constant = graph.node, graph.constant
    across = graph.whole([1])
    parts = []
    for link, matrix in stage.links:
        x = values[link.source]
        if matrix is not None and link.kind == LinkKind.DISTANCE:
            # By differences, which cannot cancel as the expanded square does.
            offsets = node("Sub", node("Unsqueeze", x, across), constant(matrix.T))
            x = node("ReduceSum", node("Mul", offsets, offsets), graph.whole([2]), keepdims=0)
        elif matrix is not None:
            x = node("MatMul", x, constant(matrix))
        elif link.kind == LinkKind.SUMMED:
            x = node("Mul", node("ReduceSum", x, across), constant(np.ones(stage.size, dtype)))
        parts.append(x)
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


class _Graph:
    def __init__(self) -> None:
        self.notes: dict[str, Any] = {}
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []
        self._used: set[str] = set()
        self._numbers = count()
        self._opset = _OPSET

    def input(self, name: str, dtype: Any, width: int) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, _type(dtype), ["rows", width]))
        return name

    def output(self, name: str, value: str, dtype: Any, *width: int) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, _type(dtype), ["rows", *width]))

    def constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        array = array.astype(object) if array.dtype.kind == "U" else array
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def whole(self, numbers: int | list[int]) -> str:
        return self.constant(np.array(numbers, np.int64))

    def node(self, operator: str, *inputs: str, more: Sequence[str] = (), **attributes: Any) -> str:
        """Its first output's name. Each of `more` is the ending of a further one's."""
        name = f"{operator.lower()}{next(self._numbers)}"
        outputs = [name, *(f"{name}_{ending}" for ending in more)]
        self._nodes.append(helper.make_node(operator, inputs, outputs, **attributes))
        self._used.update(inputs)
        if operator == "RegexFullMatch":
            self._opset = _OPSET_WITH_PATTERNS
        return name

    def choice(self, test: str, yes: Callable[[], str], no: Callable[[], str]) -> str:
        """A whole number for each row, from the nodes that one function or the other adds."""
        outer, branches = self._nodes, []
        for add_nodes in yes, no:
            self._nodes = []
            name = self.node("Identity", add_nodes())
            result = helper.make_tensor_value_info(name, _type(np.int64), [None])
            branches.append(helper.make_graph(self._nodes, name, [], [result]))
        self._nodes = outer
        return self.node("If", test, then_branch=branches[0], else_branch=branches[1])

    def cast(self, value: str, dtype: Any) -> str:
        return self.node("Cast", value, to=_type(dtype))

    def columns(self, table: str, places: int | list[int]) -> str:
        return self.node("Gather", table, self.whole(places), axis=1)

    def term(self, whole: Term, argument: str, dtype: Any = np.float64) -> str:
        done = {X: argument}

        def spell(term: Operand) -> str:
            if not isinstance(term, Term):
                return self.constant(checks.finite(np.asarray(term), "a setting", dtype))
            if term not in done:
                if term.operation in _OPERATORS:
                    done[term] = self.node(_OPERATORS[term.operation], *map(spell, term.operands))
                else:
                    done[term] = spell(_expanded(term))
            return done[term]

        return spell(whole)

    def serialized(self, name: str) -> bytes:
        # A runtime warns of each constant that nothing uses.
        constants = [constant for constant in self._constants if constant.name in self._used]
        graph = helper.make_graph(self._nodes, name, self._inputs, self._outputs, constants)
        opsets = [helper.make_opsetid("", self._opset)]
        if any(node.domain for node in self._nodes):
            opsets.append(helper.make_opsetid("ai.onnx.ml", _ML_OPSET))
        model = helper.make_model(
            graph, opset_imports=opsets, ir_version=helper.find_min_ir_version_for(opsets)
        )
        model.producer_name, model.producer_version = "encogpy", __version__
        helper.set_model_props(model, {key: json.dumps(note) for key, note in self.notes.items()})
        return model.SerializeToString()


def _expanded(term: Term) -> Term:
    """The two functions that ONNX lacks, in forms that keep their accuracy near zero."""
    [x] = term.operands
    assert isinstance(x, Term)
    if term.operation == "expm1":
        return apply("tanh", x * 0.5) * (apply("exp", x) + 1)
    rounded = x + 1
    return where(apply("equal", rounded, 1), x, apply("log", rounded) * (x / (rounded - 1)))


def _type(dtype: Any) -> int:
    kind = np.dtype(dtype)
    return helper.np_dtype_to_tensor_dtype(np.dtype(object) if kind.kind == "U" else kind)
