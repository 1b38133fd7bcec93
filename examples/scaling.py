"""Ways to scale data, and what they do to a fit whose targets span five powers of ten."""

import numpy as np

import encogpy as eg

rows = np.array([[0.5, 2.0], [1.0, 0.1], [4.0, 3.0]])
for scaler in (
    eg.LinearScaler(-1, 1),
    eg.ZScoreScaler(),
    eg.UnitLengthScaler(),
    eg.LogScaler(),
    eg.TanhScaler(),
    eg.HavLogScaler(),
    eg.ScalerChain(eg.HavLogScaler(), eg.UnitLengthScaler()),
):
    scaled = scaler.fit_transform(rows)
    print(f"{type(scaler).__name__:17}{rows[0]} -> {scaled[0].round(3)}")
    assert np.allclose(scaler.inverse(scaled), rows)

inputs = np.linspace(-1, 1, 200)[:, None]
targets = np.sinh(9 * inputs)  # of both signs, so no plain logarithm will do
pattern = eg.FeedForwardPattern(input_count=1, hidden=6, output_count=1, output_activation="linear")
misses = {}
for name, scaler in {
    "linear": eg.LinearScaler(-1, 1),
    "havlog, z-score": eg.ScalerChain(eg.HavLogScaler(), eg.ZScoreScaler()),
}.items():
    network = pattern.generate(seed=0)
    eg.LevenbergMarquardt(network, inputs, scaler.fit_transform(targets)).run(100)
    predicted = scaler.inverse(network.compute(inputs))
    misses[name] = eg.metrics.percent_absolute_error(targets, predicted).mean
    print(f"{name:17}is off by {misses[name]:.1f}% on average, in the targets' own units")
assert misses["havlog, z-score"] < misses["linear"]
