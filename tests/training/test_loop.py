import pickle

import numpy as np
import pytest
from networks import XOR_IDEALS, XOR_INPUTS, layered, random_rows

import encogpy as eg


def new_trainer(dtype="float64"):
    network = layered(4, 5, 2, dtype=dtype)
    return eg.ResilientPropagation(network, *random_rows(np.random.default_rng(0), network, 100))


def test_iterations_equal_a_run(backend, dtype):
    stepped, whole, errors = new_trainer(dtype), new_trainer(dtype), []
    for _ in range(100):
        errors.append(stepped.error)
        stepped.iteration()
    history = whole.run(100)
    assert (history.epochs, history.stop_reason, whole.epoch) == (100, "max_epochs", 100)
    assert history.errors.tolist() == errors
    assert np.array_equal(stepped.network.weights, whole.network.weights)


def test_a_run_that_meets_its_target_leaves_weights_that_meet_it(backend):
    trainer = eg.ResilientPropagation(layered(2, 6, 1), XOR_INPUTS, XOR_IDEALS)
    history = trainer.run(5000, target_error=1e-3)
    assert history.stop_reason == "target_error"
    assert trainer.error == history.errors[-1] <= 1e-3 < history.errors[:-1].min()


def test_error_is_that_of_the_present_weights(backend):
    network = layered(2, 6, 1)
    trainer = eg.ResilientPropagation(network, XOR_INPUTS, XOR_IDEALS)
    trainer.iteration()
    assert trainer.error == pytest.approx(np.mean((network.compute(XOR_INPUTS) - XOR_IDEALS) ** 2))
    network.weights[:] = 0
    assert trainer.error == 0.25


def test_a_pickled_trainer_goes_on_unchanged(backend):
    unbroken, first = new_trainer(), new_trainer()
    unbroken.run(20)
    first.run(10)
    resumed = pickle.loads(pickle.dumps(first))
    resumed.run(10)
    assert np.array_equal(resumed.network.weights, unbroken.network.weights)


def test_the_backend_can_change_between_epochs(compiled):
    unbroken, switched = new_trainer(), new_trainer()
    unbroken.run(9)
    for name in (compiled, "numpy", compiled):
        eg.set_backend(name)
        switched.run(3)
    np.testing.assert_allclose(switched.network.weights, unbroken.network.weights)


def test_later_changes_to_the_arrays_have_no_effect(backend):
    inputs = np.array(XOR_INPUTS, float)
    trainer = eg.ResilientPropagation(layered(2, 6, 1), inputs, XOR_IDEALS)
    inputs[:] = np.nan
    assert np.isfinite(trainer.error)


def test_a_trainer_made_before_an_edit_raises():
    trainer = new_trainer()
    trainer.network.structure.layers[1].neuron_count = 6
    for call in (trainer.iteration, trainer.run, lambda: trainer.error):
        with pytest.raises(ValueError, match="edited"):
            call()


def test_an_error_that_overflows_stops_the_run(backend):
    network = layered(1, 1, output="linear", dtype="float32")
    before = network.weights.copy()
    assert eg.ResilientPropagation(network, [1e38], [0]).run().stop_reason == "diverged"
    assert np.array_equal(network.weights, before)


def test_ctrl_c_leaves_a_usable_network(backend, ctrl_c_after):
    trainer = new_trainer()
    before = trainer.error
    ctrl_c_after(0.1)
    with pytest.raises(KeyboardInterrupt):
        trainer.run(10**12)
    assert trainer.history.stop_reason == "interrupted"
    assert trainer.error < before
