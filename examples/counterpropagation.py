"""Learn a lookup table: from a direction, given as a unit vector, to its bearing in degrees."""

import numpy as np

import encogpy as eg


def directions(bearings):
    return np.column_stack([np.sin(np.radians(bearings)), np.cos(np.radians(bearings))])


rng = np.random.default_rng(0)
bearings = np.repeat(np.arange(0, 360, 45), 25)
inputs = directions(bearings + rng.normal(0, 4, len(bearings)))

network = eg.CPNPattern(input_count=2, instar_count=8, output_count=1).generate(seed=0)
eg.TrainInstar(network, inputs).run(max_epochs=10)
eg.TrainOutstar(network, inputs, bearings).run(max_epochs=10)

asked = [10, 80, 190, 260, 350]
answers = network.compute(directions(asked))[:, 0]
for bearing, answer in zip(asked, answers, strict=True):
    print(f"{bearing:3} degrees is nearest the compass point at {answer:3.0f}")
assert np.allclose(answers, [0, 90, 180, 270, 0])
