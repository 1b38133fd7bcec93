from ctypes import CDLL, POINTER, c_char_p, c_double, c_float, c_int, c_uint, c_void_p
from ctypes.util import find_library

import numpy as np
import pytest
from saved_cases import REFERENCE, edited, recorded

import encogpy as eg

SCALED = "fann/symmetric-steepness-scaled.net"
FUNCTIONS = [code for code in range(18) if code != 9]


@pytest.mark.parametrize("name", ["standard-sigmoid", "shortcut", "sparse"])
def test_reference_files_compute_what_fann_did(name, backend):
    case = recorded(file := REFERENCE / "fann" / f"{name}.net")
    np.testing.assert_allclose(eg.load(file).compute(case["inputs"]), case["outputs"], 0, 1e-5)


def test_scaling_makes_a_model(tmp_path):
    case, model = recorded(REFERENCE / SCALED), eg.load(REFERENCE / SCALED)
    bare = model.network.compute(case["scaled_inputs"])
    np.testing.assert_allclose(bare, case["scaled_outputs"], 0, 1e-5)
    eg.save(model, tmp_path / "model.egz")
    for each in (model, eg.load(tmp_path / "model.egz")):
        np.testing.assert_allclose(each.predict(case["inputs"]), case["outputs"], 1e-5, 1e-5)
        assert str(each) == "Task        regression (read from a FANN file)\nNetwork     4-6-3-2"


def test_training_keeps_a_network_sparse():
    network = eg.load(REFERENCE / "fann/sparse.net")
    connections = np.count_nonzero(network.weights)
    assert connections == np.count_nonzero(~network.frozen) == 47
    rng = np.random.default_rng(0)
    eg.ResilientPropagation(network, rng.random((9, 6)), rng.random((9, 3))).run(5)
    assert np.count_nonzero(network.weights) == connections


def test_unknown_settings_are_passed_over(load_text):
    text = edited("fann/sparse.net", ("learning_rate", "sarprop_temperature=0,015\nadam_beta1"))
    expected = eg.load(REFERENCE / "fann/sparse.net").weights.tolist()
    assert load_text(text.replace("\n", "\r\n"), ".net").weights.tolist() == expected


@pytest.fixture(scope="module")
def fann():
    """Calls a function of the real library, in double precision."""
    if not (name := find_library("doublefann")):
        pytest.skip("FANN is not installed")
    library = CDLL(name)

    def call(function, *arguments, result=None):
        kinds = {int: c_int, float: c_double, bytes: c_char_p}
        function = getattr(library, f"fann_{function}")
        function.restype = result
        return function(*(kinds.get(type(each), lambda x: x)(each) for each in arguments))

    return call


@pytest.mark.parametrize("seed", range(51))
def test_random_networks_compute_as_in_the_real_library(seed, fann, tmp_path):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 5, rng.integers(2, 5)).tolist()
    kind, rate = [("standard", []), ("shortcut", []), ("sparse", [c_float(0.6)])][seed % 3]
    layout = *rate, len(sizes), (c_uint * len(sizes))(*sizes)
    net = c_void_p(fann(f"create_{kind}_array", *layout, result=c_void_p))
    for layer, size in enumerate(sizes[1:], 1):
        for neuron in range(size):
            code = FUNCTIONS[seed % 17] if rng.random() < 0.7 else int(rng.choice(FUNCTIONS))
            fann("set_activation_function", net, code, layer, neuron)
            steepness = rng.choice([0.25, 1, 40], p=[0.45, 0.45, 0.1]).item()
            fann("set_activation_steepness", net, steepness, layer, neuron)
    for source, target in np.ndindex(*[sum(sizes) + len(sizes)] * 2):
        fann("set_weight", net, source, target, rng.normal())
    fann("save", net, bytes(path := tmp_path / "made.net"))
    # The large rows reach the bound that FANN puts on every sum.
    rows = rng.normal(size=(30, sizes[0])) * np.repeat([1, 3, 500], 10)[:, None]
    expected = [
        fann("run", net, (c_double * len(row))(*row), result=POINTER(c_double))[: sizes[-1]]
        for row in rows
    ]
    fann("destroy", net)
    np.testing.assert_allclose(eg.load(path).compute(rows), expected, 1e-5, 1e-5)


def test_fanns_default_stepwise_function_can_be_trained(load_text):
    text = edited("fann/standard-sigmoid.net").replace(", 3, 5.0", ", 4, 5.0")
    network, rows = load_text(text, ".net"), np.random.default_rng(0).normal(size=(20, 3))
    errors = eg.ResilientPropagation(network, rows, rows[:, :2] > 0).run(50).errors
    assert errors[-1] < errors[0] / 5


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("fann/sparse.net", "FANN_FLO_2.1", "FANN_FIX_2.0", "fixed point"),
        ("fann/sparse.net", "FANN_FLO_2.1", "FANN_FLO_1.1", "only FANN_FLO_2.x"),
        ("fann/sparse.net", "(4, 3, 5", "(4, 9, 5", "number 9"),
        ("fann/sparse.net", "(4, 3, 5", "(4, 3, -5", "steepness must be positive"),
        ("fann/sparse.net", "(4, 3, 5", "(2000000000, 3, 5", "at most 16,777,216"),
        ("fann/sparse.net", "layer_sizes=7", "layer_sizes=9999999", "list 10,000,012 neurons"),
        ("fann/sparse.net", "weight)=(6,", "weight)=(9,", "earlier layer"),
        ("fann/shortcut.net", "weight)=(0,", "weight)=(1,", "not all in order"),
        (SCALED, "deviation_in=2.499976", "deviation_in=0.000000", "constant column"),
    ],
)
def test_what_cannot_be_loaded_is_explained(name, old, new, message, load_text):
    with pytest.raises(eg.FormatError, match=message):
        load_text(edited(name, (old, new)), ".net")
