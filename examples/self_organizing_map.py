"""Map the iris flowers, without their species, and see the species take separate regions."""

from pathlib import Path

import numpy as np

import encogpy as eg

table = np.loadtxt(Path(__file__).parent / "data" / "iris.csv", str, delimiter=",", skiprows=1)
rows, species = table[:, :4].astype(float), table[:, 4]

som = eg.SOMPattern(input_count=4, shape=(6, 12), topology="hexagonal").generate(seed=0)
eg.CompetitiveTraining(som, rows[::2]).run(max_epochs=20)

labels = som.logic.unit_labels(rows[::2], species[::2])
marks = dict(zip(np.unique(species), ".o#", strict=True))
for index, line in enumerate(labels):
    print(" " * (index % 2) + " ".join(marks[label] for label in line))
print(*(f"{mark} {name}" for name, mark in marks.items()), sep="   ")

accuracy = np.mean(labels.flat[som.logic.winner(rows[1::2])] == species[1::2])
print(f"quantisation error {som.logic.quantization_error(rows):.2f} cm")
print(f"{accuracy:.0%} of the flowers held back land on a unit of their own species")
assert accuracy > 0.9
