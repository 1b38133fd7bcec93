"""Radial basis units: functions of the squared distance from each centre."""

from __future__ import annotations

import numpy as np

from encogpy.base.arrays import Array


def basis(function: str, squares: Array, widths: Array) -> tuple[Array, Array, Array]:
    """The function with a peak of 1, and its derivatives for the distances and the widths."""
    width2 = np.maximum(widths * widths, 1e-30)  # training may land on a width of zero
    if function in ("multiquadric", "inverse_multiquadric"):
        power = 0.5 if function == "multiquadric" else -0.5
        values = (squares + width2) ** power
        slopes = power * values / (squares + width2)
        return values, slopes, 2 * widths * slopes
    q = np.minimum(squares / (2 * width2), 1e4)
    if function == "gaussian":
        values = np.exp(-q)
        slopes = -values / (2 * width2)
    else:
        decay = np.exp(-q / 2)
        values, slopes = (1 - q) * decay, (q - 3) * decay / (4 * width2)
    return values, slopes, -2 * slopes * squares * (widths / width2)
