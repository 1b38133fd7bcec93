"""Elman and Jordan networks forecast a series, against the rule that nothing changes.

Give it a table whose last column is the series, such as monthly sunspot numbers; without one it
makes up a noisy cycle.
"""

import sys

import numpy as np

import encogpy as eg

if len(sys.argv) > 1:
    series = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, usecols=-1)
else:
    months = np.arange(1500)
    series = np.sin(months / 8) * (2 + np.sin(months / 50))
    series += np.random.default_rng(0).normal(0, 0.2, months.size)

known, ahead = len(series) * 4 // 5, 12
unit = 6 * series[:known].std()
scaled = (series - series[:known].mean()) / unit
ends = np.arange(known, len(series) - ahead)
truth = scaled[ends + ahead - 1]


def report(name, forecasts):
    miss = unit * np.sqrt(np.mean((forecasts - truth) ** 2))
    print(f"{name:14} RMSE {ahead} steps ahead: {miss:.3g}")
    return miss


baseline = report("last value", scaled[ends - 1])
for pattern in (eg.ElmanPattern, eg.JordanPattern):
    network = pattern(input_count=24, hidden=4, output_count=1, output_activation="linear")
    network = network.generate(seed=0)
    eg.LBFGS(network, *eg.windows(scaled[:known], 24), weight_decay=1e-5).run(200)
    forecasts = [eg.forecast(network, scaled[:end], ahead)[-1] for end in ends]
    assert report(pattern.__name__, forecasts) < baseline
