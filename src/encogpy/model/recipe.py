"""The network and the training that `fit` uses: one rule for every table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from encogpy.model.splitting import split_rows
from encogpy.model.targets import Task
from encogpy.network import BasicNetwork
from encogpy.patterns.feedforward import FeedForwardPattern
from encogpy.training.resilient import ResilientPropagation

_VALIDATION_FRACTION = 0.2
_FEWEST_ROWS_TO_VALIDATE = 30
_MAX_EPOCHS = 1000
_EPOCHS_A_CHECK = 5
_PATIENCE = 50  # epochs without a better validation error
_SOLVED = 1e-5  # a training error at which nothing is left to learn
_INITIAL_STEP = 0.01


@dataclass(frozen=True)
class Training:
    """What the training did. ``errors`` is the final run's error in each epoch."""

    trainer: str
    layers: list[int]
    errors: list[float]
    validation_rows: int


def train_network(
    inputs: NDArray[Any],
    ideals: NDArray[Any],
    task: Task,
    hidden: Sequence[int] | None,
    random: np.random.Generator,
    dtype: DTypeLike,
) -> tuple[BasicNetwork, Training]:
    """Find by validation how long to train, then train that long on all the rows."""
    classify = task == "classification"
    input_count, output_count = inputs.shape[1], ideals.shape[1]
    if hidden is None:
        hidden = [min(max(4 * (input_count + output_count), 32), 128)]
    network = FeedForwardPattern(
        input_count=input_count,
        hidden=list(hidden),
        output_count=output_count,
        activation="tanh",
        output_activation="softmax" if classify else "linear",
    ).generate(seed=int(random.integers(2**32)), dtype=dtype)

    def trainer_on(rows: Any) -> ResilientPropagation:
        return ResilientPropagation(
            network,
            inputs[rows],
            ideals[rows],
            loss="cross_entropy" if classify else "squared_error",
            initial_step=_INITIAL_STEP,
        )

    epochs, held = _MAX_EPOCHS, np.empty(0, np.intp)
    if len(inputs) >= _FEWEST_ROWS_TO_VALIDATE:
        classes = ideals.argmax(axis=1) if classify else None
        kept, held = split_rows(len(inputs), _VALIDATION_FRACTION, random, classes)
    if len(held):
        start = network.weights.copy()
        epochs = _best_epochs(network, trainer_on(kept), inputs[held], ideals[held])
        network.weights[:] = start
    history = trainer_on(slice(None)).run(max_epochs=epochs, target_error=_SOLVED)
    layers = [input_count, *hidden, output_count]
    return network, Training("rprop", layers, list(map(float, history.errors)), len(held))


def _best_epochs(
    network: BasicNetwork, trainer: ResilientPropagation, inputs: NDArray[Any], ideals: NDArray[Any]
) -> int:
    # Squared error judges classes too: cross-entropy rises on a few confident mistakes long before
    # the accuracy stops improving.
    best_error, best_epochs = np.inf, _EPOCHS_A_CHECK
    for epochs in range(_EPOCHS_A_CHECK, _MAX_EPOCHS + 1, _EPOCHS_A_CHECK):
        history = trainer.run(max_epochs=_EPOCHS_A_CHECK, target_error=_SOLVED)
        error = float(np.mean((network.compute(inputs) - ideals) ** 2))
        if error < best_error:
            best_error, best_epochs = error, epochs
        if history.epochs < _EPOCHS_A_CHECK or epochs - best_epochs >= _PATIENCE:
            break
    return best_epochs
