"""The feedforward pass in each array library, for the peers that train or predict with it."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from encogpy.base.arrays import Array
from encogpy.benchmark.job import Entry, Run
from encogpy.benchmark.timer import Timer

Layers = Sequence[tuple[Any, Any]]

BLOCK_SIZES = (512, 2048, 8192)


def fastest_of(forms: Iterable[Run]) -> Entry:
    """The form that wins a short trial, since which is best depends on the shape."""

    def trial(entry: Entry) -> float:
        return min(Timer(seconds=0.005, rounds=1).time_round(entry) for _ in range(2))

    return min(map(Entry.of, forms), key=trial)


def in_best_blocks(rows: int, run: Callable[[list[slice]], Any]) -> Entry:
    """`run` on the blocks of rows that suit it best."""
    sizes = sorted({min(size, rows) for size in (*BLOCK_SIZES, rows)})
    splits = ([slice(first, first + size) for first in range(0, rows, size)] for size in sizes)
    return fastest_of(partial(run, blocks) for blocks in splits)


def load_jax(threads: int) -> Any:
    os.environ["PJRT_NPROC"] = str(threads)  # read once, when JAX makes its pool of threads
    import jax

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)  # float32 arrays stay float32
    return jax


def load_torch(threads: int) -> Any:
    import torch

    torch.set_num_threads(threads)
    return torch


def jax_forward(jax: Any, layers: Layers, rows: Any, transposed: bool = False) -> Any:
    for depth, (matrix, thresholds) in enumerate(layers, 1):
        sums = matrix.T @ rows + thresholds[:, None] if transposed else rows @ matrix + thresholds
        rows = jax.numpy.tanh(sums) if depth < len(layers) else jax.nn.sigmoid(sums)
    return rows


def torch_forward(layers: Layers, rows: Any) -> Any:
    for matrix, thresholds in layers[:-1]:
        rows = thresholds.addmm(rows, matrix).tanh_()
    matrix, thresholds = layers[-1]
    return thresholds.addmm(rows, matrix).sigmoid_()


def numpy_forward(layers: Layers, rows: Array) -> list[Array]:
    """Every layer's values, the inputs first."""
    values = [rows]
    for depth, (matrix, thresholds) in enumerate(layers, 1):
        sums = values[-1] @ matrix
        sums += thresholds
        if depth < len(layers):
            values.append(np.tanh(sums, out=sums))
        else:
            values.append(0.5 + 0.5 * np.tanh(0.5 * sums))  # the sigmoid, with no overflow
    return values
