"""Awkward networks and data, on which the kernels must still keep up with the numpy backend."""

from functools import partial

import numpy as np

import encogpy as eg
from encogpy.benchmark.job import FALLBACK, Entry, Job, Run, Target, on_both_backends
from encogpy.benchmark.jobs.networks.problems import Problem
from encogpy.benchmark.jobs.networks.rprop import INITIAL_STEP, RpropEpoch
from encogpy.benchmark.jobs.networks.trainers import NamedShape
from encogpy.plan.activations import ACTIVATIONS

EPOCHS = 3
_NETWORKS = RpropEpoch()
_RPROP = partial(eg.ResilientPropagation, initial_step=INITIAL_STEP)
_WITHOUT_SLOPE = "bipolar", "step", "competitive"
_TWISTS = "plain", "fortran", "classes", "saturated", "radial", "validated", "batches", *ACTIVATIONS
_AWKWARD = (
    "plain:5x30-40-3",  # a few rows,
    "plain:2x500-500-10",
    "plain:5x1024-1024-10",
    "plain:5000x200-1",  # one output,
    "plain:5000x30-13-1",  # widths just past a block,
    "plain:5000x30-65-25",
    "plain:128x2048-2048-10",  # and ones that fill few cache sets,
    "plain:2000x3000-8-1",  # wide inputs
    "plain:300x10-20000-1",
    "fortran:5000x57-10-2",
    "classes:2000x20-20-1000",
    "classes:1x20-20-1000",
    "saturated:4000x20-40-10",
    "radial:1000x300-200-10",
    "validated:384x8-12-2",
    "batches:1000x784-100-10",
    *(f"{name}:5000x10-30-1" for name in ACTIVATIONS),
)


def _parse(text: str) -> NamedShape | None:
    """What is unusual, or the hidden activation, and a network: `saturated:4000x20-40-10`."""
    return NamedShape.parse(text, _TWISTS, "awkward")


def _cliffs(*left_out: str) -> tuple[NamedShape, ...]:
    return tuple(k for k in map(_parse, _AWKWARD) if k and k.name not in left_out)


def _network(twist: str, problem: Problem) -> eg.BasicNetwork:
    if twist == "radial":
        inputs, units, *_, outputs = problem.shape.widths
        pattern = eg.RadialBasisPattern(input_count=inputs, hidden=units, output_count=outputs)
        return pattern.generate(seed=0, dtype=problem.inputs.dtype)
    network = problem.network()
    _, *hidden, output = network.structure.layers
    if twist == "classes":
        output.activation = "softmax"
    if twist == "saturated":  # so far that products of slopes are denormal
        network.weights[:] *= 30 if network.dtype == np.float32 else 250
    for layer in hidden:
        layer.activation = "sigmoid" if twist == "saturated" else ACTIVATIONS.get(twist, "tanh")
    return network


class AwkwardPrediction(Job[NamedShape, tuple[str, Problem]]):
    name = "awkward_predict"
    title = "Predict, on awkward networks and data"
    shapes = _cliffs("validated", "batches")

    def pose(self, shape: NamedShape, precision: str, seed: int) -> tuple[str, Problem]:
        return shape.name, _NETWORKS.pose(shape.network, precision, seed)

    def entries(self, problem: tuple[str, Problem]) -> dict[str, Entry]:
        twist, data = problem
        inputs = np.asfortranarray(data.inputs) if twist == "fortran" else data.inputs
        return on_both_backends(lambda: partial(_network(twist, data).compute, inputs))

    def target(self, shape: NamedShape, precision: str) -> Target:
        return Target((FALLBACK,), ratio=0.91)  # no more than a tenth longer

    def parse(self, text: str) -> NamedShape | None:
        return _parse(text)

    def flops(self, shape: NamedShape) -> float:
        return 2 * shape.network.rows * shape.network.connections


class AwkwardTraining(AwkwardPrediction):
    name = "awkward_train"
    title = "An epoch, on awkward networks and data"
    shapes = _cliffs("fortran", *_WITHOUT_SLOPE)
    restarts = True

    def entries(self, problem: tuple[str, Problem]) -> dict[str, Entry]:
        twist, data = problem
        classes = (
            np.eye(data.ideals.shape[1])[data.ideals.argmax(1)] if twist == "classes" else None
        )
        rows = data.inputs, data.ideals if classes is None else classes

        def start() -> Run:
            kind = eg.Adam if twist == "batches" else _RPROP
            trainer = kind(
                _network(twist, data),
                *rows,
                loss="squared_error" if classes is None else "cross_entropy",
                validation=rows if twist == "validated" else None,
            )
            return lambda: trainer.run(EPOCHS).errors[:1]

        return on_both_backends(start)

    def steps(self, shape: NamedShape) -> int:
        return EPOCHS

    def flops(self, shape: NamedShape) -> float:
        return _NETWORKS.flops(shape.network)
