"""Levenberg-Marquardt fits the noise of a small sample, and Bayesian regularisation does not."""

import numpy as np

import encogpy as eg

x = np.linspace(-1, 1, 60)
noisy = np.sin(np.pi * x) + np.random.default_rng(0).normal(0, 0.2, x.size)
unseen = np.linspace(-1, 1, 500)[:, None]

pattern = eg.FeedForwardPattern(
    input_count=1, hidden=25, output_count=1, output_activation="linear"
)
misses = []
for kind in (eg.LevenbergMarquardt, eg.BayesianRegularization):
    trainer = kind(network := pattern.generate(seed=0), x, noisy)
    trainer.run()
    misses.append(np.mean((network.compute(unseen) - np.sin(np.pi * unseen)) ** 2))
    print(f"{kind.__name__:23} training error {trainer.error:.4f}, true error {misses[-1]:.4f}")
print(f"{trainer.effective_parameters:.1f} of {network.weights.size} weights are in use")
assert misses[1] < misses[0]
