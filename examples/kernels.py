"""Another library's model on encogpy's kernels: SciPy fits a sine, with no encogpy objects."""

import numpy as np
from scipy.optimize import minimize

from encogpy import backends

inputs = np.linspace(-3, 3, 200)[:, None]
ideals = np.sin(2 * inputs)
sizes, activations = [1, 10, 1], ["tanh", "linear"]
start = np.random.default_rng(0).normal(size=backends.weight_count(sizes))

# `gradient` returns the error and its derivatives, which is what `jac=True` asks for.
found = minimize(
    backends.gradient, start, args=(inputs, ideals, sizes, activations), jac=True, method="BFGS"
)

between = inputs[:-1] + 0.015
worst = np.abs(backends.propagate(found.x, between, sizes, activations) - np.sin(2 * between)).max()
print(f"After {found.nit} iterations, the largest error between the training rows is {worst:.4f}")
assert worst < 0.02
