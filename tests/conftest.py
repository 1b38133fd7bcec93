import _thread
import gc
import os
import signal
import threading
from pathlib import Path

import pytest

import encogpy as eg
from encogpy.backends import available_backends

# A shell's background job starts with Ctrl-C ignored, and the tests that press it would hang.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of published data sets, which are not part of the repository."""
    folder = os.environ.get("ENCOGPY_DATA")
    if not folder:
        pytest.skip("ENCOGPY_DATA does not name the folder of published data sets")
    return Path(folder)


@pytest.fixture(autouse=True)
def _restore_settings():
    info = eg.backend_info()
    yield
    eg.set_backend(info["instruction_set"] or "numpy")
    eg.set_num_threads(info["threads"])


@pytest.fixture(params=available_backends())
def backend(request):
    """Runs a test on every backend that this machine has."""
    eg.set_backend(request.param)
    return request.param


@pytest.fixture(params=[name for name in available_backends() if name != "numpy"])
def compiled(request):
    """Runs a test on every instruction set that this machine has."""
    eg.set_backend(request.param)
    return request.param


@pytest.fixture(params=["float64", "float32"])
def dtype(request):
    return request.param


@pytest.fixture
def ctrl_c_after():
    """Presses Ctrl-C after some seconds.

    Python drops an exception that lands in a collector's callback, and hypothesis and JAX have one.
    """
    gc.disable()
    yield lambda seconds: threading.Timer(seconds, _thread.interrupt_main).start()
    gc.enable()


def pytest_sessionfinish(session):
    """With ENCOGPY_NO_SKIPS set, a missing data set, library or kernel fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    # scikit-learn's estimator checks skip, through unittest, those that do not apply.
    skipped = [
        each for each in reporter.stats.get("skipped", []) if "unittest" not in each.longrepr[0]
    ]
    if os.environ.get("ENCOGPY_NO_SKIPS") and skipped:
        reporter.write_line("\nENCOGPY_NO_SKIPS is set, but some tests were skipped", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
