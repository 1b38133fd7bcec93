"""Builds the networks that the files in reference/encog describe."""

import json
from pathlib import Path

import encogpy as eg

FOLDER = Path(__file__).parents[1] / "reference"

_ACTIVATIONS = {
    "gaussian": eg.ActivationGaussian,
    "competitive": eg.ActivationCompetitive,
    "elliott": eg.ActivationElliott,
    "elliott_symmetric": eg.ActivationElliottSymmetric,
    "step": eg.ActivationStep,
    "ramp": eg.ActivationRamp,
    "sin_2z": lambda: eg.ActivationSIN(2),
    "gaussian_fixed": lambda: eg.ActivationGaussian(width=0.08**0.5),
}


def load(name):
    return json.loads((FOLDER / "encog" / f"{name}.json").read_text())


def cases(*names):
    return [case for name in names for case in load(name)["cases"]]


def name_of(case):
    return case.get("name")


def activation_of(description):
    settings = dict(description)
    name = settings.pop("name")
    return _ACTIVATIONS[name](**settings) if name in _ACTIVATIONS else name


def layer_of(description):
    if description["kind"] == "rbf":
        return eg.RadialBasisFunctionLayer(description["size"], description["units"][0]["function"])
    kind = eg.ContextLayer if description["kind"] == "context" else eg.BasicLayer
    layer = kind(description["size"], activation_of(description["activation"]))
    layer.threshold = description["thresholds"]
    return layer


def build(case):
    """The network, with its layers and synapses in the case's order."""
    layers = {each["name"]: layer_of(each) for each in case["layers"]}
    synapses = []
    for each in case["synapses"]:
        synapses.append(layers[each["from"]].add_next(layers[each["to"]], each["kind"]))
        if "weights" in each:
            synapses[-1].weights = each["weights"]
    network = eg.BasicNetwork()
    network.tag_layer("INPUT", layers["input"])
    network.tag_layer("OUTPUT", layers["output"])
    for each in case["layers"]:
        for field in ("center", "width", "peak") if "units" in each else ():
            setattr(layers[each["name"]], f"{field}s", [unit[field] for unit in each["units"]])
    return network, list(layers.values()), synapses


def largest_difference(state, layers, synapses):
    """Between the network and one of a training case's `iterations`."""
    pairs = [(s.weights, w) for s, w in zip(synapses, state["weights"], strict=True)]
    pairs += [(k.threshold, t) for k, t in zip(layers, state["thresholds"], strict=True) if t]
    return max(abs(ours - theirs).max() for ours, theirs in pairs)
