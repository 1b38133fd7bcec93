import pickle

import encog_cases
import numpy as np
import pytest

import encogpy as eg


def new_network(inputs=3, units=4, outputs=2, dtype="float64", **settings):
    pattern = eg.CPNPattern(
        input_count=inputs, instar_count=units, output_count=outputs, **settings
    )
    return pattern.generate(0, dtype)


def test_the_pattern():
    network = new_network()
    assert network.get_layer("INSTAR").activation == eg.ActivationCompetitive()
    assert network.get_layer("OUTSTAR") is network.get_layer("OUTPUT")
    assert network.weights.size == 3 * 4 + 4 * 2


def test_encog_case(backend, dtype):
    case, network = encog_cases.load("cpn"), new_network(dtype=dtype)
    close = {"rtol": 0, "atol": 1e-12 if dtype == "float64" else 1e-6}
    instars, outstars = network.structure.synapses
    instars.weights, outstars.weights = case["instar_start"], case["outstar_start"]
    settings = {"learning_rate": case["learning_rate"], "shuffle": False}

    trainer = eg.TrainInstar(network, case["inputs"], **settings)
    for epoch in case["instar"]:
        np.testing.assert_allclose(trainer.run(1).errors, epoch["error"], **close)
        np.testing.assert_allclose(instars.weights, epoch["weights"], **close)
    trainer = eg.TrainOutstar(network, case["inputs"], case["ideals"], **settings)
    for epoch in case["outstar"]:
        trainer.iteration()
        np.testing.assert_allclose(outstars.weights, epoch["weights"], **close)
    np.testing.assert_allclose(network.compute(case["inputs"]), case["outputs"], **close)
    expected = np.mean(np.subtract(case["outputs"], case["ideals"]) ** 2)
    np.testing.assert_allclose(trainer.error, expected, **close)


@pytest.mark.parametrize("match", ["dot_product", "distance"])
def test_each_stage_is_the_textbook_rule(backend, match):
    rng = np.random.default_rng(0)
    rows, ideals = rng.normal(size=(200, 5)), rng.normal(size=(200, 2))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    network = new_network(5, 37, match=match)
    instars, outstars = (synapse.weights.copy() for synapse in network.structure.synapses)

    def winner(row):
        misfit = -row @ instars if match == "dot_product" else ((row - instars.T) ** 2).sum(axis=1)
        return misfit.argmin()

    for row in rows:
        instars[:, winner(row)] += 0.25 * (row - instars[:, winner(row)])
    for row, ideal in zip(rows, ideals, strict=True):
        outstars[winner(row)] += 0.25 * (ideal - outstars[winner(row)])
    settings = {"learning_rate": 0.25, "shuffle": False, "start": "keep"}
    trainer = eg.TrainInstar(network, rows, **settings)
    trainer.iteration()
    eg.TrainOutstar(network, rows, ideals, **settings).iteration()
    winners = [winner(row) for row in rows]
    np.testing.assert_allclose(network.structure.synapses[0].weights, instars, atol=1e-12)
    np.testing.assert_allclose(network.compute(rows), outstars[winners], atol=1e-12)
    assert trainer.error == pytest.approx(np.linalg.norm(rows - instars.T[winners], axis=1).max())


@pytest.mark.parametrize("units", [8, 11])
def test_the_defaults_learn_a_table_exactly(backend, dtype, units):
    angles = np.arange(8) * np.pi / 4
    rows = np.column_stack([np.cos(angles), np.sin(angles)])
    network = new_network(2, units, 1, dtype)
    assert eg.TrainInstar(network, rows).run(5, target_error=1e-6).epochs == 1
    eg.TrainOutstar(network, rows, angles).run(5)
    np.testing.assert_allclose(network.compute(rows)[:, 0], angles, atol=1e-5)


def test_matching_by_distance_learns_a_curve_from_unscaled_rows(backend):
    rows = np.linspace(100, 100 + 2 * np.pi, 400)
    network = new_network(1, 30, 1, match="distance")
    eg.TrainInstar(network, rows).run(10)
    trainer = pickle.loads(pickle.dumps(eg.TrainOutstar(network, rows, np.sin(rows))))
    trainer.run(10)
    error = np.mean((trainer.network.compute(rows[:, None])[:, 0] - np.sin(rows)) ** 2)
    # Thirty even steps of width h leave h^2 / 24.
    assert error < 1.5 * (2 * np.pi / 30) ** 2 / 24
    assert trainer.error == pytest.approx(error)


def test_frozen_weights_stay(backend):
    network, rows = new_network(match="distance"), np.random.default_rng(1).normal(size=(50, 3))
    network.frozen[::2] = True
    before = network.weights.copy()
    eg.TrainInstar(network, rows).run(2)
    eg.TrainOutstar(network, rows, rows[:, :2]).run(2)
    np.testing.assert_array_equal(network.weights == before, network.frozen)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda network: eg.TrainInstar(network, [[1, 0, 0], [2, 0, 0]]), 'match="distance"'),
        (lambda network: eg.TrainInstar(network, [[1, 0]]), "rows of 3 values"),
        (lambda network: eg.TrainInstar(network, [[1, 0, np.nan]]), "must be finite"),
        (lambda network: eg.TrainInstar(network, []), "no rows"),
        (lambda network: eg.TrainInstar(network, np.eye(3), learning_rate=0), "above 0"),
        (lambda network: eg.TrainOutstar(network, np.eye(3), np.eye(2)), "ideals have 2"),
        (lambda network: eg.TrainOutstar(network, [[1, 0, 0]], [[np.nan, 0]]), "must be finite"),
        (lambda network: network.remove_tag("INSTAR") or eg.TrainInstar(network, []), "'INSTAR'"),
    ],
)
def test_bad_input_changes_nothing(make, message):
    network = new_network()
    with pytest.raises(ValueError, match=message):
        make(network)
    np.testing.assert_array_equal(network.weights, new_network().weights)


def test_rows_that_rounding_would_confuse_are_refused():
    rows = np.random.default_rng(2).normal(size=(50, 3)) + 1e4
    with pytest.raises(ValueError, match="subtract their mean"):
        eg.TrainInstar(new_network(dtype="float32", match="distance"), rows)
    network = new_network(units=50, outputs=1, match="distance")
    eg.TrainInstar(network, rows).run(1)
    eg.TrainOutstar(network, rows, np.arange(50)).run(1)
    np.testing.assert_allclose(network.compute(rows)[:, 0], np.arange(50), atol=1e-9)
