import numpy as np
import pytest
from encog_cases import activation_of, cases
from networks import DIFFERENTIABLE, STEPPED, XOR_IDEALS, XOR_INPUTS, assert_close, layered

import encogpy as eg


def applying(activation, size, dtype="float64"):
    """A network that does nothing but apply the activation."""
    network = eg.BasicNetwork(dtype=dtype)
    network.add_layer(eg.BasicLayer(size))
    network.add_layer(eg.BasicLayer(size, activation, has_threshold=False), "one_to_one")
    return network


@pytest.mark.parametrize("case", cases("activations"), ids=lambda case: case["activation"]["name"])
def test_values_and_derivatives_are_encogs(backend, case):
    z = np.array(case["z"], float)
    network = applying(activation_of(case["activation"]), len(z))
    np.testing.assert_allclose(network.compute(z), case["value"], rtol=0, atol=1e-12)
    np.testing.assert_allclose(network.compute([z] * 9)[8], case["value"], rtol=0, atol=1e-12)
    if "derivative" in case:
        activation = network.get_layer("OUTPUT").activation
        slopes = activation.derivative(z, activation(z))
        np.testing.assert_allclose(slopes, case["derivative"], rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("activation", "z", "expected"),
    [
        (eg.ActivationRamp(2, -2, 1, 0), [-3, 1, 3], [0, 0.75, 1]),
        (eg.ActivationReLU(1, -2), [0.5, 1, 1.5], [-2, -2, 1.5]),
        ("softmax", [950, 960, -1e4], [1 / (1 + np.e**10), 1 / (1 + np.e**-10), 0]),
        ("competitive", [0, 0, -1], [1, 0, 0]),
        ("competitive", [-3, -2, -2], [0, 1, 0]),
        (eg.ActivationCompetitive(2), [1, -1, -5], [0.5, 0.5, 0]),
        (eg.ActivationCompetitive(9), [1, 2, 5], [1 / 8, 2 / 8, 5 / 8]),
        ("sigmoid", [-np.inf, -1e4, np.inf], [0, 0, 1]),
        ("tanh", [-np.inf, 0, 1e30], [-1, 0, 1]),
        ("elliott_symmetric", [-np.inf, 0, np.inf], [-1, 0, 1]),
        ("smooth_relu", [-1e4, 0, 1e4], [0, np.log(2), 1e4]),
    ],
)
def test_hard_cases(backend, dtype, activation, z, expected):
    network = applying(activation, 3, dtype)
    np.testing.assert_allclose(network.compute(z), expected, rtol=1e-6)
    np.testing.assert_allclose(network.compute([z] * 20), [expected] * 20, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "exact", "ulps"),
    [("tanh", np.tanh, 5), ("sigmoid", lambda z: 1 / (1 + np.exp(-z)), 4)],
)
def test_within_a_few_units_in_the_last_place(compiled, dtype, name, exact, ulps):
    rng = np.random.default_rng(0)
    sizes = np.concatenate([10 ** rng.uniform(-25, 1.9, 50_000), rng.uniform(0, 3, 50_000)])
    z = (sizes * rng.choice([-1, 1], sizes.size)).astype(dtype)
    ours = applying(name, 1, dtype).compute(z[:, None])[:, 0]
    errors = np.abs(ours - exact(z.astype(np.longdouble))) / np.spacing(np.abs(ours))
    assert errors.max() <= ulps


@pytest.mark.parametrize("activation", DIFFERENTIABLE + STEPPED, ids=str)
def test_backends_agree_and_keep_nan_in_its_row(compiled, dtype, activation):
    rows = np.random.default_rng(1).normal(1, 3, (70, 19)).astype(dtype)
    rows[5, 3] = np.nan
    network = applying(activation, 19, dtype)
    ours, one_row = network.compute(rows), network.compute(rows[5])
    eg.set_backend("numpy")
    theirs = network.compute(rows)
    assert np.isnan([ours[5, 3], one_row[3], theirs[5, 3]]).all()
    assert np.array_equal(np.isnan(ours), np.isnan(theirs))
    assert_close(np.delete(ours, 5, 0), np.delete(theirs, 5, 0), dtype)


class Swish(eg.Activation):
    def __call__(self, z):
        return z / (1 + np.exp(-z))

    def derivative(self, z, a):
        logistic = 1 / (1 + np.exp(-z))
        return a + logistic * (1 - a)


def test_an_activation_written_in_python_trains(backend):
    network = layered(2, 6, 1, activation=Swish())
    history = eg.ResilientPropagation(network, XOR_INPUTS, XOR_IDEALS).run(500, 1e-4)
    assert history.stop_reason == "target_error"


def test_a_subclass_with_another_formula_is_not_run_as_its_parent(backend):
    class Doubled(eg.ActivationTANH):
        def __call__(self, z):
            return 2 * np.tanh(z)

    assert applying(Doubled(), 1).compute([1.0])[0] == 2 * np.tanh(1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: eg.ActivationGaussian(width=0),
        lambda: eg.ActivationRamp(threshold_high=0, threshold_low=1),
        lambda: eg.ActivationSigmoid(float("nan")),
        lambda: eg.ActivationCompetitive(0),
        lambda: eg.BasicLayer(2, "tan"),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(ValueError, match="must"):
        make()


def test_a_subclass_with_another_formula_has_not_its_parents_range():
    class Leaky(eg.ActivationReLU):
        def __call__(self, z):
            return np.where(z > 0, z, z / 10)

        def derivative(self, z, a):
            return np.where(z > 0, 1, 0.1)

    network = layered(1, 1, output=Leaky())
    eg.LBFGS(network, [-1, 1], [-3, -1]).run(50)
    np.testing.assert_allclose(network.weights, [10, -20], rtol=1e-6)


def test_an_activation_may_work_in_place():
    class Square(eg.Activation):
        def __call__(self, z):
            z *= z
            return z

        def derivative(self, z, a):
            return 2 * z

    network = layered(1, 1, output=Square())
    network.weights = [1, 0]
    assert network.jacobian([3.0]).item() == 6
