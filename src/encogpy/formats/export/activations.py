"""The activations and the radial basis functions, as terms."""

from __future__ import annotations

import numpy as np

from encogpy.base.arrays import Array
from encogpy.base.terms import Term, X, apply, where, with_sign
from encogpy.plan.plan import Formula, Kernel


def activation(kernel: Kernel) -> Term | None:
    """None for the activations that look at the whole layer. NaN passes through all the others."""
    formula, *settings = kernel
    size = apply("abs", X)
    match formula, settings:
        case Formula.LINEAR, _:
            return X
        case Formula.SIGMOID, [slope]:
            return apply("sigmoid", X * slope)
        case Formula.TANH, [slope]:
            return apply("tanh", X * slope)
        case Formula.RELU, [0, 0]:
            return apply("relu", X)
        case Formula.RELU, [threshold, low]:
            return where(apply("at_most", X, threshold), low, X)
        case Formula.EXP, _:
            return apply("exp", X)
        case Formula.LOG, _:
            return with_sign(apply("log1p", size), X)
        case Formula.SIN, [frequency]:
            return apply("sin", X * frequency)
        case Formula.GAUSSIAN, [center, peak, width]:
            distance = (X - center) / width
            return apply("exp", distance * distance * -0.5) * peak
        case Formula.RAMP, [start, end, slope, offset]:
            return apply("clip", X, start, end) * slope + offset
        case Formula.ELLIOTT, [slope, scale, offset]:
            steep = apply("clip", X * slope, -1e30, 1e30)
            return steep / (apply("abs", steep) + 1) * scale + offset
        case Formula.SOFTPLUS, _:
            return apply("relu", X) + apply("log1p", apply("exp", size * -1))
        case Formula.BIPOLAR, _:
            return where(apply("at_most", X, 0), -1, where(apply("less", 0, X), 1, X))
        case Formula.STEP, [center, low, high]:
            return where(apply("less", X, center), low, where(apply("at_most", center, X), high, X))
        case Formula.SOFTMAX | Formula.COMPETITIVE, _:
            return None
    raise ValueError(f"the export cannot express {Formula(int(formula)).name}")


def basis(formula: Formula, widths: Array, peaks: Array) -> Term:
    """A radial basis function of the squared distance."""
    squares = np.maximum(widths.astype(np.float64) ** 2, 1e-30)
    if formula == Formula.MULTIQUADRIC:
        return apply("sqrt", X + squares) * peaks
    if formula == Formula.INVERSE_MULTIQUADRIC:
        return apply("divide", peaks, apply("sqrt", X + squares))
    if formula == Formula.RADIAL_GAUSSIAN:
        return apply("exp", X * (-0.5 / squares)) * peaks
    q = apply("clip", X * (0.5 / squares), 0, 1e4)
    return apply("subtract", 1, q) * apply("exp", q * -0.5) * peaks
