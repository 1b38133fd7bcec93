"""Arrays as users bring them, to `compute` and to a trainer."""

import numpy as np
import pytest
from networks import STEPPED, layered

import encogpy as eg

ROWS = np.random.default_rng(0).integers(0, 2, (40, 5)).astype(float)


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def misaligned(array):
    copy = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), 1)
    copy[:] = array
    return copy


FORMS = {
    "list": lambda a: a.tolist(),
    "tuples": lambda a: [tuple(row) for row in a],
    "integer": lambda a: a.astype(int),
    "boolean": lambda a: a.astype(bool),
    "object": lambda a: a.astype(object),
    "float32": lambda a: a.astype("float32"),
    "big-endian": lambda a: a.astype(">f8"),
    "read-only": read_only,
    "misaligned": misaligned,
    "fortran": np.asfortranarray,
    "strided": lambda a: a.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
}


@pytest.mark.parametrize("form", FORMS)
def test_any_kind_of_array_works(backend, dtype, form):
    def outcome(convert):
        network = layered(5, 4, 3, dtype=dtype)
        inputs = convert(ROWS)
        eg.ResilientPropagation(network, inputs, convert(ROWS[:, :3])).run(3)
        assert np.array_equal(inputs, ROWS)
        return np.vstack([network.compute(inputs), network.compute(inputs[3])])

    result = outcome(FORMS[form])
    assert result.dtype == dtype
    np.testing.assert_allclose(result, outcome(np.copy), rtol=1e-5)


def test_no_rows_give_no_outputs(backend):
    assert layered(5, 3).compute(np.empty((0, 5))).shape == (0, 3)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([1.0, 2.0], "must have 5 values, got 2"),
        (np.ones(6), "must have 5 values, got 6"),
        (ROWS.T, r"rows of 5 values, got shape \(5, 40\).*transpose"),
        (np.ones((2, 2, 5)), "rows of 5 values"),
        ([[1] * 5, [1] * 4], "same length"),
        (list("abcde"), "got text"),
        ([1, 2, None, 4, 5], "got None"),
        (np.ones(5, complex), "real numbers"),
        (np.ma.masked_equal(np.arange(5.0), 2), "masked"),
    ],
)
def test_compute_names_what_is_wrong(backend, inputs, message):
    with pytest.raises((ValueError, TypeError), match=message):
        layered(5, 3).compute(inputs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"inputs": [[1, 2, 3]] * 2}, r"inputs must have rows of 2 values, got shape \(2, 3\)"),
        ({"ideals": [[1, 0]] * 2}, "ideals must have rows of 1 values"),
        ({"ideals": [1, 0, 1]}, "inputs have 2 rows, but ideals have 3"),
        ({"inputs": [], "ideals": []}, "no rows"),
        ({"inputs": [[0, 0], [0, np.nan]]}, r"inputs\[1, 1\] is nan"),
        ({"ideals": [np.inf, 0]}, r"ideals\[0, 0\] is inf"),
        ({"inputs": [[0, 1e39], [0, 0]]}, "too large for float32"),
        ({"row_weights": [1, -1]}, "negative"),
        ({"row_weights": [0, 0]}, "all zero"),
        ({"row_weights": [1]}, r"shape \(2,\)"),
        ({"loss": "hinge"}, "squared_error, cross_entropy"),
        ({"loss": "cross_entropy", "ideals": [-1, 1]}, "from 0 to 1"),
        ({"variant": "qrprop"}, "irprop"),
        ({"initial_step": 0}, "above 0"),
    ],
)
def test_a_trainer_names_what_is_wrong(backend, change, message):
    network = layered(2, 3, 1, dtype="float32")
    before = network.weights.copy()
    arguments = {"inputs": [[0, 0], [1, 1]], "ideals": [0, 1]} | change
    with pytest.raises(ValueError, match=message):
        eg.ResilientPropagation(network, **arguments)
    assert np.array_equal(network.weights, before)


@pytest.mark.parametrize("activation", STEPPED, ids=str)
def test_gradient_training_needs_derivatives(activation):
    with pytest.raises(ValueError, match=r"Activation.* has no derivative"):
        eg.ResilientPropagation(layered(2, 3, 1, activation=activation), [[0, 0]], [[0]])


def test_outputs_that_cannot_learn_the_loss_are_refused():
    with pytest.raises(ValueError, match="softmax or sigmoid"):
        eg.ResilientPropagation(layered(1, 1, output="tanh"), [0], [0], loss="cross_entropy")
    with pytest.raises(ValueError, match="always 1"):
        eg.ResilientPropagation(layered(1, 1, output="softmax"), [0], [0])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda net: net.reset("nguyen-widrow"), "seed must be .* got 'nguyen-widrow'"),
        (lambda net: eg.Adam(net, ROWS, ROWS[:, :3], seed=-1), "seed must be .* got -1"),
        (lambda net: eg.Adam(net, ROWS, np.arange(40) % 3), r"np.eye\(3\)\[classes\]"),
        (lambda net: eg.Adam(net, ROWS, ROWS[:, :3]).run(callback=[print, 3]), "callback must"),
        (lambda net: eg.forecast(ROWS, net, 3), "must be a BasicNetwork, got ndarray"),
        (lambda net: eg.place_centers(ROWS, net), "must be a BasicNetwork, got ndarray"),
    ],
)
def test_usual_mistakes_are_named_before_any_weight_changes(mistake, message):
    network = layered(5, 3)
    with pytest.raises((TypeError, ValueError), match=message):
        mistake(network)
    assert np.array_equal(network.weights, layered(5, 3).weights)


def test_an_integer_too_large_for_a_float_is_refused():
    network = layered(1, 1)
    for call in (
        lambda: network.compute([10**400]),
        lambda: eg.LBFGS(network, [1], [-(10**400)]),
        lambda: setattr(network, "weights", 10**400),
        lambda: eg.windows([1, 10**400], 1),
        lambda: eg.ZScoreScaler().fit([1, 10**400]),
        lambda: eg.LinearScaler(0, 10**400),
        lambda: eg.HavLogScaler(10**400),
        lambda: eg.OneHotEncoder("ab").inverse([1, 10**400]),
        lambda: eg.metrics.rmse([1], [10**400]),
        lambda: eg.fit([[1], [10**400]], [1, 2]),
    ):
        with pytest.raises(ValueError, match="too large for a float"):
            call()
