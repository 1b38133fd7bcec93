"""evaluate, info and map."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from operation_cases import lookup_alone
from sklearn.metrics import precision_recall_fscore_support

import encogpy as eg
from encogpy.model.mapping import map_table


def column(path, name):
    with open(path, newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


def test_evaluate_agrees_with_scikit_learn(run, species):
    Path("mixed.csv").write_text(Path("penguins.csv").read_text().replace("Gentoo", "Adelie", 30))
    actual, predicted = column("mixed.csv", "species"), species.predict("mixed.csv")
    precision, recall, _, rows = precision_recall_fscore_support(actual, predicted)
    result = run.json("evaluate species.egz mixed.csv")
    assert result["accuracy"] == pytest.approx(np.mean(predicted == actual))
    found = [[each[key] for each in result["classes"]] for key in ("precision", "recall", "rows")]
    np.testing.assert_allclose(found, [precision, recall, rows])
    lines = [line.split() for line in run.output("evaluate species.egz mixed.csv").splitlines()]
    assert ["Gentoo", "94", f"{recall[2]:.1%}", f"{precision[2]:.1%}"] in lines
    assert ["Adelie", *map(str, result["confusion"]["counts"][0])] in lines


def test_evaluate_a_class_with_no_rows(run, species):
    Path("few.csv").write_text("".join(Path("penguins.csv").read_text().splitlines(True)[:3]))
    gentoo = run.json("evaluate species.egz few.csv")["classes"][2]
    assert gentoo == {"label": "Gentoo", "rows": 0, "recall": None, "precision": None}


def test_info_on_the_installation(run):
    assert run.json("info").items() >= ({"version": eg.__version__} | eg.backend_info()).items()
    assert eg.backend_info()["backend"] in run.output("info")


def test_info_on_a_model(run, species):
    result = run.json("info species.egz")
    assert (result["kind"], result["classes"]) == ("model", ["Adelie", "Chinstrap", "Gentoo"])
    assert result["network"]["weights"] == 12 * 4 + 5 * 3
    assert "classification of species" in run.output("info species.egz")


def test_info_on_a_network_shows_its_text_as_text(run):
    network = eg.ElmanPattern(input_count=1, hidden=2, output_count=1).generate(seed=0)
    network.structure.layers[1].name = "[/b]\x1b[2J"
    network.set_property("\x07", ":smile:")
    eg.save(network, "elman.egz")
    out = run.output("info elman.egz")
    assert all(text in out for text in (r"[/b]\x1b[2J", r"\x07 = :smile:", "1 (one_to_one)"))
    assert len(run.json("info elman.egz")["network"]["synapses"]) == 4


def test_info_gives_the_settings_of_synapses(run):
    eg.save(lookup_alone([3, 2], 4), "tables.egz")
    assert "0 (lookup)" in run.output("info tables.egz")
    [synapse] = run.json("info tables.egz")["network"]["synapses"]
    assert synapse == {"from": 0, "to": 1, "type": "lookup", "table_sizes": [3, 2]}


def test_a_map_sets_the_species_apart(run):
    result = run.json("map penguins.csv --label species --shape 4x6 --out units.csv")
    units, names = np.array(result["units"]), np.array(column("penguins.csv", "species"))
    assert not any(name.startswith("species") for name in result["inputs"])
    assert np.ravel(result["hits"]).tolist() == np.bincount(units, minlength=24).tolist()
    commonest = [np.unique(names[units == u], return_counts=True)[1].max() for u in set(units)]
    assert result["purity"] == pytest.approx(sum(commonest) / 344)
    assert result["purity"] > 0.85
    rows, columns = (np.array(column("units.csv", n), int) for n in ("map_row", "map_column"))
    assert (6 * rows + columns).tolist() == result["units"]
    distances = np.array(column("units.csv", "distance"), float)
    assert distances.mean() == pytest.approx(result["quantization_error"])


def test_a_map_prints_its_hits(run):
    command = "map penguins.csv --shape 2x3 --topology rectangular --ignore year"
    out = run.output(command)
    grid = [[int(cell.replace(".", "0")) for cell in row.split()] for row in out.splitlines()[-2:]]
    assert grid == run.json(command)["hits"]
    assert "year (as asked)" in out


def test_a_maps_missing_numbers_move_nothing_and_its_planes_have_units(run):
    Path("gaps.csv").write_text("a,b,c\n" + "0.5,100,x\n9.5,300,y\n9.5,,y\n" * 9 + ",,z\n")
    found = map_table(eg.read_table("gaps.csv"), label="c", shape=(1, 9))
    logic = found.network.logic
    winners = logic.winner(found.rows[:3])
    np.testing.assert_allclose(
        found.inverse(logic.codebook)[winners, 1], [100, 300, 300], rtol=0.05
    )
    assert found.notes == ["placed 1 row with no values at the mean, starting at line 29"]


def test_a_truth_table_is_told_how_to_train_on_every_row(run):
    Path("xor.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert "--test-fraction 0" in run.json("train xor.csv")["notes"][-1]
    whole = run.json("train xor.csv --test-fraction 0")
    assert (whole["notes"], whole["train"]["accuracy"]) == ([], 1)


def test_a_zipped_table_is_recognised(run):
    shutil.make_archive("penguins", "zip", base_dir="penguins.csv")
    assert "unzip it first" in run.error("train penguins.zip")
