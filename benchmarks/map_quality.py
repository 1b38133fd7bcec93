"""How good a map the defaults give, beside MiniSom: `python -m benchmarks.map_quality`.

Each cell is the quantisation error and the topographic error after ten epochs, as the mean of
three seeds. Lower is better for both, and one can be traded for the other.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from minisom import MiniSom
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.preprocessing import scale

import encogpy as eg
from encogpy.base.arrays import Array

EPOCHS = 10
SEEDS = range(3)


def with_encogpy(som: eg.BasicNetwork, rows: Array, seed: int, mode: str) -> None:
    eg.CompetitiveTraining(som, rows, mode=mode).run(EPOCHS)


def with_minisom(som: eg.BasicNetwork, rows: Array, seed: int, tuned: bool) -> None:
    """Tuned, it starts from PCA with a quarter of the grid as its radius, and decays in a line."""
    shape = som.logic.grid.shape
    tuning = {
        "sigma": max(shape) / 4,
        "sigma_decay_function": "linear_decay_to_one",
        "decay_function": "linear_decay_to_zero",
    }
    theirs = MiniSom(*shape, rows.shape[1], random_seed=seed, **(tuning if tuned else {}))
    if tuned:
        theirs.pca_weights_init(rows)
    theirs.train(rows, EPOCHS * len(rows), random_order=True)
    som.logic.codebook = theirs.get_weights().reshape(som.logic.codebook.shape)


TRAINERS: dict[str, Callable[[eg.BasicNetwork, Array, int], None]] = {
    "batch": partial(with_encogpy, mode="batch"),
    "online": partial(with_encogpy, mode="online"),
    "MiniSom, defaults": partial(with_minisom, tuned=False),
    "MiniSom, tuned": partial(with_minisom, tuned=True),
}


def main() -> None:
    rng = np.random.default_rng(0)
    cases = {
        "iris": (load_iris().data, (8, 8)),
        "wine, standardised": (scale(load_wine().data), (8, 8)),
        "wine, unscaled": (load_wine().data, (8, 8)),
        "digits": (load_digits().data, (15, 15)),
        "a square at 10,000": (rng.random((1000, 2)) * 100 + 10_000, (12, 12)),
    }
    print("| Data | Grid |", " | ".join(TRAINERS), "|\n" + "|---" * (2 + len(TRAINERS)) + "|")
    for name, (rows, shape) in cases.items():
        cells = []
        for train in TRAINERS.values():
            errors = []
            for seed in SEEDS:
                som = eg.SOMPattern(input_count=rows.shape[1], shape=shape).generate(seed)
                train(som, rows, seed)
                errors.append(
                    [som.logic.quantization_error(rows), som.logic.topographic_error(rows)]
                )
            cells.append("{:#.3g} / {:.1%}".format(*np.mean(errors, axis=0)))
        print(f"| {name} | {shape[0]} x {shape[1]} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
