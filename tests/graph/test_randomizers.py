import numpy as np
import pytest
from networks import layered

import encogpy as eg


def test_uniform_gaussian_and_xavier_have_their_moments():
    network = layered(100, 200, output="tanh")
    network.reset(0, eg.UniformRandomizer(1, 3))
    assert (network.weights.min(), network.weights.max()) == pytest.approx((1, 3), abs=0.01)
    network.reset(0, eg.GaussianRandomizer(2, 0.5))
    assert (network.weights.mean(), network.weights.std()) == pytest.approx((2, 0.5), abs=0.01)
    network.reset(0)
    assert network.weights.var() == pytest.approx(2 / (100 + 200), rel=0.03)


@pytest.mark.parametrize(("activation", "half_width"), [("tanh", 2), ("sigmoid", 4)])
def test_nguyen_widrow_tiles_the_input_range(activation, half_width):
    network = layered(2, 11, 1, activation=activation, output="linear")
    network.reset(0, eg.NguyenWidrowRandomizer([[10, 20], [5, 5]]))
    weights, layer = network.structure.synapses[0].weights, network.structure.layers[1]
    assert not weights[1].any()
    np.testing.assert_allclose(np.abs(weights[0]), 0.7 * 11 * half_width / 5)
    np.testing.assert_allclose(np.sort(-layer.threshold / weights[0]), np.arange(10, 21))


@pytest.mark.parametrize("name", ["xavier", "nguyen-widrow", "uniform", "gaussian"])
def test_a_seed_fixes_the_weights_and_frozen_ones_stay(name):
    first, second = layered(3, 4, 2, seed=1), layered(3, 4, 2, seed=2)
    frozen = first.weights[5]
    first.frozen[5] = True
    for network in (first, second):
        network.reset(7, name)
    assert np.flatnonzero(first.weights != second.weights).tolist() == [5]
    assert first.weights[5] == frozen


class Ones(eg.Randomizer):
    def __init__(self, extra_rows=0):
        self.extra_rows = extra_rows

    def draw(self, rng, fan):
        return np.ones((fan.inputs + 1 + self.extra_rows, fan.size))


def test_draws_of_the_wrong_shape_or_size_change_nothing():
    network = layered(2, 3, 1, dtype="float32")
    network.reset(0, Ones())
    with pytest.raises(ValueError, match=r"must draw shape \(3, 3\), got \(4, 3\)"):
        network.reset(0, Ones(extra_rows=1))
    with pytest.raises(ValueError, match="too large for float32"):
        network.reset(0, eg.GaussianRandomizer(0, 1e300))
    with pytest.raises(ValueError, match="high - low must be finite"):
        network.reset(0, eg.UniformRandomizer(-1e308, 1e308))
    assert (network.weights == 1).all()
