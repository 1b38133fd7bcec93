from itertools import product

import numpy as np
import pytest
from map_cases import GRIDS, plane_squares

import encogpy as eg
from encogpy.backends.maps.neighborhoods import Neighborhood
from encogpy.plan.maps import Form


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_distances_are_those_of_the_plane(grid):
    first, second = np.indices((grid.units, grid.units))
    np.testing.assert_allclose(grid.squared_distances(first, second), plane_squares(grid))
    touching = (plane_squares(grid) < 2.1) & (first != second)
    np.testing.assert_array_equal(grid.adjacent_pairs(), np.nonzero(touching))


@pytest.mark.parametrize(("topology", "count"), [("rectangular", 8), ("hexagonal", 6)])
def test_every_unit_of_a_torus_has_a_full_ring(topology, count):
    first, _ = eg.Grid(4, 5, topology, toroidal=True).adjacent_pairs()
    assert set(np.bincount(first)) == {count}


def test_odd_hexagonal_rows_are_set_to_the_right():
    expected = [[0, 0], [1, 0], [0.5, 3**0.5 / 2], [1.5, 3**0.5 / 2]]
    np.testing.assert_allclose(eg.Grid(2, 2, "hexagonal").positions, expected)


@pytest.mark.parametrize("columns", [1, 11])
def test_neighbourhood_means_are_the_full_product(backend, columns):
    rng = np.random.default_rng(0)
    for grid, radius in product(GRIDS, (0.4, 1, 2, 30)):
        sums, counts = rng.normal(size=(grid.units, 11)), rng.random((grid.units, columns))
        squares = plane_squares(grid)
        forms = {Form.GAUSSIAN: np.exp(-squares / 2 / radius**2), Form.BUBBLE: squares <= radius**2}
        for form, shares in forms.items():
            means = np.zeros(sums.shape)
            Neighborhood(grid.down, grid.across, form).average(means, sums, counts, radius)
            np.testing.assert_allclose(means, shares @ sums / (shares @ counts), atol=1e-11)


@pytest.mark.parametrize("form", Form)
def test_batch_and_online_updates_share_alike(backend, form):
    rng = np.random.default_rng(1)
    for grid, by_columns in product(GRIDS, (False, True)):
        reach = Neighborhood(grid.down, grid.across, form, by_columns)
        shares = np.array([reach.shares(unit, 1.7) for unit in range(grid.units)]).T
        sums, counts = rng.normal(size=(grid.units, 3)), rng.integers(2, size=(grid.units, 1)) * 1.0
        means, reached = np.full(sums.shape, 7.0), (shares @ counts)[:, 0] > 0
        reach.average(means, sums, counts, 1.7)
        expected = shares[reached] @ sums / (shares[reached] @ counts)
        np.testing.assert_allclose(means[reached], expected, rtol=1e-9)
        assert (means[~reached] == 7).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shape": (2, 3, 4)}, "shape must be"),
        ({"shape": "33"}, "shape must be"),
        ({"shape": (0, 3)}, "rows must be at least 1"),
        ({"shape": (3, 2.5)}, "columns must be a whole number"),
        ({"shape": (10**5, 10**5)}, "units must be at most"),
        ({"shape": 3, "topology": "round"}, "rectangular, hexagonal"),
        ({"shape": 3, "toroidal": "no"}, "True or False"),
        ({"shape": (3, 4), "topology": "hexagonal", "toroidal": True}, "even number of rows"),
    ],
)
def test_bad_grids(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        eg.SOMPattern(input_count=2, **settings).generate()
