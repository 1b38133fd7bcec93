"""Classify a table with each step in view: scale, encode in bits, backpropagate, take the winner.

Give it a file and the number of its class column, such as UCI's mushroom table and 0; without them
it uses the penguins. `eg.fit` does all this in one call.
"""

import sys
from pathlib import Path

import numpy as np

import encogpy as eg

path, target = sys.argv[1:] or (Path(__file__).parent / "data" / "penguins.csv", 0)
table = eg.read_table(path)
print(f"{len(table)} rows of {len(table.columns)} columns")
learning = np.random.default_rng(0).random(len(table)) < 0.75


def labels_of(column):
    places, names = column.labels()
    return np.array([*names, "missing"])[places]


def encode(column):
    """One input from 0 to 1 for a number, and as few bits as will do for a category."""
    if column.kind != "number":
        return eg.BinaryEncoder().fit_transform(labels_of(column))
    values = column.numbers()[:, None]
    return np.nan_to_num(eg.LinearScaler(0, 1).fit(values[learning]).transform(values), nan=0.5)


columns = list(table.columns)
classes, coder = labels_of(columns.pop(int(target))), eg.OneHotEncoder()
inputs, ideals = np.hstack([encode(column) for column in columns]), coder.fit_transform(classes)

network = eg.FeedForwardPattern(
    input_count=inputs.shape[1], hidden=10, output_count=ideals.shape[1], activation="sigmoid"
).generate(seed=0)
trainer = eg.Backpropagation(
    network, inputs[learning], ideals[learning], learning_rate=0.5, momentum=0, batch_size=1
)
print(network, trainer.run(max_epochs=1000, target_error=0.002), sep="\n")

winners = coder.inverse(network.compute(inputs[~learning]))
accuracy = eg.metrics.accuracy(classes[~learning], winners)
print(f"{accuracy:.1%} of the rows held back are right")
assert sys.argv[1:] or accuracy > 0.95
