"""Each metric and neighbourhood, against formulas written out here."""

import numpy as np
import pytest

import encogpy as eg
from encogpy.backends import selection
from encogpy.logic.grid import neighborhood_on_ring
from encogpy.plan.maps import Form, Metric

LENGTH = np.linalg.norm
METRICS = {
    Metric.EUCLIDEAN: lambda x, w: LENGTH(x - w),
    Metric.PRODUCT: lambda x, w: -x @ w,
    Metric.MANHATTAN: lambda x, w: sum(abs(x - w)),
    Metric.COSINE: lambda x, w: 1 - x @ w / (LENGTH(x) * LENGTH(w) + 1e-8),
    Metric.CHEBYSHEV: lambda x, w: max(abs(x - w)),
    Metric.EXCESS: lambda x, w: max(x - w),
}
FORMS = {
    Form.BUBBLE: lambda dx, dy, r: dx**2 + dy**2 <= r**2,
    Form.GAUSSIAN: lambda dx, dy, r: np.exp(-(dx**2 + dy**2) / 2 / r**2),
    Form.MEXICAN_HAT: lambda dx, dy, r: (
        FORMS[Form.GAUSSIAN](dx, dy, r) * (1 - (dx**2 + dy**2) / r**2)
    ),
    Form.SQUARE: lambda dx, dy, r: (dx < r) & (dy < r),
    Form.TRIANGLE: lambda dx, dy, r: (r - dx).clip(0) * (r - dy).clip(0),
}
TOLERANCE = {"float64": 1e-12, "float32": 2e-5}


def points(dtype, *shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(dtype)


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize(("units", "inputs"), [(1, 1), (7, 3), (33, 16), (18, 37)])
def test_distances_and_winners(backend, dtype, metric, units, inputs):
    kernels = selection.active.distances
    codebook, rows = points(dtype, units, inputs) + 1, points(dtype, 5, inputs, seed=1)
    expected = np.array([[METRICS[metric](x, w) for w in codebook] for x in rows])
    for book in (codebook, np.asfortranarray(codebook)):
        found = kernels.measure(book, np.asfortranarray(rows), metric)
        np.testing.assert_allclose(found, expected, TOLERANCE[dtype], TOLERANCE[dtype])
        assert kernels.closest(book, rows, metric).tolist() == expected.argmin(axis=1).tolist()
    assert kernels.closest_to_row(codebook, rows[2], metric) == expected[2].argmin()
    for bad in (np.nan, np.inf, -np.inf):
        rows[2, 0] = bad
        assert kernels.closest_to_row(codebook, rows[2], metric) == -1
    assert kernels.closest_to_row(codebook, rows[0].tolist(), metric) == -1


@pytest.mark.parametrize("by_columns", [False, True])
@pytest.mark.parametrize("form", Form)
@pytest.mark.parametrize("grid", [eg.Grid(1, 3), eg.Grid(5, 19, "hexagonal"), eg.Grid(18, 2)])
def test_one_step_has_the_form(backend, dtype, form, grid, by_columns):
    kernels, row = selection.active.maps, points(dtype, 11)
    places = grid.positions.reshape(*grid.shape, 2)
    places = (places.swapaxes(0, 1) if by_columns else places).reshape(-1, 2)
    for winner in (0, grid.units // 2 + 1, grid.units - 1):
        start = points(dtype, grid.units, 11)
        shares = FORMS[form](*abs(places - places[winner]).T, 1.9)
        expected = start + 0.2 * shares[:, None] * (row - start)
        pulled, adapted, lattice = start.copy(), start.copy(), (grid.down, grid.across, form)
        assert kernels.pull(pulled, row, winner, 0.2, 1.9, *lattice, by_columns)
        step = row[None], np.array([0]), np.array([0.2]), np.array([1.9])
        options = {"by_columns": by_columns, "forced": np.array([winner]), "distortion": True}
        _, distortion = kernels.adapt(adapted, *step, *lattice, **options)
        np.testing.assert_allclose([pulled, adapted], [expected] * 2, atol=TOLERANCE[dtype])
        total = shares @ LENGTH(row - start, axis=1)
        np.testing.assert_allclose(distortion, total, atol=50 * TOLERANCE[dtype])


@pytest.mark.parametrize("metric", Metric)
def test_online_winners_leave_out_missing_values(backend, dtype, metric):
    grid, rows = eg.Grid(5, 9), points(dtype, 20, 6)
    rows[::3, 2] = np.nan
    codebook = points(dtype, 45, 6)
    expected, winners = codebook.astype(float), []
    for row in rows:
        there = ~np.isnan(row)
        winners.append(np.argmin([METRICS[metric](row[there], w[there]) for w in expected]))
        expected[winners[-1], there] += 0.3 * (row - expected[winners[-1]])[there]
    steps = np.arange(20), np.full(20, 0.3), np.zeros(20)
    found, _ = selection.active.maps.adapt(
        codebook, rows, *steps, grid.down, grid.across, Form.BUBBLE, None, metric
    )
    assert found.tolist() == winners
    np.testing.assert_allclose(codebook, expected, atol=TOLERANCE[dtype])


def test_the_tie_breaker_sees_only_ties_and_may_raise(backend, dtype):
    grid, codebook = eg.Grid(1, 40), points(dtype, 40, 3)
    codebook[37] = codebook[2]
    rest = np.arange(2), np.zeros(2), np.ones(2), grid.down, grid.across, Form.GAUSSIAN
    rows, seen = codebook[[5, 2]], []

    def tie_breaker(tied, row):
        seen.append([*tied.tolist(), row.tolist()])
        return 1

    adapt = selection.active.maps.adapt
    assert adapt(codebook, rows, *rest, tie_breaker=tie_breaker)[0].tolist() == [5, 37]
    assert seen == [[codebook[2].tolist()] * 3]
    with pytest.raises(IndexError):
        adapt(codebook, rows, *rest, tie_breaker=lambda tied, row: 2)


def test_a_ring_has_no_ends():
    shares = neighborhood_on_ring(8, Form.GAUSSIAN).shares(0, 0.5)
    np.testing.assert_allclose(shares[1:], shares[:0:-1])
    np.testing.assert_allclose(shares[[0, 2, 4]], np.exp([0, -1, -2]))


def test_threads_change_no_bit(compiled):
    codebook, rows, found = points("float64", 300, 20), points("float64", 500, 20), []
    for threads in (1, 3):
        eg.set_num_threads(threads)
        found.append(selection.active.distances.measure(codebook, rows, Metric.COSINE))
    np.testing.assert_array_equal(*found)


def test_the_kernels_check_their_arguments(backend):
    maps, distances, grid = selection.active.maps, selection.active.distances, eg.Grid(2, 2)
    codebook, lattice, one = np.zeros((4, 3)), (grid.down, grid.across, Form.SQUARE), np.ones(1)
    for winner in (-1, 4):
        with pytest.raises(ValueError, match="must be below 4"):
            maps.pull(codebook, np.ones(3), winner, 1, 1, *lattice, False)
    with pytest.raises(ValueError, match="must be below 4"):
        maps.adapt(codebook, codebook, np.array([0]), one, one, *lattice, forced=np.array([4]))
    for row in (np.ones(2), np.ones(6)[::2], np.array([0, np.nan, 0]), [1.0, 1.0, 1.0]):
        assert not maps.pull(codebook, row, 0, 1, 1, *lattice, False)
    assert not codebook.any()
    with pytest.raises(ValueError, match="expected 2 columns"):
        distances.measure(codebook, np.ones((1, 2)), Metric.MANHATTAN)
    with pytest.raises(ValueError, match="empty"):
        distances.closest(codebook[:0], codebook, Metric.MANHATTAN)
    with pytest.raises(ValueError, match="9"):
        distances.closest(codebook, codebook, 9)
    with pytest.raises(ValueError, match="'hamming' is not a valid Metric"):
        distances.measure(codebook, codebook, "hamming")
    with pytest.raises(ValueError, match="'cone' is not a valid Form"):
        maps.pull(codebook, np.ones(3), 0, 1, 1, grid.down, grid.across, "cone", False)
