"""A Boltzmann machine finds the shortest tour of seven cities by cooling a hundred states at once.

Neuron (stop, city) is on if the tour visits that city at that stop (Aarts and Korst, 1989).
"""

from itertools import permutations

import numpy as np

import encogpy as eg

COUNT = 7
cities = np.random.default_rng(0).random((COUNT, 2))
distances = np.linalg.norm(cities[:, None] - cities, axis=2)


def length(tour):
    return distances[tour, np.roll(tour, 1)].sum()


# A visit earns a reward, large enough to pay for the way there and on. Two visits at one stop or
# to one city cost more than that, and two at neighbouring stops cost the distance between them.
rewards = np.tile(3 * distances.mean(axis=1), COUNT)
same = np.eye(COUNT)
neighbours = np.roll(same, 1, axis=0) + np.roll(same, -1, axis=0)
clashes = np.kron(same, 1 - same) + np.kron(1 - same, same)

machine = eg.BoltzmannPattern(neuron_count=COUNT**2).generate()
machine.logic.synapse.weights = -2 * rewards.max() * clashes - np.kron(neighbours, distances)
machine.get_layer("INPUT").threshold = -rewards

cooled = machine.logic.anneal(100, np.geomspace(0.3, 0.03, 30), seed=0)
visits = cooled[0].reshape(COUNT, COUNT)
assert (visits @ visits.T == same).all(), "each stop has one city, and each city one stop"
tour = visits.argmax(axis=1)
shortest = min(length([0, *rest]) for rest in permutations(range(1, COUNT)))
print(f"Tour {tour}, of length {length(tour):.3f}; the shortest is {shortest:.3f}")
assert np.isclose(length(tour), shortest)
