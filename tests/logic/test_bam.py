import pickle

import encog_cases
import numpy as np
import pytest

import encogpy as eg

CASE = encog_cases.load("bam")


def from_pattern(dtype="float64"):
    return eg.BAMPattern(f1_count=16, f2_count=10).generate(dtype=dtype)


def by_hand(dtype="float64", counts=(16, 10)):
    network = eg.BasicNetwork(eg.BAMLogic(), dtype)
    f1, f2 = map(eg.BasicLayer, counts)
    network.tag_layer("F1", f1)
    network.tag_layer("F2", f2)
    f1.add_next(f2)
    f2.add_next(f1)
    return network


@pytest.mark.parametrize("make", [from_pattern, by_hand])
def test_as_in_encog(backend, dtype, make):
    logic = make(dtype).logic
    for pair in zip(CASE["f1_patterns"], CASE["f2_patterns"], strict=True):
        logic.add_pattern(*pair)
    forward, back = logic.synapses
    assert forward.weights.tolist() == back.weights.T.tolist() == CASE["weights"]
    for each in CASE["recalls"]:
        f1, f2, _, stable = logic.recall(each["f1"], each["f2"])
        assert (f1.tolist(), f2.tolist(), stable) == (each["f1_result"], each["f2_result"], True)


def test_recall_from_either_side(backend):
    rng = np.random.default_rng(0)
    left, right = rng.choice([-1, 1], (4, 150)), rng.choice([-1, 1], (4, 70))
    network = eg.BAMPattern(f1_count=150, f2_count=70).generate()
    assert set(network.tags) == {"F1", "F2"}
    network.logic.add_pattern(left, right > 0)
    before = pickle.dumps(network)
    assert (network.compute(left * rng.choice([1, -1], left.shape, p=[0.8, 0.2])) == right).all()
    found = network.logic.recall(f2=right * rng.choice([1, -1], right.shape, p=[0.85, 0.15]))
    assert (found.f1 == left).all()
    assert (found.f2 == right).all()
    assert pickle.dumps(network) == before


def test_both_sides_end_stable_and_ties_keep_their_value(backend, dtype):
    rng = np.random.default_rng(0)
    logic = by_hand(dtype, (8, 6)).logic
    weights = rng.integers(-1, 2, (8, 6))
    logic.synapses[0].weights, logic.synapses[1].weights = weights / 10, weights.T / 10
    left, right = rng.choice([-1, 1], (200, 8)), rng.choice([-1, 1], (200, 6))
    found = logic.recall(left, right)
    for _ in range(20):
        right = np.where(left @ weights == 0, right, np.sign(left @ weights))
        left = np.where(right @ weights.T == 0, left, np.sign(right @ weights.T))
    assert (found.f1 == left).all()
    assert (found.f2 == right).all()
    assert found.stable.all()


def test_the_cycle_limit_is_told(backend):
    network = eg.BAMPattern(f1_count=1, f2_count=1).generate()
    network.weights = [1, -1]
    assert network.logic.recall([1], max_cycles=5)[2:] == (5, False)
    with pytest.raises(ValueError, match="still changing"):
        network.compute([1])
    with pytest.raises(ValueError, match="transpose"):
        network.logic.add_pattern([1], [1])


def test_bad_input_changes_nothing():
    network = from_pattern()
    for f1, f2, message in [
        ([1] * 16, [1] * 9, "f2 must have 10 values"),
        ([1] * 16, [0] * 10, "only -1 and 1"),
        ([[1] * 16] * 2, [[1] * 10] * 3, "a row for each pair"),
    ]:
        for call in network.logic.add_pattern, network.logic.recall:
            with pytest.raises(ValueError, match=message):
                call(f1, f2)
    with pytest.raises(TypeError, match="both f1 and f2"):
        network.logic.add_pattern([1] * 16, None)
    with pytest.raises(ValueError, match="give a pattern"):
        network.logic.recall()
    assert not network.weights.any()
    network.get_layer("F2").next.clear()
    with pytest.raises(ValueError, match="synapse into the layer tagged F1"):
        network.compute([1] * 16)
    network.remove_tag("F2")
    with pytest.raises(ValueError, match="no layer tagged 'F2'"):
        network.compute([1] * 16)
