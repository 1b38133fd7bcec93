"""An Elman network learns to give the exclusive or of each bit and the one before it."""

import numpy as np

import encogpy as eg

rng = np.random.default_rng(0)
bits = rng.integers(0, 2, 300)
ideals = bits ^ np.append(0, bits[:-1])

network = eg.ElmanPattern(
    input_count=1, hidden=6, output_count=1, output_activation="sigmoid"
).generate(seed=0)
print(eg.ResilientPropagation(network, bits, ideals).run(1000, target_error=1e-4))

stream = [1, 1, 0, 1, 0, 0, 1, 1]
answers = [round(network.compute([bit])[0]) for bit in stream]  # each call advances the context
print("bits   ", stream, "\nanswers", answers)
assert answers == [1, 0, 1, 1, 1, 0, 1, 0]
