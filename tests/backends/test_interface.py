import numpy as np
import pytest
from networks import assert_close, finite_differences, layered
from scipy.spatial.distance import cdist

import encogpy as eg
from encogpy import backends
from encogpy.backends import engine

SIZES = 3, 5, 2


def frozen(*arrays):
    for array in arrays:
        array.flags.writeable = False
    return arrays


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    weights = rng.normal(0, 0.5, 2 * backends.weight_count(SIZES))[::2]
    return frozen(weights, np.asfortranarray(rng.normal(size=(21, 3))), rng.dirichlet([1, 1], 21))


def test_propagate_is_the_textbook_formula(backend, dtype, problem):
    weights, inputs, _ = problem
    (first, low), (second, high) = backends.layer_views(weights, SIZES)
    expected = np.tanh(inputs @ first + low) @ second + high
    weights = weights.astype(dtype)
    outputs = backends.propagate(weights, inputs, SIZES, ["tanh", "linear"])
    assert outputs.dtype == dtype
    assert_close(outputs, expected, dtype)
    one = backends.propagate(weights, inputs[4].tolist(), SIZES, ["tanh", eg.ActivationLinear()])
    assert one.shape == (2,)
    assert_close(one, expected[4], dtype)


def test_the_layout_is_a_feedforward_networks(problem):
    network, inputs = layered(*SIZES, activation="tanh", output="tanh"), problem[1]
    assert np.array_equal(
        backends.propagate(network.weights, inputs, SIZES), network.compute(inputs)
    )
    for matrix, thresholds in backends.layer_views(network.weights, SIZES):
        matrix[:] = thresholds[:] = 7
    assert (network.weights == 7).all()


@pytest.mark.parametrize(
    ("loss", "output", "formula"),
    [
        ("squared_error", "sigmoid", lambda a, t: ((a - t) ** 2).mean(axis=1)),
        ("cross_entropy", "softmax", lambda a, t: -(t * np.log(a)).sum(axis=1)),
        ("poisson", "exp", lambda a, t: (t * np.log(t / a) + a - t).sum(axis=1)),
    ],
)
def test_gradient_in_several_calls(backend, problem, monkeypatch, loss, output, formula):
    monkeypatch.setattr(engine.Engine, "calls", lambda *_: [slice(0, 8), slice(8, 21)])
    (weights, inputs, ideals), shares = problem, np.arange(21)
    network = SIZES, ["tanh", output]
    error, slopes = backends.gradient(weights, inputs, ideals, *network, loss, shares)
    moved = weights.copy()

    def mean():
        losses = formula(backends.propagate(moved, inputs, *network), ideals)
        return np.average(losses, weights=shares)

    assert error == pytest.approx(mean(), rel=1e-12)
    np.testing.assert_allclose(slopes, finite_differences(mean, moved), atol=1e-8)


def test_an_activation_of_the_users_own_may_change(backend):
    class Times(eg.Activation):
        factor, __hash__ = 2, None

        def __call__(self, z):
            return self.factor * z

    times = Times()
    assert backends.propagate([1, 0], [3], [1, 1], times) == 6
    times.factor = 5
    assert backends.propagate([1, 0], [3], [1, 1], times) == 15


@pytest.mark.parametrize(("backtrack", "last"), [(False, -0.22), (True, -0.1)])
def test_rprop_steps_by_hand(backend, dtype, backtrack, last):
    weights, state, path = np.zeros((2, 3), dtype, order="F"), None, []
    for slope in (5, 0.01, -3):
        slopes = np.array([[0, slope, 0], [0, 0, 0]])
        weights, state = frozen(
            *backends.rprop_step(weights, slopes, state, backtrack=backtrack, initial_step=0.1)
        )
        path.append(weights[0, 1])
    assert path == pytest.approx([-0.1, -0.22, last])
    assert state[0, 0, 1] == pytest.approx(0.06)
    assert (weights.dtype, np.count_nonzero(weights)) == (dtype, 1)


def test_gradient_and_step_make_the_default_trainer(backend, problem):
    _, inputs, ideals = problem
    network = layered(*SIZES, activation="tanh", output="tanh")
    weights, state, last = network.weights.copy(), None, np.inf
    for _ in range(30):
        error, slopes = backends.gradient(weights, inputs, ideals, SIZES)
        weights, state = backends.rprop_step(weights, slopes, state, backtrack=error > last)
        last = error
    eg.ResilientPropagation(network, inputs, ideals).run(30)
    np.testing.assert_allclose(weights, network.weights, atol=1e-12)


@pytest.mark.parametrize("simultaneous", [False, True])
def test_relax_is_the_plain_loop(backend, dtype, simultaneous):
    rng = np.random.default_rng(1)
    weights, thresholds = rng.integers(-3, 4, (9, 9)).astype(dtype), rng.integers(-2, 3, 18)[::2]
    (probes,) = frozen(rng.choice([-1, 1], (12, 9)))
    options = {"max_cycles": 3, "simultaneous": simultaneous}
    found = backends.relax(weights, probes, thresholds, **options)
    for probe, ended, cycles, stable in zip(probes, *found, strict=True):
        state, count, same = probe.copy(), 0, False
        while count < 3 and not same:
            before = state.copy()
            for j in range(9):
                field = (before if simultaneous else state) @ weights[:, j] + thresholds[j]
                state[j] = 1 if field > 0 else -1
            count, same = count + 1, np.array_equal(state, before)
        assert (ended.tolist(), cycles, stable) == (state.tolist(), count, same)
    one = backends.relax(weights, probes[0] > 0, thresholds, **options)
    assert (one.states.tolist(), one.cycles) == (found.states[0].tolist(), found.cycles[0])


def test_nearest_is_scipys(backend, dtype):
    rng = np.random.default_rng(2)
    codebook, rows = frozen(*(rng.normal(size=(n, 5)).astype(dtype) for n in (37, 100)))
    winners, distances = backends.nearest(codebook, rows)
    assert np.array_equal(winners, cdist(rows, codebook).argmin(axis=1))
    np.testing.assert_allclose(distances, cdist(rows, codebook).min(axis=1), rtol=1e-6)
    assert backends.nearest([[0, 0], [4, 9]], [[3, np.nan]]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("propagate", ([1, 2, 3], [1], [1, 1]), r"weights must have shape \(2,\)"),
        ("propagate", ([1, 2], [[1, 2]], [1, 1]), "rows of 1 values"),
        ("propagate", ([1, 2], [1], [1]), "sizes must list"),
        ("propagate", ([1, 2], [1], [1, 0]), "at least 1"),
        ("propagate", ([1, 2], [1], [1, 1], ["tanh"] * 2), "expected 1 activations"),
        ("propagate", ([1, 2], [1], [1, 1], "tan"), "must be one of"),
        ("propagate", ([1, 2], ["a"], [1, 1]), "real numbers"),
        ("layer_views", ([1, 2], [1, 1]), "numpy array"),
        ("gradient", ([1, 2], [1, 2], [1], [1, 1]), "2 inputs, 1 ideals"),
        ("gradient", ([1, 2], [], [], [1, 1]), "0 inputs"),
        ("gradient", ([1, 2], [np.nan], [1], [1, 1]), r"inputs\[0, 0\] is nan"),
        ("gradient", ([1, 2], [1], [1], [1, 1], "step"), "no derivative"),
        ("gradient", ([1, 2], [1], [1], [1, 1], "tanh", "cross_entropy"), "softmax or sigmoid"),
        ("gradient", ([1, 2], [1], [2], [1, 1], "sigmoid", "cross_entropy"), "from 0 to 1"),
        ("gradient", ([1, 2], [1], [1], [1, 1], "tanh", "poisson"), "exp output"),
        ("gradient", ([1, 2], [1], [1], [1, 1], "tanh", "squared_error", [0]), "all zero"),
        ("rprop_step", ([1, 2], [1]), r"gradient must have shape \(2,\)"),
        ("rprop_step", ([1], [np.nan]), "must be finite"),
        ("rprop_step", ([1], [1], [1]), r"state must have shape \(3, 1\)"),
        ("relax", ([[0, 1]], [1, 1]), "square"),
        ("relax", ([[0]], [0]), "only -1 and 1"),
        ("relax", ([[np.nan]], [1]), "finite"),
        ("relax", ([[0]], [1], [1, 2]), "thresholds must have shape"),
        ("nearest", ([1, 2], [1]), "a row for each unit"),
        ("nearest", ([[1, 2]], [[1]]), "rows of 2 values"),
        ("nearest", ([[np.nan]], [[1]]), "finite"),
        ("nearest", ([[1]], [[np.inf]]), "finite"),
    ],
)
def test_bad_arguments_are_named(backend, name, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        getattr(backends, name)(*arguments)
