"""Networks wired by hand: each kind of synapse, a context, a radial layer, and a logic's tags."""

import numpy as np

import encogpy as eg

# Every object made apart. A layer joins a network by a tag, or by a synapse from one that has.
first, hidden, last = (eg.BasicLayer(size, "sigmoid") for size in (2, 2, 1))
first.next.append(eg.WeightedSynapse(first, hidden))
hidden.next.append(eg.WeightedSynapse(hidden, last))
network = eg.BasicNetwork()
network.tag_layer(network.TAG_INPUT, first)
network.tag_layer(network.TAG_OUTPUT, last)
network.reset(seed=0)
print(network, end="\n\n")

for synapse in (eg.WeightlessSynapse(first, hidden), eg.OneToOneSynapse(first, hidden)):
    print(f"{type(synapse).__name__} turns [1, 2] into {synapse.compute([1, 2])}")

# A context copies the hidden layer and feeds it one step later, so the order of rows now matters.
hidden.add_next(context := eg.ContextLayer(2), eg.SynapseType.ONE_TO_ONE)
context.add_next(hidden)
network.reset(seed=0)
once, again = network.compute([1, 0]), network.compute([1, 0])
print(f"With a context, the same row gives {once} and then {again}")
assert once != again

# A direct synapse hands the whole row to each neuron of a radial layer.
radial = eg.BasicNetwork()
radial.add_layer(eg.BasicLayer(2, "linear", has_threshold=False))
radial.add_layer(bumps := eg.RadialBasisFunctionLayer(4), eg.SynapseType.DIRECT)
radial.add_layer(eg.BasicLayer(1, "linear"))
bumps.centers = corners = [[0, 0], [1, 0], [0, 1], [1, 1]]
eg.LeastSquares(radial, corners, [0, 1, 1, 0]).iteration()
print("A bump on each corner gives exclusive or:", abs(radial.compute(corners)[:, 0].round(3)))
assert np.allclose(radial.compute(corners)[:, 0], [0, 1, 1, 0], atol=1e-6)

# Another logic finds its layers by their tags, and its settings among the properties.
sorter = eg.BasicNetwork(eg.ART1Logic())
f1, f2 = (eg.BasicLayer(size, "linear", has_threshold=False) for size in (4, 2))
f1.add_next(f2)
f2.add_next(f1)
for tag, layer in {"F1": f1, "INPUT": f1, "F2": f2, "OUTPUT": f2}.items():
    sorter.tag_layer(tag, layer)
for name, value in {"A1": 1, "B1": 1.5, "C1": 5, "D1": 0.9, "L": 3, "VIGILANCE": 0.6}.items():
    sorter.set_property(name, value)
categories = sorter.logic.learn([[1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 1, 0]])
print("ART1 sorts three rows into", categories)
assert categories.tolist() == [0, 1, 0]
