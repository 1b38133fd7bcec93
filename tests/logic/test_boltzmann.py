import math
import pickle
from itertools import product

import encog_cases
import numpy as np
import pytest

import encogpy as eg
from encogpy.base import chunks


def machine(count, dtype="float64", seed=0, **settings):
    """With random symmetric weights."""
    rng = np.random.default_rng(0)
    network = eg.BoltzmannPattern(neuron_count=count, **settings).generate(seed, dtype)
    half = np.triu(rng.normal(size=(count, count)), 1)
    network.logic.synapse.weights = half + half.T
    network.get_layer("INPUT").threshold = rng.normal(size=count)
    return network


def exact(logic):
    """Each state's energy and probability, from the definition."""
    w, t, n = logic.synapse.weights.tolist(), logic.thresholds, logic.neuron_count
    energies = [
        sum(u[i] * (t[i] - sum(w[i][j] * u[j] for j in range(i))) for i in range(n))
        for u in product((0, 1), repeat=n)
    ]
    odds = np.array([math.exp(-energy / logic.temperature) for energy in energies])
    return energies, odds / odds.sum()


def frequencies(states):
    count = states.shape[1]
    codes = (states @ 2 ** np.arange(count)[::-1]).astype(int)
    return np.bincount(codes, minlength=2**count) / len(states)


def check_frequencies(states, expected):
    deviation = np.sqrt(expected * (1 - expected) / len(states))
    assert (abs(frequencies(states) - expected) <= 4 * deviation).all()


def test_runs_as_in_encog(backend, dtype):
    case = encog_cases.load("boltzmann")
    network = machine(8, dtype, temperature=case["temperature"])
    network.logic.synapse.weights = case["weights"]
    network.get_layer("INPUT").threshold = case["thresholds"]
    for run in case["runs"]:
        network.logic.current_state = run["start"]
        for expected in run["after_each_run"]:
            network.logic.run()
            assert network.logic.current_state.tolist() == expected


def test_energy_and_distribution(dtype):
    logic = machine(4, dtype, temperature=0.7).logic
    energies, probabilities = exact(logic)
    states, found = logic.distribution()
    assert found == pytest.approx(probabilities)
    assert logic.calculate_energy(states) == pytest.approx(energies)
    logic.current_state = [0, 1, 1, 1]
    assert logic.calculate_energy() == pytest.approx(energies[7])
    for logic.temperature in (0, 1e-320):
        assert logic.distribution()[1][np.argmin(energies)] == 1


@pytest.mark.parametrize("temperature", [0.7, 3])
def test_samples_follow_the_exact_distribution(backend, dtype, temperature):
    logic = machine(4, dtype, temperature=temperature).logic
    _, probabilities = exact(logic)
    check_frequencies(logic.sample(10_000, cycles=20, seed=0), probabilities)
    possible = probabilities * [u[1] and not u[3] for u in product((0, 1), repeat=4)]
    given = logic.sample(4000, given={1: 1, 3: False}, cycles=20, seed=0)
    check_frequencies(given, possible / possible.sum())


def test_successive_runs_follow_it_too(backend):
    logic, states = machine(3, temperature=1.5).logic, []
    for _ in range(2000):
        logic.run()
        states.append(logic.current_state)
    check_frequencies(np.array(states), exact(logic)[1])


def test_a_tie_at_zero_temperature_is_an_even_chance(backend):
    logic = eg.BoltzmannPattern(neuron_count=2, temperature=0).generate().logic
    check_frequencies(logic.sample(1000, cycles=1, seed=0), np.full(4, 0.25))


def test_equilibrium_is_the_usual_value_of_every_neuron(backend):
    network = eg.BoltzmannPattern(neuron_count=8, run_cycles=5).generate(seed=0)
    network.get_layer("INPUT").threshold = [1, -1] * 4
    network.logic.establish_equilibrium()
    assert network.logic.current_state.tolist() == [0, 1] * 4


def test_annealing_finds_the_lowest_energy(backend):
    logic = machine(8, temperature=3, run_cycles=10, anneal_cycles=5).logic
    lowest = min(exact(logic)[0])
    cooled = logic.anneal(20, [3, 1, 0.5], cycles=3, seed=0)
    assert logic.calculate_energy(cooled[0]) == pytest.approx(lowest)
    assert logic.temperature == 3
    for _ in range(30):
        logic.establish_equilibrium()
        logic.decrease_temperature(0.9)
    assert logic.structure.properties["TEMPERATURE"] == pytest.approx(3 * 0.9**30)
    assert logic.calculate_energy() == pytest.approx(lowest)


def test_asking_changes_nothing_and_a_seed_fixes_the_rest(backend, monkeypatch):
    def made(seed):
        return machine(9, seed=seed, temperature=9, run_cycles=2, anneal_cycles=3)

    network, rows = made(1), np.random.default_rng(0).random((70, 9)) < 0.5
    before, answer = pickle.dumps(network), network.compute(rows)
    network.logic.sample(3)
    assert pickle.dumps(network) == before
    assert (made(2).compute(rows) != answer).any()
    monkeypatch.setattr(chunks, "RECALL_WORK", 1)
    for same in network, made(1), network.clone(), pickle.loads(before):
        assert (same.compute(rows) == answer).all()


def test_built_by_hand(backend):
    network = eg.BasicNetwork(eg.BoltzmannLogic(seed=0))
    network.add_layer(layer := eg.BasicLayer(2))
    layer.add_next(layer).weights = [[0, 50], [50, 0]]
    layer.threshold = [-20, 20]
    for name, value in [("RCYCLE", "20"), ("ACYCLE", 5), ("TEMPERATURE", "0.5")]:
        with pytest.raises(ValueError, match=f"needs the property '{name}'"):
            network.logic.establish_equilibrium()
        assert network.logic.current_state.tolist() == [0, 0]
        network.set_property(name, value)
    assert network.compute([0, 0]).tolist() == [1, 1]


def test_bad_input():
    network = machine(3)
    logic, before = network.logic, pickle.dumps(network)
    for call, message in [
        (lambda: setattr(logic, "current_state", [1, -1, 1]), "only 0 and 1"),
        (lambda: setattr(logic, "temperature", -1), "at least 0"),
        (lambda: logic.decrease_temperature(2), "at most 1"),
        (lambda: network.compute([1, 0]), "3 values"),
        (lambda: logic.sample(1, given={3: 1}), "at most 2"),
        (lambda: logic.sample(1, given={0: 2}), "only 0 and 1"),
        (lambda: logic.anneal(1, [1, -1]), "each temperature must be at least 0"),
        (lambda: logic.anneal(1, 0.5), "a list of numbers"),
        (machine(21).logic.distribution, "at most 20"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    assert pickle.dumps(network) == before
    for value, message in [("many", "must be a number"), (1.5, "whole number")]:
        network.set_property("RCYCLE", value)
        with pytest.raises(ValueError, match=message):
            logic.establish_equilibrium()
    network.reset(seed=0)
    with pytest.raises(ValueError, match="symmetric"):
        logic.distribution()
