"""The network and the training that `fit` uses: one rule for every table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from encogpy import checks
from encogpy.graph.activations import Activation, as_activation, describe
from encogpy.model.splitting import split_rows
from encogpy.model.targets import Task
from encogpy.network import BasicNetwork
from encogpy.patterns.feedforward import FeedForwardPattern
from encogpy.training.history import History
from encogpy.training.resilient import ResilientPropagation

_FEWEST_ROWS_TO_VALIDATE = 30
_MAX_EPOCHS = 1000
_EPOCHS_A_CHECK = 5
_PATIENCE = 50  # epochs without a better validation error
_SOLVED = 1e-5  # a training error at which nothing is left to learn
_INITIAL_STEP = 0.01


@dataclass(frozen=True)
class Recipe:
    """The user's word on the network and its training. None leaves a choice to the rule."""

    hidden: Sequence[int] | None = None
    activation: str | Activation = "tanh"
    trainer: str | None = None
    trainer_options: Mapping[str, Any] = field(default_factory=dict)
    max_epochs: int | None = None
    target_error: float | None = None
    validation_fraction: float = 0.2


@dataclass(frozen=True)
class Training:
    """What the training did. ``epochs`` and ``stop_reason`` are those of the final run."""

    trainer: str
    layers: list[int]
    activation: str
    weight_decay: float
    epochs: int
    stop_reason: str
    validation_rows: int


def train_network(
    inputs: NDArray[Any],
    ideals: NDArray[Any],
    task: Task,
    recipe: Recipe,
    random: np.random.Generator,
    dtype: DTypeLike,
) -> tuple[BasicNetwork, Training, History]:
    """Find by validation how long to train, then train that long on all the rows."""
    classify = task == "classification"
    input_count, output_count = inputs.shape[1], ideals.shape[1]
    name = checks.one_of(recipe.trainer or "rprop", "trainer", "rprop")
    hidden = recipe.hidden
    if hidden is None:
        hidden = [min(max(4 * (input_count + output_count), 32), 128)]
    network = FeedForwardPattern(
        input_count=input_count,
        hidden=list(hidden),
        output_count=output_count,
        activation=recipe.activation,
        output_activation="softmax" if classify else "linear",
    ).generate(seed=int(random.integers(2**32)), dtype=dtype)

    def trainer_on(rows: Any) -> ResilientPropagation:
        return ResilientPropagation(
            network,
            inputs[rows],
            ideals[rows],
            loss="cross_entropy" if classify else "squared_error",
            **{"initial_step": _INITIAL_STEP, **recipe.trainer_options},
        )

    epochs, held = recipe.max_epochs or _MAX_EPOCHS, np.empty(0, np.intp)
    if len(inputs) >= _FEWEST_ROWS_TO_VALIDATE:
        classes = ideals.argmax(axis=1) if classify else None
        kept, held = split_rows(len(inputs), recipe.validation_fraction, random, classes)
    if len(held):
        start = network.weights.copy()
        epochs = min(epochs, _best_epochs(network, trainer_on(kept), inputs[held], ideals[held]))
        network.weights[:] = start
    history = trainer_on(slice(None)).run(epochs, recipe.target_error or _SOLVED)
    layers = [input_count, *hidden, output_count]
    activation = describe(as_activation(recipe.activation)).strip("'\"")
    stop = str(history.stop_reason)
    return (
        network,
        Training(name, layers, activation, 0.0, history.epochs, stop, len(held)),
        history,
    )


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
