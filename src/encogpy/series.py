"""Time series: windows to learn from, and forecasts several steps ahead."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.network import BasicNetwork, require_network

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MAX_STEPS = 10**7


def windows(series: ArrayLike, size: int, horizon: int = 1) -> tuple[Array, Array]:
    """Inputs and ideals: each run of `size` steps, and the `horizon` steps that follow it.

    A series is a list of numbers, or has a row for each step. A window lists its steps oldest
    first.
    """
    steps = _steps(series)
    size, horizon = checks.whole_number(size, "size"), checks.whole_number(horizon, "horizon")
    if len(steps) < size + horizon:
        raise ValueError(f"the series must have at least {size + horizon} steps, got {len(steps)}")
    return _runs(steps[:-horizon], size).copy(), _runs(steps[size:], horizon).copy()


def forecast(network: BasicNetwork, series: ArrayLike, steps: int) -> Array:
    """The next `steps` steps of a series, from a network that was trained on its `windows`.

    Each prediction is fed back as if it had happened. A recurrent network first reads the whole
    series from a cleared context; its own context is left as it was.
    """
    require_network(network)
    known, steps = _steps(series), checks.whole_number(steps, "steps", most=MAX_STEPS)
    engine, channels = network.engine, known.shape[1]
    size, odd_inputs = divmod(network.input_count, channels)
    horizon, odd_outputs = divmod(network.output_count, channels)
    if odd_inputs or odd_outputs:
        raise ValueError(
            f"a series of {channels} columns does not fit a network with "
            f"{network.input_count} inputs and {network.output_count} outputs"
        )
    if len(known) < size:
        raise ValueError(f"the series must have at least {size} steps, got {len(known)}")
    extended = np.vstack([known, np.zeros((steps + horizon, channels))]).astype(network.dtype)
    state = np.zeros_like(network.structure.context)
    rows = _runs(extended, size)  # a view, which sees each prediction as it is written
    start = 0 if state.size else len(known) - size
    for end in range(len(known), len(known) + steps, horizon):
        outputs = engine.forward(network.weights, rows[start : end - size + 1], state)
        extended[end : end + horizon] = outputs[-1].reshape(horizon, channels)
        start = end - size + 1
    return extended[len(known) :][:steps].reshape(steps, *np.shape(series)[1:])


def _steps(series: ArrayLike) -> Array:
    array = checks.finite(checks.numbers(series, "series"), "series", np.float64)
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(f"a series must have a number or a row for each step, got {array.shape}")
    return array.reshape(len(array), -1)


def _runs(steps: Array, size: int) -> Array:
    channels = steps.shape[1]
    return sliding_window_view(steps.ravel(), size * channels)[::channels]
