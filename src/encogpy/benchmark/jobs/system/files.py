"""Saving and loading a million weights, beside numpy's time for the bare vector."""

import shutil
import tempfile
import weakref
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import encogpy as eg
from encogpy.base import extras
from encogpy.base.arrays import Array
from encogpy.base.files import atomic_write
from encogpy.benchmark.job import OURS, Entry, Job, Run, Target

BARE_VECTOR = "numpy .npy"
WIDTH = 1000


@dataclass(frozen=True)
class FileShape:
    action: str
    suffix: str

    @property
    def kind(self) -> str:
        return "binary" if self.suffix in (".egz", ".onnx") else "text"

    def __str__(self) -> str:
        return f"{self.action} {self.suffix}"


class ModelFiles(Job[FileShape, tuple[FileShape, eg.BasicNetwork]]):
    name = "files"
    title = "Save or load a million weights"
    shapes = (
        *(FileShape(action, suffix) for suffix in (".egz", ".eg") for action in ("save", "load")),
        FileShape("load", ".net"),
        FileShape("save", ".c"),
        *([FileShape("save", ".onnx")] if extras.installed("onnx") else []),
    )
    precisions = ("",)

    def pose(
        self, shape: FileShape, precision: str, seed: int
    ) -> tuple[FileShape, eg.BasicNetwork]:
        pattern = eg.FeedForwardPattern(input_count=WIDTH - 1, hidden=[], output_count=WIDTH)
        return shape, pattern.generate(seed)

    def entries(self, problem: tuple[FileShape, eg.BasicNetwork]) -> dict[str, Entry]:
        shape, network = problem

        def start(suffix: str) -> Run:
            path = Path(tempfile.mkdtemp(), f"network{suffix}")
            _save(network, path)
            run = partial(_load, path) if shape.action == "load" else partial(_save, network, path)
            weakref.finalize(run, shutil.rmtree, path.parent)
            return run

        return {
            OURS: Entry(partial(start, shape.suffix)),
            BARE_VECTOR: Entry(partial(start, ".npy")),
        }

    def target(self, shape: FileShape, precision: str) -> Target:
        return Target((BARE_VECTOR,), most=0.1 if shape.kind == "binary" else 2.0)


def _save(network: eg.BasicNetwork, path: Path) -> bool:
    if path.suffix == ".npy":
        with atomic_write(path) as file:
            np.save(file, network.weights)
    elif path.suffix == ".net":
        path.write_text(_as_fann(network.weights.reshape(WIDTH, WIDTH)))
    else:
        eg.save(network, path)
    return path.exists()


def _load(path: Path) -> Array:
    return np.load(path) if path.suffix == ".npy" else eg.load(path).weights


def _as_fann(matrix: Array) -> str:
    """One layer, whose last source is the bias, with as many digits as FANN writes."""
    neurons = ["(0, 0, 0)"] * WIDTH + [f"({WIDTH}, 5, 1)"] * WIDTH + ["(0, 5, 1)"]
    pairs = (f"({i}, {weight:.20e})" for row in matrix.T.tolist() for i, weight in enumerate(row))
    return (
        "FANN_FLO_2.1\nnum_layers=2\nconnection_rate=1\nnetwork_type=0\n"
        f"layer_sizes={WIDTH} {WIDTH + 1}\n"
        f"neurons (num_inputs, activation_function, activation_steepness)={' '.join(neurons)}\n"
        f"connections (connected_to_neuron, weight)={' '.join(pairs)}\n"
    )
