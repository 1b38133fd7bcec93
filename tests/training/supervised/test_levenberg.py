import tracemalloc

import numpy as np
import pytest
from networks import layered

import encogpy as eg

BOTH = [eg.LevenbergMarquardt, eg.BayesianRegularization]


@pytest.mark.parametrize("seed", range(3))
def test_a_sine_is_fitted_in_a_few_iterations(backend, dtype, seed):
    x = np.linspace(-1, 1, 1000)
    network = layered(1, 20, 1, output="linear", dtype=dtype)
    network.reset(seed, "nguyen-widrow")
    history = eg.LevenbergMarquardt(network, x, np.sin(3 * np.pi * x)).run(30, 1e-4)
    assert history.stop_reason == "target_error"


@pytest.mark.parametrize("kind", BOTH)
def test_duplicate_columns_and_more_weights_than_rows(backend, kind):
    x = np.linspace(-1, 1, 9)
    inputs = np.column_stack([x, x, np.zeros(9)])
    trainer = kind(
        layered(3, 10, 2, output="linear"), inputs, np.column_stack([x**2, x]), damping=1e-20
    )
    assert trainer.run(300, 1e-5).stop_reason == "target_error"


@pytest.mark.parametrize("kind", BOTH)
def test_radial_centres_and_widths_are_found(backend, kind):
    inputs = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    network = eg.RadialBasisPattern(input_count=2, hidden=1, output_count=2).generate(0)
    bump = np.exp(-np.square(inputs - [0.3, -0.2]).sum(axis=1) / (2 * 0.4**2))
    eg.place_centers(network, inputs)
    kind(network, inputs, np.outer(bump, [1, -2])).run(100, 1e-16)
    layer = network.get_layer("RBF")
    np.testing.assert_allclose(
        [*layer.centers[0], abs(layer.widths[0])], [0.3, -0.2, 0.4], atol=1e-6
    )


def test_bayesian_regularisation_generalises_better(compiled):
    unseen = np.linspace(-1, 1, 200)[:, None]
    for seed in range(5):
        rng = np.random.default_rng(seed)
        x = np.linspace(-1, 1, 60)
        noisy = np.sin(np.pi * x) + rng.normal(0, 0.2, 60)
        plain, bayesian = (kind(layered(1, 25, 1, output="linear"), x, noisy) for kind in BOTH)
        misses = []
        for trainer in (plain, bayesian):
            trainer.network.reset(seed)
            trainer.run()
            misses.append(np.mean((trainer.network.compute(unseen) - np.sin(np.pi * unseen)) ** 2))
        assert misses[1] < misses[0] / 2
        assert 3 < bayesian.effective_parameters < 12
        assert (2 * bayesian.beta) ** -0.5 == pytest.approx(
            0.2, rel=0.3
        )  # the noise that it infers


def test_a_large_network_is_refused_before_any_allocation():
    network = layered(100, 100, 1)
    tracemalloc.start()
    with pytest.raises(ValueError, match=r"8,000 weights.*10,201 would need 3\.3 GB; use LBFGS"):
        eg.LevenbergMarquardt(
            network, np.broadcast_to(0.0, (10**6, 100)), np.broadcast_to(0.0, 10**6)
        )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


def test_other_losses_and_context_layers_are_refused():
    with pytest.raises(ValueError, match="squared error"):
        eg.LevenbergMarquardt(layered(1, 1), [0], [0], loss="cross_entropy")
    elman = eg.ElmanPattern(input_count=1, hidden=2, output_count=1).generate()
    with pytest.raises(ValueError, match="no context layer; use LBFGS"):
        eg.BayesianRegularization(elman, [0], [0])


@pytest.mark.parametrize("kind", BOTH)
def test_rows_of_no_weight_are_as_if_left_out(backend, kind):
    x = np.linspace(-1, 1, 120)
    y, kept = np.sin(3 * x) + np.random.default_rng(0).normal(0, 0.2, 120), np.arange(120) % 4 == 0
    masked, dropped = layered(1, 5, 1, output="linear"), layered(1, 5, 1, output="linear")
    kind(masked, x, y, row_weights=kept).run(15)
    kind(dropped, x[kept], y[kept]).run(15)
    np.testing.assert_allclose(masked.weights, dropped.weights, atol=1e-6)
