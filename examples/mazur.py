"""One step of backpropagation on the numbers of Matt Mazur's worked example (2015)."""

import encogpy as eg

network = eg.FeedForwardPattern(
    input_count=2, hidden=2, output_count=2, activation="sigmoid"
).generate()
first, hidden, output = network.structure.layers
first.next[0].weights = [[0.15, 0.25], [0.20, 0.30]]
hidden.next[0].weights = [[0.40, 0.50], [0.45, 0.55]]
hidden.threshold, output.threshold = 0.35, 0.60
hidden.frozen = output.frozen = True  # the example never changes its thresholds

trainer = eg.Backpropagation(network, [[0.05, 0.10]], [[0.01, 0.99]], 0.5, momentum=0)
print(f"error before: {trainer.error:.9f}")
trainer.iteration()
print(f"error after:  {trainer.error:.9f}", hidden.next[0].weights, sep="\n")
assert abs(hidden.next[0].weights[0, 0] - 0.35891648) < 1e-8
