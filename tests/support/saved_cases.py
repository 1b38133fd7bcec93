"""One network or model of each kind, for the tests of the file formats."""

import json
import zipfile
from pathlib import Path

import numpy as np
from networks import DIFFERENTIABLE, STEPPED, layered, random_graph
from operation_cases import gated

import encogpy as eg

REFERENCE = Path(__file__).parents[1] / "reference"
# A file must hold a model exactly, however well it was trained.
BRIEFLY = {"hidden": 4, "max_epochs": 15, "validation_fraction": 0, "seed": 0}


def recorded(path):
    """What the program that saved a reference file computed with it."""
    return json.loads(path.with_suffix(".json").read_text())


def edited(name, *pairs):
    """A reference file's text, with the first of each pair replaced by the second."""
    text = (REFERENCE / name).read_text()
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def fresh(path):
    """The path with no file at it. Writing over one waits for the disk, and a new one does not."""
    path.unlink(missing_ok=True)
    return path


def rewrite(path, change=None, compression=zipfile.ZIP_STORED, **replacements):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    if change:
        change(document := json.loads(parts["model.json"]))
        parts["model.json"] = json.dumps(document)
    parts |= {f"{name}.npy": content for name, content in replacements.items()}
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def call(function, rows, width, *more):
    """The outputs for each row, and what each call returned."""
    outputs = np.empty((len(rows), width), rows.dtype)
    pairs = zip(rows, outputs, strict=True)
    return outputs, [function(row.ctypes, *more, output.ctypes) for row, output in pairs]


def _bits(rng, rows, width):
    bits = rng.random((rows, width)) < 0.5
    bits[:, 0] = True
    return bits


def feedforward(rng, dtype):
    network = layered(3, 4, 2, dtype=dtype, seed=rng)
    network.frozen = rng.random(network.weights.size) < 0.3
    hidden = network.structure.layers[1]
    hidden.name, hidden.x, hidden.y = "cach\u00e9e", 3, -1.5
    network.tag_layer("MIDDLE", hidden)
    network.properties.update(note='a "b"\n', count=3, rate=1.0, done=True)
    return network


def graph(rng, dtype):
    return random_graph(rng, "tanh", "softmax", dtype=dtype)


def activations(rng, dtype):
    """Every activation, side by side."""
    first, last = eg.BasicLayer(2), eg.BasicLayer(2, "linear")
    for activation in [*DIFFERENTIABLE, *STEPPED]:
        first.add_next(eg.BasicLayer(3, activation)).to_layer.add_next(last)
    network = eg.BasicNetwork(eg.FeedforwardLogic(), dtype)
    network.tag_layer("INPUT", first)
    network.tag_layer("OUTPUT", last)
    network.reset(rng, "uniform")
    return network


def elman(rng, dtype, pattern=eg.ElmanPattern):
    network = pattern(input_count=2, hidden=3, output_count=2).generate(rng, dtype)
    network.compute([0.5, -1])
    return network


def jordan(rng, dtype):
    return elman(rng, dtype, eg.JordanPattern)


def radial(rng, dtype, function="mexican_hat"):
    pattern = eg.RadialBasisPattern(input_count=2, hidden=4, output_count=2, function=function)
    network = pattern.generate(rng, dtype)
    layer = network.get_layer("RBF")
    layer.widths, layer.peaks = rng.uniform(0.5, 2, (2, 4))
    network.get_layer("OUTPUT").threshold = rng.normal(size=2)
    return network


def som(rng, dtype):
    return eg.SOMPattern(input_count=3, shape=(2, 3), topology="hexagonal").generate(rng, dtype)


def cpn(rng, dtype):
    return eg.CPNPattern(input_count=3, instar_count=4, output_count=2).generate(rng, dtype)


def hopfield(rng, dtype):
    network = eg.HopfieldPattern(neuron_count=9, rule="pseudo-inverse").generate(rng, dtype)
    network.logic.add_pattern(_bits(rng, 2, 9))
    network.logic.current_state = _bits(rng, 1, 9)[0]
    return network


def boltzmann(rng, dtype):
    pattern = eg.BoltzmannPattern(neuron_count=5, temperature=0.7, run_cycles=9, anneal_cycles=3)
    network = pattern.generate(rng, dtype)
    weights = np.triu(rng.normal(size=(5, 5)), 1)
    network.logic.synapse.weights = weights + weights.T
    network.get_layer("INPUT").threshold = rng.normal(size=5)
    network.logic.run()
    return network


def bam(rng, dtype):
    network = eg.BAMPattern(f1_count=7, f2_count=4).generate(rng, dtype)
    network.logic.add_pattern(_bits(rng, 3, 7), _bits(rng, 3, 4))
    return network


def art1(rng, dtype):
    network = eg.ART1Pattern(input_count=6, output_count=5, vigilance=0.5).generate(rng, dtype)
    network.logic.learn(_bits(rng, 4, 6))
    return network


MEMORIES = [hopfield, boltzmann, bam, art1]
NETWORKS = [feedforward, graph, gated, activations, elman, jordan, radial, som, cpn, *MEMORIES]


def rows_for(network, rng, rows=12):
    width = network.structure.layers[0].neuron_count
    if isinstance(network.logic, eg.FeedforwardLogic):
        return rng.normal(size=(rows, width))
    return _bits(rng, rows, width)


def table(rng, rows=60):
    """Columns of every kind: numbers, with gaps or far values, categories and dates."""
    size = rng.normal(50, 10, rows)
    colour = rng.choice(["red", "green", "blue"], rows)
    return {
        "size": size.tolist(),
        "depth": np.where(np.arange(rows) % 5, rng.normal(size=rows), None).tolist(),
        "debt": (rng.normal(size=rows) * np.where(np.arange(rows) % 12, 1, 1e4)).tolist(),
        "colour": np.where(np.arange(rows) % 9 == 8, None, colour).tolist(),
        "day": (np.datetime64("2020-01-01") + rng.integers(0, 900, rows)).astype(str).tolist(),
        "price": (3 * size + 20 * (colour == "red")).tolist(),
        "weight": (size / 7).tolist(),
        "grade": np.array(["low", "mid", "high"])[np.digitize(size, [45, 55])].tolist(),
    }


def classifier(rng, dtype, **options):
    options = {"target": "grade", "ignore": ["price", "weight"], "test_fraction": 0.2} | options
    return eg.fit(table(rng), dtype=dtype, **BRIEFLY | options)


def regressor(rng, dtype, **options):
    options = {"target": ["price", "weight"], "encoding": "equilateral"} | options
    return eg.fit(table(rng), dtype=dtype, **BRIEFLY | options)


MODELS = [classifier, regressor]
OPTIONS = [
    {"encoding": "one-hot"},
    {"encoding": "binary", "scaling": "linear", "target_scaling": "havlog"},
    {"encoding": "equilateral", "scaling": "havlog", "target_scaling": "linear"},
    {"encoding": "ordinal", "scaling": "none", "target_scaling": "none"},
]
