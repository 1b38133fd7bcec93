"""The activations and the radial basis functions, as terms."""

from __future__ import annotations

import numpy as np

from encogpy.base.arrays import Array
from encogpy.base.terms import Term, X, apply, where, with_sign
from encogpy.plan.formula import Formula


def activation(formula: Formula) -> Term | None:
    """None for the activations that look at the whole layer. NaN passes through all the others."""
    size = apply("abs", X)
    match formula:
        case Formula("linear"):
            return X
        case Formula("sigmoid", slope):
            return apply("sigmoid", X * slope)
        case Formula("tanh", slope):
            return apply("tanh", X * slope)
        case Formula("relu", center=0, low=0):
            return apply("relu", X)
        case Formula("relu", center=threshold, low=low):
            return where(apply("at_most", X, threshold), low, X)
        case Formula("exp"):
            return apply("exp", X)
        case Formula("log"):
            return with_sign(apply("log1p", size), X)
        case Formula("sin", frequency):
            return apply("sin", X * frequency)
        case Formula("gaussian", center=center, scale=peak, width=width):
            distance = (X - center) / width
            return apply("exp", distance * distance * -0.5) * peak
        case Formula("ramp", slope, offset=offset, low=start, high=end):
            return apply("clip", X, start, end) * slope + offset
        case Formula("elliott", slope, scale, offset):
            steep = apply("clip", X * slope, -1e30, 1e30)
            return steep / (apply("abs", steep) + 1) * scale + offset
        case Formula("softplus"):
            return apply("relu", X) + apply("log1p", apply("exp", size * -1))
        case Formula("bipolar"):
            return where(apply("at_most", X, 0), -1, where(apply("less", 0, X), 1, X))
        case Formula("step", center=center, low=low, high=high):
            return where(apply("less", X, center), low, where(apply("at_most", center, X), high, X))
        case Formula("softmax" | "competitive"):
            return None
    raise ValueError(f"the export cannot express {formula.name}")


def basis(function: str, widths: Array, peaks: Array) -> Term:
    """A radial basis function of the squared distance."""
    squares = np.maximum(widths.astype(np.float64) ** 2, 1e-30)
    if function == "multiquadric":
        return apply("sqrt", X + squares) * peaks
    if function == "inverse_multiquadric":
        return apply("divide", peaks, apply("sqrt", X + squares))
    if function == "gaussian":
        return apply("exp", X * (-0.5 / squares)) * peaks
    q = apply("clip", X * (0.5 / squares), 0, 1e4)
    return apply("subtract", 1, q) * apply("exp", q * -0.5) * peaks
