"""A feedforward network learns exclusive or, by resilient propagation."""

import encogpy as eg

inputs = [[0, 0], [1, 0], [0, 1], [1, 1]]
ideals = [[0], [1], [1], [0]]

network = eg.BasicNetwork()
for neurons in (2, 6, 1):
    network.add_layer(eg.BasicLayer(neurons, "sigmoid"))
network.reset(seed=1)
print(network)

trainer = eg.ResilientPropagation(network, inputs, ideals)
while trainer.error > 0.001 and trainer.epoch < 5000:  # or trainer.run(5000, target_error=0.001)
    trainer.iteration()
    print(f"epoch {trainer.epoch}: error {trainer.error:.5f}")

for row in inputs:
    print(row, "->", network.compute(row).round(3))
assert network.compute(inputs).round().tolist() == ideals
