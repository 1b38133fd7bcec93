"""Slices, look-ups, products and dropout as parts of a network."""

import pickle

import numpy as np
import pytest
from operation_cases import DELAYED, OPERATION_NAMES, gated, lookup_alone, network_with

import encogpy as eg

every_operation = pytest.mark.parametrize("name", OPERATION_NAMES)


@every_operation
def test_copies_are_whole_and_independent(name):
    network = network_with(name, 3, **DELAYED[1])
    rows = np.random.default_rng(0).normal(size=(6, network.input_count))
    expected, copies = network.compute(rows), [network.clone(), pickle.loads(pickle.dumps(network))]
    network.weights = 0
    for each in copies:
        assert repr(each) == repr(network)
        np.testing.assert_allclose([each.compute(row) for row in rows], expected, 0, 1e-13)


@every_operation
@pytest.mark.parametrize("randomizer", ["xavier", "nguyen-widrow", "uniform", "gaussian"])
def test_every_randomizer_draws_all_the_weights(name, randomizer):
    network = network_with(name, 3, link="later")
    network.weights[~network.frozen] = np.nan
    network.reset(0, randomizer)
    assert np.isfinite(network.weights).all()


def test_printing_shows_the_settings():
    assert repr(lookup_alone([3, 2], 4)).endswith("0 -> 1: lookup, table_sizes=(3, 2)")
    assert repr(lookup_alone([2] * 500, 1)).endswith("2, 2, ...)")
    layer = eg.BasicLayer(2)
    assert repr(eg.DropoutSynapse(layer, layer)) == f"DropoutSynapse({layer}, {layer}, rate=0.1)"


def test_a_table_keeps_its_columns_when_its_target_grows():
    network = lookup_alone([3, 2], 4)
    before = network.compute([1, 0.5])
    network.get_layer("OUTPUT").neuron_count = 6
    np.testing.assert_array_equal(network.compute([1, 0.5])[:4], before)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("slice", "a source of at least 6"),
        ("lookup", "one for each table"),
        ("dropout", "equal size"),
        ("product", "equal size"),
    ],
)
def test_a_source_of_the_wrong_size_is_refused_until_it_is_put_right(name, message):
    network = network_with(name, 3)
    synapse = network.structure.incoming(network.get_layer("TARGET"))[0]
    size, synapse.from_layer.neuron_count = synapse.from_neuron_count, 2
    for compute, width in (network.compute, network.input_count), (synapse.compute, 2):
        with pytest.raises(ValueError, match=message):
            compute(np.zeros(width))
    synapse.from_layer.neuron_count = size
    assert network.compute(np.zeros(network.input_count)).shape == (2,)


def test_a_product_needs_just_two_one_to_one_synapses():
    network = gated(np.random.default_rng(0), "float64")
    network.get_layer("INPUT").add_next(network.structure.layers[5])
    with pytest.raises(ValueError, match="two one-to-one synapses"):
        network.compute(np.zeros(5))


@pytest.mark.parametrize("sizes", [2, np.int8(2), [2, 2], np.array([2, 2])])
def test_table_sizes_may_be_one_or_many(sizes):
    assert repr(eg.LookupSynapse(eg.BasicLayer(2), eg.BasicLayer(1), sizes).table_sizes) == "(2, 2)"


@pytest.mark.parametrize("sizes", [0, 1.5, True, None, "22", [2], [2, 0], [2, 1.0], [2, 2**24]])
def test_wrong_table_sizes_are_refused(sizes):
    with pytest.raises((ValueError, TypeError), match="table"):
        eg.LookupSynapse(eg.BasicLayer(2), eg.BasicLayer(1), sizes)


def test_a_synapse_with_settings_cannot_be_made_by_name():
    with pytest.raises(ValueError, match="pass it to add_synapse"):
        eg.BasicLayer(2).add_next(eg.BasicLayer(2), eg.SynapseType.LOOKUP)
