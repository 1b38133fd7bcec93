"""How the hidden layer, activation, learning rate and share of training rows affect learning."""

from pathlib import Path

import encogpy as eg

iris = Path(__file__).parent / "data" / "iris.csv"
for factor in (
    {"hidden": [2, 4, 16]},
    {"activation": ["tanh", "sigmoid", "linear"]},
    {"train_fraction": [0.1, 0.5, 0.9]},
    {"learning_rate": [0.01, 0.1]},
):
    result = eg.sweep(iris, target="species", target_error=0.1, repeats=3, **factor)
    print(result, end="\n\n")

slow, fast = result.trials
assert fast.median_epochs < slow.median_epochs
