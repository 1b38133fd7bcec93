"""The linear algebra of the second-order trainers, in float64."""

from __future__ import annotations

import math

import numpy as np

from encogpy.base.arrays import Array

__all__ = ["dot", "inverse_trace", "quasi_newton", "solve"]


def dot(a: Array, b: Array) -> float:
    return float(a @ b)


def quasi_newton(gradient: Array, pairs: list[tuple[Array, Array, float]]) -> Array:
    """The direction of L-BFGS, by Nocedal's two loops (1980).

    Each pair, the oldest first, is a move, the change of gradient that it made, and their dot.
    """
    direction, shares = -gradient, []
    for move, change, curvature in reversed(pairs):
        shares.append(move @ direction / curvature)
        direction -= shares[-1] * change
    if pairs:
        _, change, curvature = pairs[-1]
        direction *= curvature / (change @ change)
    for (move, change, curvature), share in zip(pairs, reversed(shares), strict=True):
        direction += (share - change @ direction / curvature) * move
    return direction


def solve(matrix: Array, diagonal: Array, vector: Array) -> Array | None:
    """x with (matrix + diag(diagonal)) x = vector, or None unless that is positive definite."""
    damped = matrix + np.diag(diagonal)
    try:
        definite = np.isfinite(np.linalg.cholesky(damped)).all()
        return np.linalg.solve(damped, vector) if definite else None
    except np.linalg.LinAlgError:
        return None


def inverse_trace(matrix: Array, diagonal: Array) -> float:
    """The trace of the inverse of matrix + diag(diagonal); NaN unless that is positive definite."""
    try:
        inverse = np.linalg.inv(np.linalg.cholesky(matrix + np.diag(diagonal)))
    except np.linalg.LinAlgError:
        return math.nan
    return float(np.vdot(inverse, inverse))
