import pickle
from fractions import Fraction

import encog_cases
import numpy as np
import pytest

import encogpy as eg

PROPERTIES = {"A1": 1, "B1": 1.5, "C1": 5, "D1": 0.9, "L": 3, "VIGILANCE": 0.9}


def from_pattern(inputs, categories, vigilance=0.9, dtype="float64"):
    pattern = eg.ART1Pattern(input_count=inputs, output_count=categories, vigilance=vigilance)
    return pattern.generate(dtype=dtype)


def by_hand(inputs, categories, vigilance=0.9, dtype="float64"):
    network = eg.BasicNetwork(eg.ART1Logic(), dtype)
    f1, f2 = eg.BasicLayer(inputs), eg.BasicLayer(categories)
    f1.add_next(f2)
    f2.add_next(f1)
    network.tag_layer("F1", f1)
    network.tag_layer("F2", f2)
    network.properties.update(PROPERTIES, VIGILANCE=vigilance)
    return network


def random_rows(count, width):
    rows = np.random.default_rng(0).random((count, width)) < 0.4
    return rows[rows.any(axis=1)]


@pytest.mark.parametrize("make", [from_pattern, by_hand])
@pytest.mark.parametrize("case", encog_cases.cases("art1"), ids=lambda case: str(case["f1"]))
def test_as_in_encog(backend, dtype, case, make):
    whole, single = (make(case["f1"], case["f2"], case["vigilance"], dtype) for _ in range(2))
    winners = [-1 if winner is None else winner for winner in case["winners"]]
    assert whole.logic.learn(case["inputs"]).tolist() == winners
    assert [single.logic.learn(row) for row in case["inputs"]] == winners
    for logic in whole.logic, single.logic:
        assert logic.top_down == pytest.approx(np.array(case["top_down"]), rel=1e-7)
        assert logic.bottom_up == pytest.approx(np.array(case["bottom_up"]), rel=1e-7)


def test_the_pattern_has_encogs_tags_properties_and_start():
    network = from_pattern(5, 3)
    assert network.properties == PROPERTIES
    assert network.get_tags(network.get_layer("INPUT")) == ["F1", "INPUT"]
    assert network.get_tags(network.get_layer("OUTPUT")) == ["F2", "OUTPUT"]
    assert network.logic.top_down == pytest.approx(0.5 / 0.9 + 0.2)
    assert network.logic.bottom_up == pytest.approx(3 / 7 - 0.1)


@pytest.mark.parametrize("inputs", [27, 28, 29, 1000])
def test_free_weights_are_positive_for_any_width(inputs):
    start = from_pattern(inputs, 2).logic.bottom_up
    assert ((start > 1e-3) & (start < 3 / (2 + inputs))).all()


def test_free_categories_keep_one_valid_weight_and_no_other():
    for written, expected in [(0.25, 0.25), (-0.05, 0.65), ([[0.1, 0.2], [0.3, 0.4]], 0.65)]:
        logic = from_pattern(2, 2).logic
        logic.bottom_up[:] = written
        assert logic.learn([1, 0]) == 0
        assert logic.bottom_up[1] == pytest.approx(expected)


def test_ties_go_to_the_lowest_category_despite_rounding(dtype):
    rows = random_rows(400, 20)
    logic = from_pattern(20, 40, 0.3, dtype).logic
    logic.learn(rows[:60])
    templates = logic.top_down[logic.used].astype(int)
    expected = []
    for row in rows:
        shared = (templates @ row).tolist()
        scores = [Fraction(s, 2 + int(t.sum())) for s, t in zip(shared, templates, strict=True)]
        passing = [j for j, s in enumerate(shared) if 10 * s >= 3 * row.sum()]
        expected.append(max(passing, key=scores.__getitem__, default=-1))
    assert logic.winner(rows).tolist() == expected


def test_asking_is_apart_from_learning():
    network, rows = by_hand(40, 30, 0.5), random_rows(25, 40)
    assert network.logic.winner(rows[0]) == -1
    for row in rows:
        assert network.logic.learn(row) == network.logic.winner(row) >= 0
    before = pickle.dumps(network)
    winners, outputs = network.logic.winner(rows), network.compute(rows)
    assert pickle.dumps(network) == before
    assert (outputs == np.eye(31)[winners, :30]).all()
    assert (network.compute(rows[-1]) == outputs[-1]).all()
    assert (pickle.loads(before).logic.winner(rows) == winners).all()


@pytest.mark.parametrize("vigilance", [0, 0.9])
def test_a_full_network_says_so_and_keeps_what_it_has(vigilance):
    network = from_pattern(3, 2, vigilance)
    logic = network.logic
    assert (logic.learn([1, 0, 0]), logic.is_full) == (0, False)
    assert (logic.learn([0, 1, 0]), logic.is_full) == (1, True)
    assert logic.learn([0, 0, 1]) == logic.NO_WINNER
    assert logic.top_down.tolist() == [[1, 0, 0], [0, 1, 0]]
    network.get_layer("F2").neuron_count = 3
    assert logic.learn([0, 0, 1]) == 2
    logic.clear()
    assert not logic.used.any()


def test_constants_that_start_the_templates_at_one():
    logic = eg.ART1Pattern(input_count=2, output_count=2, b1=1.8, d1=1).generate().logic
    assert not logic.used.any()
    assert logic.learn([[1, 1], [1, 1]]).tolist() == [0, 0]
    assert logic.used.tolist() == [True, False]


def test_bad_input_changes_nothing():
    network = from_pattern(3, 2)
    before = network.weights.copy()
    for rows, message in [
        ([[1, 0, 0], [0, 0, 0]], "row 1 is all zero"),
        ([0, 0, 0], "all zero"),
        ([1, 0], "3 values"),
        ([1, 2, 0], "only 0 and 1"),
    ]:
        for call in network.logic.learn, network.compute:
            with pytest.raises(ValueError, match=message):
                call(rows)
    for name, bad in {"A1": -1, "B1": 2, "C1": -1, "D1": 0, "L": 1, "VIGILANCE": 1.1}.items():
        del network.properties[name]
        with pytest.raises(ValueError, match=f"needs the property '{name}'"):
            network.logic.learn([1, 0, 0])
        network.set_property(name, bad)
        with pytest.raises(ValueError, match=f"the property {name} must be"):
            network.logic.learn([1, 0, 0])
        network.set_property(name, PROPERTIES[name])
    network.frozen[0] = True
    with pytest.raises(ValueError, match="frozen"):
        network.logic.learn([1, 0, 0])
    assert (network.weights == before).all()


def test_vigilance_can_be_changed_on_the_logic():
    network = eg.ART1Pattern(input_count=4, output_count=2).generate()
    network.logic.learn([1, 1, 0, 0])
    assert network.logic.winner([1, 1, 1, 0]) == -1
    network.logic.vigilance = 0.6
    assert network.logic.winner([1, 1, 1, 0]) == 0
    assert network.get_property("VIGILANCE") == 0.6


@pytest.mark.parametrize("inputs", [7, 64, 131])
def test_every_backend_sorts_alike_by_weights_that_were_written(compiled, inputs):
    rows, outcomes = random_rows(300, inputs), []
    for name in (compiled, "numpy"):
        eg.set_backend(name)
        logic = from_pattern(inputs, 30, 0.25).logic
        first = logic.learn(rows[:100])
        logic.bottom_up[:10] += np.random.default_rng(1).normal(size=(10, inputs)) / inputs
        asked, learned = logic.winner(rows), logic.learn(rows[100:])
        outcomes.append([first, asked, learned, logic.top_down, logic.bottom_up])
    assert all(map(np.array_equal, *outcomes))
