"""The Poisson loss, the capped entropy, and batches that stand for themselves."""

import numpy as np
import pytest
from networks import finite_differences, layered
from sklearn.metrics import mean_poisson_deviance

import encogpy as eg
from encogpy.plan import rules
from encogpy.plan.losses import CrossEntropy, SquaredError
from encogpy.plan.optimizer import Bounds, Optimizer
from encogpy.plan.plan import Objective


def counts(rows, outputs=2):
    rng = np.random.default_rng(rows)
    inputs = rng.normal(size=(rows, 3))
    return inputs, rng.poisson(np.exp(inputs[:, :outputs] / 2)).astype(float), rng.random(rows)


@pytest.mark.parametrize("rows", [1, 7, 70])
def test_poisson_is_half_the_deviance(backend, rows):
    inputs, ideals, weights = counts(rows)
    network = layered(3, 4, 2, output="exp")
    trainer = eg.LBFGS(network, inputs, ideals, loss="poisson", row_weights=weights)

    def error():
        columns = zip(ideals.T, network.compute(inputs).T, strict=True)
        return sum(mean_poisson_deviance(*each, sample_weight=weights) for each in columns) / 2

    assert trainer.error == pytest.approx(error(), rel=1e-12)
    np.testing.assert_allclose(
        trainer.gradient, finite_differences(error, network.weights), atol=1e-8
    )


def test_exp_has_its_derivative_under_the_squared_error(backend):
    inputs, ideals, _ = counts(9)
    network = layered(3, 4, 2, activation="exp", output="exp")
    network.weights /= 4
    slopes = finite_differences(
        lambda: np.mean((network.compute(inputs) - ideals) ** 2), network.weights
    )
    np.testing.assert_allclose(eg.LBFGS(network, inputs, ideals).gradient, slopes, atol=1e-7)


def test_exp_is_exact_and_keeps_nan(backend, dtype):
    z = np.array([-np.inf, -60, -1, 0, 0.3, 80, np.nan, 1e4], dtype)
    ours = eg.backends.propagate(np.array([1, 0], dtype), z[:, None], [1, 1], "exp")[:, 0]
    with np.errstate(over="ignore"):
        np.testing.assert_allclose(ours, np.exp(z), rtol=4 * np.finfo(dtype).eps)


def test_lanes_without_a_row_cannot_spoil_the_poisson_loss(backend):
    network = layered(1, 1, output="exp")
    network.weights = [-1, 1000]  # exp overflows at an input of zero
    assert eg.LBFGS(network, [1000.0] * 5, [1] * 5, loss="poisson").error == 0


def test_poisson_refuses_what_it_cannot_mean():
    with pytest.raises(ValueError, match="needs an exp output"):
        eg.LBFGS(layered(1, 1), [0], [1], loss="poisson")
    with pytest.raises(ValueError, match="at least 0, got -1"):
        eg.LBFGS(layered(1, 1, output="exp"), [0], [-1], loss="poisson")


def block_of(network, *arrays):
    arrays = (np.asarray(each, network.dtype) for each in arrays)
    return network.engine.kernels.Block(*arrays, by_rows=True)


@pytest.mark.parametrize(("output", "wrong_outputs"), [("softmax", 1), ("sigmoid", 2)])
def test_the_cap_changes_the_value_and_not_the_gradient(backend, dtype, output, wrong_outputs):
    network = layered(1, 2, output=output, dtype=dtype)
    network.weights = [100, -100, 0, 0]
    block = block_of(network, [[1]], [[0, 1]], [1])
    errors, slopes = [], np.empty((2, 4), dtype)
    for loss, slope in zip((CrossEntropy(), CrossEntropy(is_capped=True)), slopes, strict=True):
        objective = Objective(loss, 1, network.frozen)
        errors.append(network.engine.program.evaluate(network.weights, block, objective, slope))
    assert errors == pytest.approx([200, -wrong_outputs * np.log(np.finfo(dtype).eps)])
    np.testing.assert_allclose(slopes, [[1, -1, 1, -1]] * 2)


@pytest.mark.parametrize("batch_size", [1, 4, 10])
def test_a_batch_that_stands_for_itself(backend, batch_size):
    inputs, ideals, weights = counts(10, 1)
    order = np.random.default_rng(0).permutation(10)
    weights[order[:4]] = 0
    network = layered(3, 1, output="linear")
    expected, decay, rate = network.weights.copy(), np.array([0.3, 0.3, 0.3, 0]), 0.05
    error = penalty = 0
    for rows in np.split(order, range(batch_size, 10, batch_size)):
        if total := weights[rows].sum():
            x = np.c_[inputs[rows], np.ones(len(rows))]
            miss = x @ expected - ideals[rows, 0]
            error += weights[rows] @ miss**2 / total * len(rows) / 10
            penalty += decay @ expected**2 / 2 / total * len(rows) / 10
            expected -= rate * (2 * (weights[rows] * miss) @ x + decay * expected) / total

    optimizer = Optimizer.start(rules.Gradient(rate), network.weights)
    optimizer.decay = decay
    block, penalties = block_of(network, inputs, ideals, weights), np.zeros(1)
    objective = Objective(SquaredError(), 1, network.frozen)
    errors = network.engine.program.descend_batches(
        network.weights, block, objective, optimizer, order[None], batch_size, Bounds(), penalties
    )
    np.testing.assert_allclose([*errors, *penalties], [error, penalty], rtol=1e-12)
    np.testing.assert_allclose(network.weights, expected, rtol=1e-12)


@pytest.mark.parametrize(("early", "move"), [(False, 2 / 2.5), (True, 2 / 7)])
def test_adams_epsilon_before_or_after_the_correction(backend, early, move):
    weights = np.zeros(1)
    optimizer = Optimizer.start(rules.Adam(1, 0.9, 0.99, 0.5, early), weights)
    layered(1, 1).engine.kernels.step(optimizer, weights, np.array([2.0]), 0)
    assert weights[0] == pytest.approx(-move)


def test_a_block_made_by_rows_lends_them_and_they_outlive_it(backend, dtype):
    random = np.random.default_rng(0)
    arrays = [random.random(shape).astype(dtype) for shape in [(5000, 7), (5000, 2), 5000]]
    make = layered(7, 2).engine.kernels.Block
    block = make(*arrays, by_rows=True)
    lent = block.arrays()[:3]
    assert np.shares_memory(lent[0], block.arrays()[0])
    del block
    make(*(each + 1 for each in arrays), by_rows=True)  # which would take over freed memory
    for found, given in zip(lent, arrays, strict=True):
        np.testing.assert_array_equal(found, given, strict=True)
