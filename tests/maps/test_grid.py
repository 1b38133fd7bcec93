from itertools import product

import numpy as np
import pytest
from map_cases import GRIDS, plane_squares

import encogpy as eg
from encogpy.training.neighborhoods import bubble_sums, gaussian_sums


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


def test_neighbourhood_sums_are_the_full_product(backend):
    rng = np.random.default_rng(0)
    for grid, radius in product(GRIDS, (0.4, 1, 2, 30)):
        values, squares = rng.normal(size=(3, grid.units)), plane_squares(grid)
        gaussian, bubble = np.exp(-squares / 2 / radius**2), squares <= radius**2
        for sums, weights in ((gaussian_sums, gaussian), (bubble_sums, bubble)):
            np.testing.assert_allclose(sums(values, grid, radius), values @ weights, atol=1e-12)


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
