"""The kernels as checked functions on plain arrays, for libraries with objects of their own.

A layered network is its `sizes`, input first, and one flat vector that holds each layer's
(sources, targets) matrix and then its thresholds. The weights' type sets the precision. No
function changes an array that it is given.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from encogpy.backends import selection
from encogpy.backends.engine import Engine
from encogpy.backends.maps import search
from encogpy.backends.relaxation import Recall, read_states, settle, signed
from encogpy.base import checks
from encogpy.base.arrays import Array
from encogpy.plan.activations import Activation, as_activation
from encogpy.plan.losses import Loss, SquaredError, as_loss
from encogpy.plan.optimizer import Optimizer
from encogpy.plan.plan import Objective, Plan
from encogpy.plan.rules import Resilient

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Activations = str | Activation | Sequence[str | Activation]


def weight_count(sizes: Sequence[int]) -> int:
    """The length of the flat vector."""
    return sum((sources + 1) * targets for sources, targets in pairwise(_sizes(sizes)))


def layer_views(weights: Array, sizes: Sequence[int]) -> list[tuple[Array, Array]]:
    """Each layer's matrix and thresholds, as views of the weights or of their gradient."""
    if not isinstance(weights, np.ndarray):
        raise TypeError(f"weights must be a numpy array, got {type(weights).__name__}")
    _require_shape(weights, "weights", weight_count(sizes))
    views, start = [], 0
    for sources, targets in pairwise(sizes):
        layer = weights[start : (start := start + (sources + 1) * targets)].reshape(-1, targets)
        views.append((layer[:-1], layer[-1]))
    return views


def propagate(
    weights: ArrayLike, inputs: ArrayLike, sizes: Sequence[int], activations: Activations = "tanh"
) -> Array:
    """The outputs for one row (1-D) or for each of many (2-D). NaN spoils only its own row.

    `activations` is one name or `Activation` for all the layers after the input, or one for each.
    """
    engine, flat = _network(weights, sizes, activations)
    rows = checks.row_or_rows(inputs, "inputs", engine.plan.input_count)
    return engine.forward(flat, rows) if rows.ndim == 2 else engine.forward(flat, rows[None])[0]


def gradient(
    weights: ArrayLike,
    inputs: ArrayLike,
    ideals: ArrayLike,
    sizes: Sequence[int],
    activations: Activations = "tanh",
    loss: str | Loss = "squared_error",
    row_weights: ArrayLike | None = None,
) -> tuple[float, Array]:
    """The mean loss of the rows, and its derivative for each weight.

    `loss` is "squared_error" (averaged over the outputs), "cross_entropy" (for a softmax or
    sigmoid output), "poisson" (for an exp output), a `HuberLoss` or a `QuantileLoss`. The mean is
    weighted by any `row_weights`.
    """
    engine, flat = _network(weights, sizes, activations)
    plan, dtype, kind = engine.plan, engine.dtype, as_loss(loss)
    plan.require_derivatives("gradient needs")
    kind.check_output(plan.nodes[-1].activation)
    inputs = checks.table(inputs, "inputs", plan.input_count)
    ideals = checks.table(ideals, "ideals", plan.output_count)
    if not 0 < len(inputs) == len(ideals):
        raise ValueError(f"expected rows in pairs, got {len(inputs)} inputs, {len(ideals)} ideals")
    if not isinstance(kind, SquaredError):  # which takes any ideals, and is spared the search
        kind.check_ideals(float(ideals.min()), float(ideals.max()))
    shares = _shares(row_weights, len(inputs)).astype(dtype)
    objective = Objective(kind, 1 / shares.sum(dtype=float), np.zeros(len(flat), bool))
    error, slopes, part = 0.0, np.zeros_like(flat), np.empty_like(flat)
    for rows in engine.calls(len(inputs)):
        block = engine.kernels.Block(
            checks.finite(inputs[rows], "inputs", dtype, rows.start),
            checks.finite(ideals[rows], "ideals", dtype, rows.start),
            shares[rows],
        )
        error += engine.program.evaluate(flat, block, objective, part)
        slopes += part
    return float(error), slopes


def rprop_step(
    weights: ArrayLike,
    gradient: ArrayLike,
    state: ArrayLike | None = None,
    *,
    backtrack: bool = False,
    initial_step: float = 0.03,
    min_step: float = 1e-6,
    max_step: float = 50.0,
    increase: float = 1.2,
    decrease: float = 0.5,
) -> tuple[Array, Array]:
    """The weights after one step of RPROP, and the state to pass to the next call.

    The weights may have any shape. Where the gradient's sign has flipped, a weight waits (iRPROP-)
    or, with `backtrack`, takes back its last move (RPROP+). Backtracking only when the error has
    risen is iRPROP+. The state holds the step sizes, the last signs and the last moves.
    """
    backtracks = checks.flag(backtrack, "backtrack")
    rule = Resilient(initial_step, min_step, max_step, increase, decrease, backtracks=backtracks)
    moved = np.array(_floats(weights, "weights"), order="C")
    slopes = _finite(gradient, "gradient", moved.dtype, *moved.shape)
    optimizer = Optimizer.start(rule, moved)
    kept = optimizer.state.reshape(len(rule.remembers), *moved.shape)
    if state is not None:
        kept[:] = _finite(state, "state", moved.dtype, *kept.shape)
    selection.active.propagation.step(optimizer, moved.reshape(-1), slopes.ravel(), 0.0)
    return moved, kept


def relax(
    weights: ArrayLike,
    states: ArrayLike,
    thresholds: ArrayLike | None = None,
    *,
    max_cycles: int = 1000,
    simultaneous: bool = False,
) -> Recall:
    """Run one Hopfield state, or each of many, until a cycle changes nothing.

    States hold -1 and 1, or booleans, and come back as -1 and 1. Neuron j turns on if
    `state @ weights[:, j] + thresholds[j]` is positive, and off otherwise. A cycle takes the
    neurons in order, or all at once if `simultaneous`.
    """
    matrix = _floats(weights, "weights")
    if matrix.ndim != 2 or not 0 < (count := len(matrix)) == matrix.shape[1]:
        raise ValueError(f"weights must be a square matrix, got shape {matrix.shape}")
    offsets = np.zeros(count) if thresholds is None else thresholds
    offsets = _finite(offsets, "thresholds", np.dtype(np.float64), count)
    on = read_states(states, "states", count)
    simultaneous = checks.flag(simultaneous, "simultaneous")
    ended, cycles, stable = settle(matrix, offsets, np.atleast_2d(on), max_cycles, simultaneous)
    values = signed(ended, matrix.dtype)
    if on.ndim == 1:
        return Recall(values[0], int(cycles[0]), bool(stable[0]))
    return Recall(values, cycles, stable)


def nearest(codebook: ArrayLike, rows: ArrayLike) -> tuple[Array, Array]:
    """For each row, the index of the nearest row of `codebook`, and the Euclidean distance.

    The search is exact, and the lowest index wins a tie. NaN in a row is a missing value.
    """
    units = _floats(codebook, "codebook")
    if units.ndim != 2 or not units.size:
        raise ValueError(f"codebook must have a row for each unit, got shape {units.shape}")
    return search.nearest(units, checks.table(rows, "rows", units.shape[1]))


def _sizes(sizes: Sequence[int]) -> tuple[int, ...]:
    if not isinstance(sizes, Collection) or len(sizes) < 2:
        raise ValueError(f"sizes must list the input's width and each layer's, got {sizes!r}")
    return tuple(checks.whole_number(size, "each of sizes") for size in sizes)


def _network(
    weights: ArrayLike, sizes: Sequence[int], activations: Activations
) -> tuple[Engine, Array]:
    flat, sizes = np.ascontiguousarray(_floats(weights, "weights")), _sizes(sizes)
    if isinstance(activations, str) or not isinstance(activations, Iterable):
        activations = [activations] * (len(sizes) - 1)
    functions = tuple(map(as_activation, activations))
    if len(functions) != len(sizes) - 1:
        raise ValueError(f"expected {len(sizes) - 1} activations, got {len(functions)}")
    # A user's own activation may change, or have no hash.
    build = _engine if all(each.kernel() for each in functions) else _engine.__wrapped__
    engine = build(sizes, functions, flat.dtype)
    _require_shape(flat, "weights", engine.plan.weight_count)
    return engine, flat


@lru_cache(maxsize=8)
def _engine(
    sizes: tuple[int, ...], activations: tuple[Activation, ...], dtype: np.dtype[Any]
) -> Engine:
    return Engine(Plan.layered(sizes, activations), dtype)


def _floats(values: ArrayLike, name: str) -> Array:
    array = checks.numbers(values, name)
    return checks.cast(array, np.float32 if array.dtype.char == "f" else np.float64)


def _finite(values: ArrayLike, name: str, dtype: np.dtype[Any], *shape: int) -> Array:
    array = checks.numbers(values, name)
    _require_shape(array, name, *shape)
    return checks.finite(array, name, dtype)


def _require_shape(array: Array, name: str, *shape: int) -> None:
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, got {array.shape}")


def _shares(row_weights: ArrayLike | None, rows: int) -> Array:
    if row_weights is None:
        return np.ones(rows)
    shares = _finite(row_weights, "row_weights", np.dtype(np.float64), rows)
    if shares.min() < 0 or not shares.any():
        raise ValueError("row_weights must not be negative, nor all zero")
    return shares / shares.max()
