import io
import sys

import numpy as np
import pytest

import encogpy as eg
from encogpy.base import progress
from encogpy.model.recipes import tuning
from encogpy.model.scoring.splitting import deal_folds
from encogpy.training.catalogue import TRAINERS

X = np.linspace(-1, 1, 100)
BETWEEN = X[:-1] + 0.01


def miss(model, truth):
    return eg.metrics.rmse(truth(BETWEEN), model.predict(BETWEEN))


def wave(x):
    return np.sin(9 * x)


def test_the_decay_follows_the_noise():
    noise = np.random.default_rng(0).normal(0, 0.3, 100)
    clean, noisy = (eg.fit(X, wave(X) + extra, seed=0) for extra in (0, noise))
    assert miss(clean, wave) < 0.02
    assert miss(noisy, wave) < 0.17
    assert noisy.report.training.weight_decay > 10 * clean.report.training.weight_decay
    assert clean.report.notes == noisy.report.notes == []
    assert clean.history.errors[0] > 0.9 > 1e-3 > clean.history.errors[-1]


@pytest.mark.parametrize("seed", range(3))
def test_a_pattern_that_strong_decay_hides_is_found(seed):
    x = np.random.default_rng(seed).uniform(-1, 1, (800, 3))
    model = eg.fit(x, x.prod(axis=1) > 0, test_fraction=0.5, seed=seed)
    assert model.test.metrics["accuracy"] > 0.87


def test_noise_is_not_learned_and_the_report_says_so():
    random = np.random.default_rng(0)
    model = eg.fit(
        random.normal(size=(400, 10)), random.normal(size=400), test_fraction=0.5, seed=0
    )
    assert model.test.metrics["r2"] > -0.1
    assert "no pattern" in model.report.notes[0]


def test_a_large_table_is_validated_on_a_sample_and_learned_whole(monkeypatch):
    monkeypatch.setattr(tuning, "_MOST_ROWS", 40)
    model = eg.fit(X, X**2, seed=0)
    assert model.report.training.validation_rows == 40
    assert model.history.errors[-1] == pytest.approx(1 - model.report.train["r2"], rel=0.02)


@pytest.mark.parametrize("trainer", TRAINERS)
def test_every_trainer_learns_numbers_and_classes(trainer):
    options = {"trainer": trainer, "hidden": 3, "max_epochs": 200, "seed": 0}
    assert eg.fit(X, 5 + 3 * X, **options).report.train["r2"] > 0.9
    assert eg.fit(X, X > 0.2, **options).report.train["accuracy"] > 0.9


def test_without_validation_it_is_the_plain_trainer():
    options = {"learning_rate": 0.05, "momentum": 0}
    settings = {"trainer": "backprop", "trainer_options": options, "validation_fraction": 0}
    settings |= {"scaling": "none", "target_scaling": "none", "activation": "sigmoid", "seed": 0}
    network = eg.fit(X, X**2, max_epochs=1, **settings).network
    eg.Backpropagation(network, X, X**2, 0.05, 0).run(6)
    model = eg.fit(X, X**2, max_epochs=7, **settings)
    np.testing.assert_allclose(model.network.weights, network.weights)
    assert (model.report.training.activation, model.report.training.epochs) == ("sigmoid", 7)


def test_the_limits_hold_for_the_final_run():
    assert eg.fit(X, X**2, max_epochs=7, seed=0).history.epochs == 7
    model = eg.fit(X, X**2, target_error=0.01, seed=0)
    assert model.history.errors[-1] <= 0.01 < model.history.errors[-2]
    assert model.report.training.stop_reason == "target_error"
    given = eg.fit(X, X**2, trainer_options={"weight_decay": 0.25}, seed=0)
    assert given.report.training.weight_decay == 0.25


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trainer": "fast"}, "trainer must be one of"),
        ({"trainer_options": {"memmory": 5}}, "'memmory'; its options are memory"),
        ({"trainer_options": {"learning_rate": 0.1}}, "lbfgs has no learning rate.*trainer="),
        ({"trainer_options": {"row_weights": X}}, "cannot pass on row_weights"),
        ({"trainer": "backprop", "trainer_options": {"learning_rate": 1e6}}, "diverged"),
        ({"validation_fraction": 0.9}, "validation fraction"),
        ({"max_epochs": 0}, "max_epochs"),
    ],
)
def test_errors_name_the_cause(options, message, caplog):
    with pytest.raises((ValueError, TypeError), match=message):
        eg.fit(X, X**2, seed=0, **options)
    assert not caplog.records


@pytest.mark.parametrize("watched", [False, True])
def test_long_training_shows_a_bar_in_a_terminal(monkeypatch, watched):
    stream = io.StringIO()
    stream.isatty = lambda: watched
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    eg.fit(X, X**2, seed=0)
    assert ("choosing the weight decay" in stream.getvalue()) == watched


@pytest.mark.parametrize("seed", range(5))
def test_folds_cover_the_rows_evenly(seed):
    random = np.random.default_rng(seed)
    classes = random.permutation(np.repeat(np.arange(3), [7, 30, 66]))
    folds = deal_folds(classes, 4, random)
    assert sorted(np.concatenate(folds)) == list(range(103))
    for fold in folds:
        assert np.abs(np.bincount(classes[fold]) - np.bincount(classes) / 4).max() < 2
