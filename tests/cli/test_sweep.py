import numpy as np
import pytest
from matplotlib import image

import encogpy as eg

COMMAND = "sweep penguins.csv --target species --ignore year --repeats 2 --target-error 0.1"


def test_the_table_and_the_json_hold_the_librarys_results(run):
    lists = "--hidden 2,4-3 --hidden 5 --train-fraction 0.5"
    expected = eg.sweep(
        "penguins.csv", target="species", ignore="year", repeats=2, target_error=0.1,
        hidden=[2, (4, 3), 5], train_fraction=0.5,
    ).trials  # fmt: skip
    trials = run.json(f"{COMMAND} {lists}")["trials"]
    assert [(t["epochs"], t["scores"]) for t in trials] == [(t.epochs, t.scores) for t in expected]
    row = run.output(f"{COMMAND} {lists} --plot sweep.png").splitlines()[-2].split()
    epochs, score = np.ceil(np.mean(expected[1].epochs)), np.mean(expected[1].scores)
    assert row[:7] == ["4-3", "tanh", "0.1", "0.5", "2/2", f"{epochs:.0f}", f"{score:.1%}"]
    assert image.imread("sweep.png").std() > 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--hidden 4,x", "--hidden takes values such as"),
        ("--learning-rate 0.1;1", "--learning-rate takes"),
        ("--train-fraction 50", "below 1"),
        ("--trainer lbfgs --learning-rate 1", "--trainer backprop"),
        ("--trainer newton", "one of rprop"),
        ("--plot penguins.csv", "would overwrite"),
    ],
)
def test_an_error_is_one_line(run, options, message):
    assert message in run.error(f"{COMMAND} {options}")


def test_divergence_is_one_line_in_train_and_a_row_in_a_sweep(run, caplog):
    options = "penguins.csv --target body_mass_g --trainer backprop --learning-rate 1000"
    assert "diverged" in run.error(f"train {options}")
    assert run.output(f"sweep {options},2000 --repeats 1").split()[-1] == "diverged"
    assert not caplog.records
