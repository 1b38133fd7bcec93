"""A feedforward network learns exclusive or, by resilient propagation."""

import encogpy as eg

inputs = [[0, 0], [1, 0], [0, 1], [1, 1]]
ideals = [[0], [1], [1], [0]]

network = eg.BasicNetwork()
for neurons in (2, 6, 1):
    network.add_layer(eg.BasicLayer(neurons, "sigmoid"))
network.reset(seed=1)

history = eg.ResilientPropagation(network, inputs, ideals).run(5000, target_error=1e-6)
print(network, history, sep="\n")
for row in inputs:
    print(row, "->", network.compute(row).round(3))
assert network.compute(inputs).round().tolist() == ideals
