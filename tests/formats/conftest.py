import ctypes
import shutil
import subprocess

import pytest
from saved_cases import call

import encogpy as eg

FLAGS = (
    "-std=c99 -O2 -pipe -pedantic -Wall -Wextra -Wshadow -Wdouble-promotion -Werror -shared -fPIC"
)


@pytest.fixture
def load_text(tmp_path):
    """Loads a string as the content of a file with that suffix."""

    def load(text, suffix=".eg", encoding="utf-8"):
        (path := tmp_path / f"given{suffix}").write_bytes(text.encode(encoding))
        return eg.load(path)

    return load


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


@pytest.fixture(params=["onnx", "c"])
def exported(request):
    """Computes rows with a network's export."""
    if request.param == "onnx":
        start = request.getfixturevalue("session")
        return lambda network, rows: start(network).run(["outputs"], {"inputs": rows})[0]
    build = request.getfixturevalue("library")
    return lambda network, rows: call(build(network).net_predict, rows, network.output_count)[0]
