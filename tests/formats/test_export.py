"""The exports, run by ONNX Runtime and by a C compiler."""

import ctypes
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import saved_cases as cases
from networks import DIFFERENTIABLE, STEPPED, layered, random_graph

import encogpy as eg

FLAGS = (
    "-std=c99 -O2 -pipe -pedantic -Wall -Wextra -Wshadow -Wdouble-promotion -Werror -shared -fPIC"
)
TOLERANCES = {"float64": 1e-11, "float32": 1e-4}
FUNCTIONS = ["gaussian", "mexican_hat", "multiquadric", "inverse_multiquadric"]
TRICKY = ['*/ #include "x" /*', "??/", "a\\", '%s {0} $"; exit(1); "', "\u732b1"]


@pytest.fixture
def session(tmp_path, capfd):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")

    def start(model):
        eg.save(model, path := tmp_path / "model.onnx")
        onnx.checker.check_model(path, full_check=True)
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        started = runtime.InferenceSession(path, options)
        assert "not used by any node" not in capfd.readouterr().err
        return started

    return start


@pytest.fixture
def library(tmp_path):
    if not (compiler := shutil.which("cc")):
        pytest.skip("there is no C compiler")

    def build(model, name="net"):
        eg.save(model, source := tmp_path / f"{name}.c")
        target = tmp_path / "net.so"
        subprocess.run([compiler, *FLAGS.split(), source, "-o", target, "-lm"], check=True)
        return ctypes.CDLL(str(target))

    return build


def call(function, rows, width, *more):
    """The outputs for each row, and what each call returned."""
    outputs = np.empty((len(rows), width), rows.dtype)
    pairs = zip(rows, outputs, strict=True)
    return outputs, [function(row.ctypes, *more, output.ctypes) for row, output in pairs]


@pytest.fixture(params=["onnx", "c"])
def exported(request):
    """Computes rows with a network's export."""
    if request.param == "onnx":
        start = request.getfixturevalue("session")
        return lambda network, rows: start(network).run(["outputs"], {"inputs": rows})[0]
    build = request.getfixturevalue("library")
    return lambda network, rows: call(build(network).net_predict, rows, network.output_count)[0]


def assert_same(ours, theirs, dtype):
    np.testing.assert_allclose(ours, theirs, TOLERANCES[dtype], TOLERANCES[dtype])


def check(network, exported, rng, dtype):
    rows = rng.normal(size=(20, network.input_count)) * np.repeat([0, 1, 1, 30], 5)[:, None]
    rows = rows.astype(dtype)
    assert_same(exported(network, rows), network.compute(rows), dtype)


@pytest.mark.parametrize("make", [cases.activations, cases.cpn])
def test_every_activation(make, exported, dtype):
    rng = np.random.default_rng(0)
    check(make(rng, dtype), exported, rng, dtype)


def test_an_exp_output(exported, dtype):
    check(layered(2, 3, 2, output="exp", dtype=dtype), exported, np.random.default_rng(0), dtype)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_radial_basis_networks(function, exported, dtype):
    rng = np.random.default_rng(0)
    check(cases.radial(rng, dtype, function), exported, rng, dtype)


@pytest.mark.parametrize("seed", range(4))
def test_random_graphs(seed, exported, dtype):
    rng = np.random.default_rng(seed)
    network = random_graph(
        rng, rng.choice(DIFFERENTIABLE), rng.choice(DIFFERENTIABLE + STEPPED), dtype=dtype
    )
    check(network, exported, rng, dtype)


@pytest.mark.parametrize("name", ["elman_pattern", "jordan_textbook"])
def test_c_carries_a_context(name, library):
    case = cases.recorded(file := cases.REFERENCE / "encog/eg" / f"{name}.eg")
    network = eg.load(file)
    predict, context = library(network).net_predict, np.zeros(network.structure.context.size)
    outputs, _ = call(predict, np.array(case["inputs"]), network.output_count, context.ctypes)
    np.testing.assert_allclose(outputs, case["outputs"], 0, 1e-9)


def raw_table(rng):
    """New rows with a missing value of each kind, an unseen category and other spellings."""
    rows = cases.table(rng, 15)
    rows["size"][1] = rows["day"][2] = rows["colour"][3] = None
    rows["colour"][4:8] = "mauve", "RED", "Blue", "NA"
    days = np.array(rows["day"], "datetime64[D]") - np.datetime64("1970-01-01")
    return rows, rows | {"day": days / np.timedelta64(1, "D")}


def answers(model, rows):
    with pytest.warns(UserWarning, match="mauve|never empty"):
        predicted = model.predict(rows)
    if model.task == "regression":
        return predicted, None
    with pytest.warns(UserWarning, match="mauve|never empty"):
        return model.predict_proba(rows), predicted.tolist()


models = pytest.mark.parametrize("make", cases.MODELS)
options = pytest.mark.parametrize("option", cases.OPTIONS, ids=lambda each: each["encoding"])


@models
@options
def test_onnx_models_take_raw_rows(make, option, dtype, session):
    rng = np.random.default_rng(0)
    model, (rows, raw) = make(rng, dtype, **option), raw_table(rng)
    runner = session(model)
    names = {k: json.loads(v) for k, v in runner.get_modelmeta().custom_metadata_map.items()}
    feed = {
        "inputs": np.array([raw[name] for name in names["inputs"]], float).T,
        "categories": np.array([[x or "" for x in raw[name]] for name in names["categories"]]).T,
    }
    *labels, numbers = runner.run(None, feed)
    expected, predicted = answers(model, rows)
    assert_same(numbers, expected, dtype)
    assert [each.tolist() for each in labels] == ([predicted] if predicted else [])


def strings(library, name, count):
    return [each.decode() for each in (ctypes.c_char_p * count).in_dll(library, name)]


@models
@options
def test_c_models_take_raw_rows(make, option, dtype, library):
    rng = np.random.default_rng(0)
    model, (rows, raw) = make(rng, dtype, **option), raw_table(rng)
    built = library(model)
    built.net_category.restype = ctypes.c_double
    columns = [
        [x and built.net_category(i, x.encode()) for x in raw[name]]
        if name in ("colour", "grade")
        else raw[name]
        for i, name in enumerate(strings(built, "net_columns", len(model.features)))
    ]
    expected, predicted = answers(model, rows)
    numbers, results = call(built.net_predict, np.array(columns, float).T.copy(), expected.shape[1])
    assert_same(numbers, expected, dtype)
    if predicted:
        assert [strings(built, "net_labels", 3)[result] for result in results] == predicted


@pytest.mark.parametrize("labels", [[False, True], [3, 7], [0.5, 2.0], ["1", "\u732b"]])
def test_onnx_labels_keep_their_type(labels, session):
    x = np.linspace(-1, 1, 20)[:, None]
    model = eg.fit(
        x, [labels[int(each > 0)] for each in x[:, 0]], task="classification", **cases.BRIEFLY
    )
    [found] = session(model).run(["label"], {"inputs": x})
    assert repr(found.tolist()) == repr(model.predict(x).tolist())


def test_the_exports_say_which_spellings_they_know(session, library):
    model = eg.fit(["New York", "2"] * 5, [1.5, 2.5] * 5, task="regression", **cases.BRIEFLY)
    listed = json.loads(session(model).get_modelmeta().custom_metadata_map["spellings"])
    assert set(listed["0"]) == {"New York", "new york", "NEW YORK", "2"}
    category = library(model).net_category
    category.restype = ctypes.c_double
    assert [category(0, text) for text in (b"2", b"NEW YORK", b" New York", b"02")] == [
        0,
        1,
        -1,
        -1,
    ]


def test_tiny_values_keep_their_digits_through_havlog(session):
    x = np.linspace(-1, 1, 20)[:, None] * 1e-14
    model = eg.fit(x, x[:, 0] * 3, scaling="havlog", target_scaling="havlog", **cases.BRIEFLY)
    [found] = session(model).run(None, {"inputs": x})
    np.testing.assert_allclose(found[:, 0], model.predict(x), 1e-9)


def test_users_text_stays_text_in_c(library, tmp_path):
    rng = np.random.default_rng(0)
    table = {name: rng.choice(TRICKY, 50).tolist() for name in TRICKY}
    model = eg.fit(table, **cases.BRIEFLY)
    built = library(model, "9 lives*")
    assert strings(built, "model_9_lives__columns", 4) == TRICKY[:4]
    assert strings(built, "model_9_lives__labels", 5) == sorted(TRICKY)
    code = re.sub(r'"[^"\n]*"', "", (tmp_path / "9 lives*.c").read_text("ascii"))
    assert re.findall(r"#include.*|exit|alloc", code) == ["#include <math.h>"]


@pytest.mark.parametrize("suffix", [".onnx", ".c"])
def test_what_cannot_be_exported_is_refused_by_name(suffix, tmp_path):
    pytest.importorskip("onnx")
    rng, diverged = np.random.default_rng(0), layered(1, 1)
    diverged.weights[0] = np.inf
    refused = {make: make.__name__ + "Logic" for make in (cases.som, *cases.MEMORIES)}
    refused[lambda *_: diverged] = "finite"
    if suffix == ".onnx":
        refused[cases.elman] = "ContextLayer"
    for make, name in refused.items():
        with pytest.raises(eg.FormatError, match=f"(?i){name}"):
            eg.save(make(rng, "float64"), tmp_path / f"model{suffix}")
    assert not list(tmp_path.iterdir())


def test_formats_load_on_first_use_and_onnx_names_its_extra(tmp_path):
    code = """
import sys, encogpy as eg
assert not {"msgspec", "onnx", "zipfile", "xml", "encogpy.formats.text"} & set(sys.modules)
sys.modules["onnx"] = None
eg.save(eg.BasicNetwork(), sys.argv[1])"""
    run = subprocess.run([sys.executable, "-c", code, tmp_path / "a.onnx"], capture_output=True)
    assert b"pip install 'encogpy[onnx]'" in run.stderr
