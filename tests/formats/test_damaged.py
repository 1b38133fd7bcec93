"""The smallest case of each kind of fault that `python -m fuzz` has found."""

import numpy as np
import pytest
import saved_cases as cases
from networks import layered

import encogpy as eg


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("hopfield", "weights=0,2,", "weights=0,-1e308,"),
        ("boltzmann", "weights=0,-0.902,", "weights=0,-1e308,"),
        ("bam", "=10,7,2,", "=10,7,1e308,"),
    ],
)
def test_a_memory_that_could_not_run_is_refused_on_loading(name, old, new, load_text):
    with pytest.raises(eg.FormatError, match="sum to under 1e300"):
        load_text(cases.edited(f"encog/eg/{name}.eg", (old, new)))


def test_weights_that_overflow_on_being_written_are_refused(tmp_path):
    network = layered(1, 1, output=eg.ActivationSigmoid(1e308))
    network.weights = 5
    with pytest.raises(eg.FormatError, match="finite"):
        eg.save(network, tmp_path / "steep.eg")


def test_a_width_whose_square_overflows_is_exported_without_a_warning(tmp_path):
    network = cases.radial(np.random.default_rng(0), "float64", "gaussian")
    network.get_layer("RBF").widths = 1e200
    eg.save(network, tmp_path / "wide.c")
    assert "-0.0, -0.0, -0.0, -0.0" in (tmp_path / "wide.c").read_text()


def test_a_whole_number_that_no_float_holds_is_refused(tmp_path):
    network = cases.boltzmann(np.random.default_rng(0), "float64")
    network.set_property("RCYCLE", 10**400)
    with pytest.raises(eg.FormatError, match="too large"):
        eg.save(network, tmp_path / "long.eg")


def test_a_training_file_that_is_not_text_is_named(tmp_path):
    (path := tmp_path / "xor.train").write_bytes(b"\0\0\0\0")
    with pytest.raises(ValueError, match=r"xor\.train.* not text"):
        eg.read_fann_data(path)
