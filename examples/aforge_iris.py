"""A classic AForge.NET program, line for line: backpropagation tells the iris species apart."""

from pathlib import Path

import numpy as np

import encogpy as eg
from encogpy.compat.aforge import ActivationNetwork, BackPropagationLearning, SigmoidFunction

table = np.loadtxt(Path(__file__).parent / "data" / "iris.csv", str, delimiter=",", skiprows=1)
rows, classes = table[:, :4].astype(float), np.unique(table[:, 4], return_inverse=True)[1]
first = np.arange(150) % 50 < 25  # half of each species
rows = eg.LinearScaler(0, 1).fit(rows[first]).transform(rows)
inputs, outputs = rows[first], np.eye(3)[classes[first]]

network = ActivationNetwork(SigmoidFunction(2), 4, 5, 3, seed=0)
teacher = BackPropagationLearning(network)
teacher.learning_rate = 0.1
teacher.momentum = 0
for _ in range(500):
    error = teacher.run_epoch(inputs, outputs)

accuracy = np.mean([network.compute(row).argmax() for row in rows[~first]] == classes[~first])
print(f"error {error:.3f} in the last epoch")
print(f"{accuracy:.1%} of the flowers held back are recognised")
assert accuracy > 0.95
