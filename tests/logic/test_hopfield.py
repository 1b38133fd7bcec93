import pickle
from itertools import product

import encog_cases
import numpy as np
import pytest

import encogpy as eg
from encogpy.base import chunks


def pixels(grid):
    return np.array([1 if mark == "O" else -1 for mark in "".join(grid)])


def storing(patterns, dtype="float64", **settings):
    network = eg.HopfieldPattern(neuron_count=len(patterns[0]), **settings).generate(dtype=dtype)
    for pattern in patterns:
        network.logic.add_pattern(pattern)
    return network


def random_patterns(count, width, seed=0):
    return np.random.default_rng(seed).choice([-1, 1], (count, width))


def by_hand(count, dtype="float64"):
    network = eg.BasicNetwork(eg.HopfieldLogic(), dtype)
    network.add_layer(layer := eg.BasicLayer(count, "bipolar"))
    layer.add_next(layer)
    return network


def check_recall(logic, recall, start, result, cycles):
    logic.current_state = start
    assert logic.calculate_energy() == recall["energy_before"]
    assert logic.run_until_stable(100) == cycles
    assert logic.is_stable
    assert logic.current_state.tolist() == list(result)
    assert logic.calculate_energy() == recall["energy_after"]


@pytest.mark.parametrize("update", ["sequential", "simultaneous"])
def test_the_five_pictures(backend, dtype, update):
    case = encog_cases.load("hopfield_book")
    logic = storing([pixels(grid) for grid in case["patterns"]], dtype, update=update).logic
    counts = [
        r["cycles_sequential" if update == "sequential" else "cycles"] for r in case["recalls"]
    ]
    assert counts == [1] * 5 + [2] * 5
    for recall, cycles in zip(case["recalls"], counts, strict=True):
        check_recall(logic, recall, pixels(recall["start"]), pixels(recall["result"]), cycles)


def test_sixteen_neurons_as_in_encog(backend, dtype):
    case = encog_cases.load("hopfield_small")
    network = storing(case["patterns"], dtype)
    assert network.logic.synapse.weights.tolist() == case["weights"]
    for recall in case["recalls"]:
        check_recall(network.logic, recall, recall["start"], recall["result"], recall["cycles"])
    starts, results = ([r[key] for r in case["recalls"]] for key in ("start", "result"))
    assert network.compute(starts).tolist() == results
    assert network.compute(np.asfortranarray(starts) > 0).tolist() == results
    assert network.compute(starts[0]).tolist() == results[0]
    assert network.compute(starts).dtype == dtype
    assert network.compute(np.empty((0, 16))).shape == (0, 16)
    assert network.logic.recall(starts).cycles.tolist() == [r["cycles"] for r in case["recalls"]]


def test_the_energy_never_rises(backend):
    rng = np.random.default_rng(0)
    logic = by_hand(60).logic
    half = np.triu(rng.normal(size=(60, 60)), 1)
    logic.synapse.weights, logic.synapse.to_layer.threshold = half + half.T, rng.normal(size=60)
    for probe in random_patterns(5, 60):
        logic.current_state = probe
        energies = [logic.calculate_energy()]
        while not logic.is_stable:
            logic.run()
            energies.append(logic.calculate_energy())
        assert (np.diff(energies)[:-1] < 0).all()
        neighbours = logic.current_state * (1 - 2 * np.eye(60))
        assert (logic.calculate_energy(neighbours) > energies[-1]).all()


def test_the_cycle_limit_is_kept_and_told(backend):
    network = storing([[1, -1]], update="simultaneous")
    logic = network.logic
    logic.current_state = [1, 1]
    assert logic.run_until_stable(7) == 7
    assert not logic.is_stable
    assert logic.current_state.tolist() == [-1, -1]
    _, cycles, stable = logic.recall([[1, -1], [1, 1]], max_cycles=4)
    assert (cycles.tolist(), stable.tolist()) == ([1, 4], [True, False])
    with pytest.raises(ValueError, match="row 1 was still changing"):
        network.compute([[1, -1], [1, 1]])
    network.set_property("UPDATE", "sequential")
    assert logic.run_until_stable(1) == 1
    assert not logic.is_stable
    assert logic.run_until_stable(1) == 1
    assert logic.is_stable


def test_short_bursts_change_nothing(backend, monkeypatch):
    logic, probes = storing(random_patterns(12, 40)).logic, random_patterns(150, 40, seed=1)
    expected = logic.recall(probes, 4)
    assert 0 < expected.stable.sum() < 150
    monkeypatch.setattr(chunks, "RECALL_WORK", 1)
    assert all(map(np.array_equal, logic.recall(probes, 4), expected))


def test_storkey_follows_the_published_formula():
    patterns, n = random_patterns(4, 7), 7
    w = np.zeros((n, n))
    for p in patterns:
        old = w.copy()

        def h(i, j, old=old, p=p):
            return sum(old[i, k] * p[k] for k in range(n) if k not in (i, j))

        for i, j in product(range(n), repeat=2):
            w[i, j] += (i != j) * (p[i] * p[j] - p[i] * h(j, i) - h(i, j) * p[j]) / n
    assert storing(patterns, rule="storkey").logic.synapse.weights == pytest.approx(w, abs=1e-14)


def test_the_pseudo_inverse_is_numpys(dtype):
    patterns = random_patterns(9, 20)[[*range(9), 0, 3]]
    expected = np.linalg.pinv(patterns) @ patterns * (1 - np.eye(20))
    logic = storing(patterns, dtype, rule="pseudo-inverse").logic
    assert logic.synapse.weights == pytest.approx(expected, abs=10 * float(np.finfo(dtype).eps))


@pytest.mark.parametrize("rule", ["hebbian", "storkey", "pseudo-inverse"])
def test_one_by_one_is_all_at_once_and_symmetric(rule, dtype):
    patterns = random_patterns(9, 33)
    together = eg.HopfieldPattern(neuron_count=33, rule=rule).generate(dtype=dtype).logic
    together.add_pattern(patterns > 0)
    weights = storing(patterns, dtype, rule=rule).logic.synapse.weights
    assert weights == pytest.approx(together.synapse.weights, abs=1e-6)
    assert (weights == weights.T).all()
    assert not weights.diagonal().any()


def test_the_better_rules_hold_more(backend):
    def held(rule, count):
        patterns = random_patterns(count, 100)
        return storing(patterns, rule=rule).logic.recall(patterns, 1).stable.mean()

    assert held("hebbian", 25) < 0.5
    assert held("storkey", 25) == held("pseudo-inverse", 70) == 1


def test_the_pseudo_inverse_notices_edited_weights():
    patterns = random_patterns(3, 12)
    network = storing(patterns, rule="pseudo-inverse")
    network.weights *= 2
    with pytest.raises(ValueError, match="only to weights that it made"):
        network.logic.add_pattern(patterns[0])
    network.weights = 0
    network.logic.add_pattern(patterns[0])
    assert (network.weights == storing(patterns[:1], rule="pseudo-inverse").weights).all()


def test_built_by_hand_it_starts_from_zero(backend, dtype):
    patterns, probes = random_patterns(2, 9), random_patterns(50, 9, seed=1)
    network, expected = by_hand(9, dtype), storing(patterns)
    network.logic.add_pattern(patterns)
    assert (network.logic.synapse.weights == expected.logic.synapse.weights).all()
    assert (network.compute(probes) == expected.compute(probes)).all()


@pytest.mark.parametrize("moment", ["before it joins", "before the logic", "last"])
def test_thresholds_that_nobody_set_are_zero(moment, dtype, tmp_path):
    layer = eg.BasicLayer(4, "bipolar")
    network = eg.BasicNetwork(None if moment == "before the logic" else eg.HopfieldLogic(), dtype)
    if moment == "before it joins":
        layer.threshold[1] = 3
    network.add_layer(layer)
    layer.add_next(layer)
    layer.threshold[1] = 3
    if moment == "before the logic":
        network.logic = eg.HopfieldLogic()
    assert layer.threshold.tolist() == [0, 3, 0, 0]
    eg.save(network, tmp_path / "memory.egz")
    for each in (network.clone(), eg.load(tmp_path / "memory.egz"), network):
        each.get_layer("INPUT").neuron_count = 6
        assert each.logic.thresholds.tolist() == [0, 3, 0, 0, 0, 0]


def test_a_saved_random_start_is_no_threshold(tmp_path):
    """The first release kept such thresholds in the file, and marked them as unset."""
    network = by_hand(4)
    [parameter] = network.get_layer("INPUT").parameters()
    parameter.values[:] = [0.3, -0.2, 0.1, 0.4]
    parameter.mark_unset()
    eg.save(network, tmp_path / "memory.egz")
    loaded = eg.load(tmp_path / "memory.egz")
    loaded.get_layer("INPUT").threshold[0] = 2
    assert loaded.logic.thresholds.tolist() == [2, 0, 0, 0]


def test_learning_on_random_weights_is_refused():
    network = storing([[1, -1, 1]])
    network.reset(seed=0)
    with pytest.raises(ValueError, match=r"symmetric.*clear"):
        network.logic.add_pattern([1, 1, 1])
    network.logic.clear()
    network.logic.add_pattern([1, 1, 1])
    assert (network.logic.synapse.weights == 1 - np.eye(3)).all()


def test_frozen_weights_make_a_sparse_network():
    logic = by_hand(3).logic
    logic.synapse.frozen[0, 2] = True
    logic.add_pattern([1, 1, 1])
    assert logic.synapse.weights.tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


def test_state_copies_and_live_weights(backend):
    network, probe = storing([[1, -1, 1, -1]]), np.array([True, True, True, False])
    assert network.logic.current_state.tolist() == [-1] * 4
    network.logic.current_state = probe
    assert network.compute(probe).tolist() == [1, -1, 1, -1]
    for copy in (network.clone(), pickle.loads(pickle.dumps(network))):
        assert copy.logic.run_until_stable() == 2
    assert network.logic.current_state.tolist() == [1, 1, 1, -1]
    assert probe.tolist() == [True, True, True, False]
    with pytest.raises(ValueError, match="read-only"):
        network.logic.current_state[0] = -1
    network.weights[:] = 1
    assert network.compute(probe).tolist() == [1] * 4
    network.logic.clear_context()
    assert network.logic.current_state.tolist() == [-1] * 4


@pytest.mark.parametrize(
    ("pattern", "error", "message"),
    [
        ([1, -1], ValueError, "must have 3 values, got 2"),
        ([1, 0, 1], ValueError, r"only -1 and 1.*\[1\] is 0.*> 0"),
        ([[1, 1, 1], [1, 1, 0.5]], ValueError, r"\[1, 2\] is 0.5"),
        ([1, np.nan, 1], ValueError, "is nan"),
        (np.array([1, 255, 1], np.uint8), ValueError, "is 255"),
        ("O O", TypeError, "text"),
        (None, TypeError, "None"),
    ],
)
def test_bad_patterns_change_nothing(pattern, error, message):
    network = storing([[1, -1, 1]])
    before = pickle.dumps(network)
    logic = network.logic
    for call in logic.add_pattern, network.compute, lambda p: setattr(logic, "current_state", p):
        with pytest.raises(error, match=message):
            call(pattern)
    assert pickle.dumps(network) == before


def test_bad_structures_and_settings():
    network = eg.BasicNetwork(eg.HopfieldLogic())
    with pytest.raises(ValueError, match="no layer tagged 'INPUT'"):
        network.logic.run()
    network.add_layer(layer := eg.BasicLayer(2))
    with pytest.raises(ValueError, match=r"one weighted synapse.*found none"):
        network.compute([1, 1])
    layer.add_next(layer)
    network.set_property("RULE", "oja")
    with pytest.raises(ValueError, match="RULE must be one of hebbian"):
        network.logic.add_pattern([1, 1])
    with pytest.raises(ValueError, match="max_cycles must be at least 1"):
        network.logic.run_until_stable(0)
    with pytest.raises(ValueError, match="one row"):
        network.logic.current_state = [[1, 1]]
    network.add_layer(eg.BasicLayer(2))
    with pytest.raises(ValueError, match="the same layer"):
        network.compute([1, 1])
    with pytest.raises(ValueError, match="update must be one of"):
        eg.HopfieldPattern(neuron_count=2, update="random").generate()
