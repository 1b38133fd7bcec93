"""Look-ups that train through a basis, and orders that list only some of a block's rows."""

import numpy as np
import pytest
from networks import assert_close, layered, random_rows

from encogpy.backends.engine import Engine
from encogpy.backends.numpy.propagation.rules.basis import expand_tables
from encogpy.plan import rules
from encogpy.plan.activations import ACTIVATIONS
from encogpy.plan.basis import TableBasis
from encogpy.plan.losses import SquaredError
from encogpy.plan.operations import Locate, Lookup
from encogpy.plan.optimizer import Bounds, Optimizer
from encogpy.plan.plan import Link, Node, Objective, Plan, Source

KNOTS = (-1.0, -0.2, 0.1, 1.5), (), (0.0, 1.0), ()  # none for a column of labels
SIZES = 4, 5, 2, 1
STARTS = np.cumsum([0, *SIZES], dtype=np.intp)
ROWS = sum(SIZES)


def basis_of(rng, width, dtype):
    is_ordered = np.array([bool(knots) for knots in KNOTS])
    gains, means, values = rng.uniform(0.2, 1, (3, ROWS)).astype(dtype)
    means[STARTS[:-1][is_ordered]] = 0
    return TableBasis(width, STARTS, is_ordered, gains, means, values, 1.5)


def written_out(basis, x):
    """The inputs that the look-up stands for: a number and its ramps, or a one-hot code."""
    parts = []
    for column, knots, start, size in zip(x.T, KNOTS, STARTS, SIZES, strict=False):
        if knots:
            parts.append(np.interp(column, knots, basis.values[start : start + size]))
            parts += [np.interp(column, knots[k : k + 2], [0, 1]) for k in range(size - 1)]
        else:
            parts += [column == label for label in range(size)]
    return (np.transpose(parts) - basis.means) * basis.gains * basis.scale_rate


def engine_of(width, dtype):
    """Its weights are the tables, their coefficients, the thresholds and the scales."""
    linear, count, tables = ACTIVATIONS["linear"], len(KNOTS), 2 * ROWS * width
    nodes = (
        Node(count, linear),
        Node(count, linear, (Link(Locate(tuple(range(count)), KNOTS), (Source(0),)),)),
        Node(width, ACTIVATIONS["tanh"], (Link(Lookup(SIZES), (Source(1),)),), tables),
    )
    return Engine(Plan(nodes, 2, tables + width + ROWS), np.dtype(dtype))


def descend(engine, weights, optimizer, data, orders, batch_size, penalties=None):
    block = engine.kernels.Block(*(each.astype(weights.dtype) for each in data), by_rows=True)
    objective = Objective(SquaredError(), 1 / max(orders.shape[1], 1), np.zeros(len(weights), bool))
    return engine.program.descend_batches(
        weights, block, objective, optimizer, orders, batch_size, Bounds(), penalties
    )


@pytest.mark.parametrize("width", [16, 80])
@pytest.mark.parametrize("batch_size", [1, 7, 42])
def test_a_basis_learns_as_a_dense_layer_on_its_inputs_does(width, batch_size, backend, dtype):
    rng, rate, decay = np.random.default_rng(0), 0.02, 0.3
    basis, engine = basis_of(rng, width, dtype), engine_of(width, dtype)
    x = np.c_[rng.normal(size=42), rng.integers(5, size=42), rng.normal(size=42), np.zeros(42)]
    ideals, inputs = rng.uniform(-1, 1, (42, width)), written_out(basis, x)
    weights = rng.uniform(-0.5, 0.5, engine.plan.weight_count).astype(dtype)
    expand_tables(basis, weights)
    expected = weights[basis.size :].astype(float)
    matrix, thresholds, scales = np.split(expected, [basis.size, -ROWS])
    matrix = matrix.reshape(ROWS, width)

    rates = np.full_like(weights, decay)
    rule, state = rules.Momentum(rate, 0), np.zeros_like(weights)
    optimizer = Optimizer(rule, state, decay=rates, decoupled=True, basis=basis)
    orders = np.array([rng.permutation(42) for _ in range(2)])
    descend(engine, weights, optimizer, (x, ideals, np.ones(42)), orders, batch_size)
    for rows in orders.reshape(-1, batch_size):
        outputs = np.tanh(inputs[rows] * scales @ matrix + thresholds)
        deltas = 2 * (outputs - ideals[rows]) * (1 - outputs**2) / outputs.size
        slopes = inputs[rows].T @ deltas
        parts = (slopes * scales[:, None]).ravel(), deltas.sum(0), (slopes * matrix).sum(1)
        expected -= rate * (np.concatenate(parts) + decay * expected)

    assert_close(weights[basis.size :], expected, dtype)
    found = engine.forward(weights, x.astype(dtype))
    assert_close(found, np.tanh(inputs * scales @ matrix + thresholds), dtype)


@pytest.mark.parametrize(
    "change",
    [
        {"width": 0},
        {"width": -16},
        {"width": 8},
        {"width": 32},
        {"width": 2**62},
        {"starts": STARTS + 1},
        {"starts": STARTS[:-1]},
        {"starts": STARTS.astype(np.int8)},
        {"starts": np.array([0, 4, 4, 11, 12], np.intp)},
        {"starts": np.array([0, 99, 9, 11, 12], np.intp)},
        {"starts": np.array([0, 4, 9, 11, 13], np.intp)},
        {"is_ordered": np.ones(3, bool)},
        {"is_ordered": np.ones(4)},
        {"gains": np.ones(ROWS + 1)},
        {"means": np.ones(ROWS - 1)},
        {"values": np.ones(ROWS, np.float32)},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_basis_that_does_not_fit_is_refused(change, compiled):
    basis = basis_of(np.random.default_rng(0), 16, "float64")._replace(**change)
    engine = engine_of(16, "float64")
    weights, data = (
        np.ones(engine.plan.weight_count),
        (np.zeros((3, 4)), np.ones((3, 16)), np.ones(3)),
    )
    optimizer = Optimizer(rules.Momentum(0.1, 0), np.zeros_like(weights), basis=basis)
    with pytest.raises((ValueError, TypeError), match="expected"):
        descend(engine, weights, optimizer, data, np.arange(3)[None], 2)
    assert (weights == 1).all()


@pytest.mark.parametrize("stands_alone", [False, True])
@pytest.mark.parametrize("batch_size", [1, 4, 9])
@pytest.mark.parametrize("listed", [1, 9, 50])
def test_an_order_is_a_block_of_the_rows_that_it_lists(listed, batch_size, stands_alone, backend):
    """It may list fewer than the block has, or more, and some of them twice."""
    rng, network = np.random.default_rng(0), layered(3, 5, 2)
    data, order = [*random_rows(rng, network, 20), rng.random(20)], rng.integers(19, size=listed)
    data[0][19] = np.nan  # which is never listed
    found = []
    for rows, own, size in [
        (data, order, batch_size),
        ([each[order] for each in data], np.arange(listed), min(batch_size, listed)),
    ]:
        weights, penalties = network.weights.copy(), np.zeros(2) if stands_alone else None
        optimizer = Optimizer(rules.Momentum(0.1, 0.5), np.zeros_like(weights))
        orders = np.array([own, own[::-1]])
        errors = descend(network.engine, weights, optimizer, rows, orders, size, penalties)
        found.append(np.r_[errors, weights, optimizer.steps])
    assert found[0][-1] == 2 * -(-listed // batch_size)
    assert_close(*found, "float64")


@pytest.mark.parametrize("order", [[], [0, 20], [-1]], ids=str)
def test_an_order_must_list_rows_of_the_block(order, compiled):
    network = layered(3, 5, 2)
    data = *random_rows(np.random.default_rng(0), network, 20), np.ones(20)
    optimizer = Optimizer(rules.Momentum(0.1, 0), np.zeros_like(network.weights))
    with pytest.raises(ValueError, match=r"row numbers|zero-size"):
        descend(network.engine, network.weights, optimizer, data, np.array([order], np.intp), 1)
