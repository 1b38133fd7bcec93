import pickle

import numpy as np
import pytest

import encogpy as eg


def elman(inputs=1, hidden=6, outputs=1, seed=0):
    return eg.ElmanPattern(
        input_count=inputs, hidden=hidden, output_count=outputs, output_activation="linear"
    ).generate(seed)


def test_one_row_advances_the_context_and_many_rows_do_not(backend):
    network, rows = elman(), np.linspace(-1, 1, 6)[:, None]
    context = network.structure.layers[-1]
    whole = network.compute(rows)
    assert not context.recur().any()
    np.testing.assert_allclose([network.compute(row) for row in rows[:2]], whole[:2])
    np.testing.assert_array_equal(network.compute(rows), whole)
    np.testing.assert_allclose(network.logic.advance(rows[2:4]), whole[2:4])
    eg.ResilientPropagation(network, rows, rows).error  # noqa: B018
    network.structure.layers[0].add_next(eg.BasicLayer(1))
    resumed = pickle.loads(pickle.dumps(network))
    np.testing.assert_allclose(resumed.compute(rows[4].astype(object)), whole[4])
    network.clear_context()
    np.testing.assert_allclose(network.compute(rows[0]), whole[0])


def test_the_patterns_compute_the_textbook_equations(backend):
    rows = np.random.default_rng(0).normal(size=(5, 2))
    for pattern in (eg.ElmanPattern, eg.JordanPattern):
        network = pattern(input_count=2, hidden=3, output_count=2).generate(0)
        first, hidden, last, context = network.structure.layers
        w, u, v = (layer.next[0].weights for layer in (first, context, hidden))
        context.process(c := np.full(context.neuron_count, 0.5))
        for x in rows:
            h = np.tanh(x @ w + c @ u + hidden.threshold)
            y = np.tanh(h @ v + last.threshold)
            c = h if pattern is eg.ElmanPattern else y
            np.testing.assert_allclose(network.compute(x), y)
            np.testing.assert_allclose(context.context, c)


def test_contexts_in_a_row_are_a_delay_line(backend):
    network = eg.BasicNetwork()
    for layer in (eg.BasicLayer(1), eg.ContextLayer(1), eg.ContextLayer(1)):
        network.add_layer(layer, "one_to_one")
    assert network.compute([[1], [2], [3], [4]]).ravel().tolist() == [0, 0, 1, 2]


def test_temporal_xor_is_learned(backend):
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 2, (24, 8))
    ideals = bits ^ np.pad(bits, ((0, 0), (1, 0)))[:, :-1]
    network = elman()
    eg.ResilientPropagation(network, bits[..., None], ideals[..., None]).run(300, 1e-3)
    unseen = rng.integers(0, 2, 300)
    answers = network.compute(unseen[:, None])[1:, 0].round()
    assert np.array_equal(answers, unseen[1:] ^ unseen[:-1])


def test_sunspots_are_forecast_better_than_by_the_last_value(compiled, shared_data):
    path = shared_data / "series" / "monthly-sunspots.csv"
    series = (np.loadtxt(path, delimiter=",", skiprows=1, usecols=1) - 50) / 300
    inputs, ideals = eg.windows(series, 12)
    network = elman(inputs=12, hidden=4)
    eg.ResilientPropagation(network, inputs[:2200], ideals[:2200]).run(400)
    misses = (network.compute(inputs) - ideals)[2200:]
    assert np.mean(misses**2) < 0.9 * np.mean((inputs[2200:, -1:] - ideals[2200:]) ** 2)
    ends = np.arange(2200, len(series) - 12, 7)
    year_ahead = [eg.forecast(network, series[:end], 12)[-1] for end in ends]
    truth = series[ends + 11]
    assert np.mean((year_ahead - truth) ** 2) < np.mean((series[ends - 1] - truth) ** 2)


def test_windows():
    inputs, ideals = eg.windows([1, 2, 3, 4, 5], 2, horizon=2)
    assert (inputs.tolist(), ideals.tolist()) == ([[1, 2], [2, 3]], [[3, 4], [4, 5]])
    inputs, ideals = eg.windows([[1, 10], [2, 20], [3, 30]], 2)
    assert (inputs.tolist(), ideals.tolist()) == ([[1, 10, 2, 20]], [[3, 30]])
    with pytest.raises(ValueError, match="at least 4 steps, got 3"):
        eg.windows([1, 2, 3], 3)


def test_a_forecast_feeds_its_predictions_back(backend):
    fibonacci = eg.FeedForwardPattern(input_count=2, output_count=2, activation="linear").generate()
    fibonacci.weights = [1, 1, 1, 2, 0, 0]
    assert eg.forecast(fibonacci, [9, 1, 1], 5).tolist() == [2, 3, 5, 8, 13]
    network, series = elman(4, 5, 2), np.random.default_rng(0).normal(size=(7, 2))
    ahead = eg.forecast(network, series, 3)
    inputs, _ = eg.windows(np.vstack([series, ahead]), 2)
    np.testing.assert_allclose(network.compute(inputs)[-3:], ahead)
    assert not network.structure.context.any()
    with pytest.raises(ValueError, match="3 columns does not fit"):
        eg.forecast(network, np.ones((5, 3)), 1)


@pytest.mark.parametrize(
    ("inputs", "ideals", "message"),
    [
        ([[1, 2], [3]], [[1, 2]], "2 sequences, but ideals 1"),
        ([[1, 2], [3]], [[1], [2, 3]], r"inputs\[0\] has 2 rows, but ideals\[0\] 1"),
        ([[1, 2], []], [[1, 2], []], r"inputs\[1\] has no rows"),
        (np.ones((2, 3, 4)), np.ones((2, 3, 1)), r"inputs\[0\] must have rows of 1 values"),
        ([], [], "no rows"),
    ],
)
def test_bad_sequences_are_named(inputs, ideals, message):
    with pytest.raises(ValueError, match=message):
        eg.ResilientPropagation(elman(), inputs, ideals)


def test_feedforward_logic_refuses_a_context():
    network = elman()
    network.compute([1.0])
    network.logic = eg.FeedforwardLogic()
    with pytest.raises(ValueError, match="needs SimpleRecurrentLogic"):
        network.compute([1.0])


@pytest.mark.parametrize("inputs", [np.ones((2, 3, 1)), [np.ones((2, 1)), np.ones((3, 1))]])
def test_compute_says_that_it_takes_one_sequence(backend, inputs):
    with pytest.raises(ValueError, match="one sequence at a time"):
        elman().compute(inputs)


@pytest.mark.parametrize("pattern", [eg.ElmanPattern, eg.JordanPattern])
def test_two_hidden_layers_compute_the_textbook_equations(backend, pattern):
    network = pattern(input_count=2, hidden=[4, 3], output_count=1).generate(0)
    _, first, second, last = (k for k in network.structure.layers if type(k) is eg.BasicLayer)
    rows = np.random.default_rng(0).normal(size=(5, 2))
    g, h, y, elman = np.zeros(4), np.zeros(3), np.zeros(1), pattern is eg.ElmanPattern
    matrix = {
        (s.from_neuron_count, s.to_neuron_count): s.weights
        for s in network.structure.synapses
        if s.is_teachable
    }
    for x, output in zip(rows, network.compute(rows), strict=True):
        past = g @ matrix[4, 4] if elman else y @ matrix[1, 4]
        g = np.tanh(x @ matrix[2, 4] + past + first.threshold)
        h = np.tanh(g @ matrix[4, 3] + (h @ matrix[3, 3] if elman else 0) + second.threshold)
        y = np.tanh(h @ matrix[3, 1] + last.threshold)
        np.testing.assert_allclose(output, y)
    with pytest.raises(ValueError, match="needs a hidden layer"):
        pattern(input_count=2, hidden=[], output_count=1).generate()


def test_an_endless_forecast_is_refused():
    with pytest.raises(ValueError, match="steps must be at most 10,000,000"):
        eg.forecast(elman(), [1, 2], 10**12)
