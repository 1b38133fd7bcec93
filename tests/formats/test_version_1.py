"""Files of format version 1, which every release must open. They are never saved again."""

import numpy as np
import pytest
from saved_cases import REFERENCE, recorded

import encogpy as eg

NETWORKS = "feedforward graph activations elman jordan radial som cpn hopfield boltzmann bam art1"


def opened(name):
    path = REFERENCE / "egz" / f"{name}.egz"
    return eg.load(path), recorded(path)


@pytest.mark.parametrize("name", NETWORKS.split())
def test_networks(name, backend):
    network, case = opened(name)
    logic = network.logic
    assert (type(logic).__name__, network.properties) == (case["logic"], case["properties"])
    assert network.frozen.sum() == case["frozen"]
    # A machine's samples may change with the sampler, but its energies may not.
    compute = (
        logic.calculate_energy if name == "boltzmann" else getattr(logic, "advance", logic.compute)
    )
    tolerance = 1e-5 if network.dtype == np.float32 else 1e-12
    np.testing.assert_allclose(compute(case["inputs"]), case["outputs"], 0, tolerance)


def test_a_classifier():
    model, case = opened("classifier")
    np.testing.assert_allclose(model.predict_proba(case["inputs"]), case["outputs"], 0, 1e-10)
    assert model.predict(case["inputs"]).tolist() == case["labels"]
    assert model.report.rows == case["rows"]


def test_a_regression():
    model, case = opened("regressor")
    np.testing.assert_allclose(model.predict(case["inputs"]), case["outputs"], 1e-10)
    assert model.report.rows == case["rows"]
